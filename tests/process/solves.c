#include "solves.h"

#include "support/elements.h"
#include "support/report.h"

#include <stdlib.h>

/* One column takes trsv, and many take trsm on OpenBLAS's threads. A narrow matrix takes laswp and gemm. */
enum { N = 300, MAX_RHS = 260, NARROW = N / 5 };

typedef enum routine { GESV, SOLVE, BATCHED, ROUTINE_COUNT } routine;

/* A is a dominant diagonal with its rows reversed, so each pivot is known. X is all ones. */
static void pose(matrix A, matrix B)
{
    for (int64_t i = 0; i < N; i++) {
        number sum = 0;
        for (int64_t j = 0; j < N; j++) {
            set_entry(A, i, j, i + j == N - 1 ? 2 * N : random_number(random_bits(1, i, j)));
            sum += entry(A, i, j);
        }
        for (int64_t j = 0; j < B.cols; j++) set_entry(B, i, j, sum);
    }
}

static void solve(dlu_handle *h, routine r, matrix A, matrix B)
{
    const dlu_options *on_cpu = DLU_WITH(.mode = DLU_CPU);
    dlu_report found = DLU_REPORT_INIT;
    int32_t ipiv[N];
    dlu_status status = DLU_OK;
    pose(A, B);
    if (r == GESV) {
        CHECK(dlu_getrf(h, A.type, N, NARROW, A.data, N, ipiv, NULL, on_cpu) == DLU_OK);
        for (int i = 0; i < NARROW; i++) CHECK(ipiv[i] == N - i);
        pose(A, B);
        status = dlu_gesv(h, A.type, N, B.cols, A.data, N, ipiv, B.data, N, NULL, on_cpu);
    } else if (r == SOLVE) {
        status =
            dlu_solve(h, A.type, DLU_NO_TRANS, N, B.cols, A.data, N, B.data, N, B.data, N, &found, on_cpu);
    } else {
        CHECK(dlu_getrf_batched(h, A.type, N, N, A.data, N, 0, ipiv, NULL, 1, on_cpu) == DLU_OK);
        status = dlu_getrs_batched(h, A.type, DLU_NO_TRANS, N, B.cols, A.data, N, 0, ipiv, B.data, N, 0, NULL,
                                   1, on_cpu);
    }
    if (!HOLDS(status == DLU_OK, "%s", dlu_last_error(h))) return;

    if (r == SOLVE) EXPECT(found.rcond > 0.1 && found.rcond < 1, "rcond = %g", found.rcond);
    for (int i = 0; i < N && r != SOLVE; i++) CHECK(ipiv[i] == imax(N - i, i + 1));
    for (int64_t j = 0; j < B.cols; j++)
        for (int64_t i = 0; i < N; i++) CHECK(size_of(entry(B, i, j) - 1) < 100 * epsilon(A.type));
}

int solve_systems(void)
{
    dlu_handle *h = NULL;
    CHECK(dlu_create(&h, DLU_CURRENT_DEVICE) == DLU_OK);
    char *a = needed(malloc(sizeof(number) * N * N)), *b = needed(malloc(sizeof(number) * N * MAX_RHS));
    for (dlu_type type = DLU_F32; type <= DLU_COMPLEX_F64; type++)
        for (routine r = GESV; r < ROUTINE_COUNT; r++) {
            name_case("type %d, routine %d", type, r);
            solve(h, r, (matrix){a, N, N, N, type, DLU_COL_MAJOR, false},
                  (matrix){b, N, r == BATCHED ? MAX_RHS : 1, N, type, DLU_COL_MAJOR, false});
        }
    free(a);
    free(b);
    dlu_destroy(h);
    return take_failures();
}
