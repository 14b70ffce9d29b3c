#include "machine.h"
#include "util.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

static void describe(FILE *file) { fputs("# GPU: none\n", file); }

static void *allocate(memory_kind kind, size_t bytes)
{
    if (kind != PAGEABLE) die("without a GPU there is only --memory pageable");
    return resident_zeros(bytes);
}

static void release(memory_kind kind, void *data)
{
    (void)kind;
    free(data);
}

static void copy(matrix to, matrix from)
{
    for (int64_t j = 0; j < as_stored(to).cols; j++)
        memcpy(element(as_stored(to), 0, j), element(as_stored(from), 0, j), run_bytes(to));
}

static void synchronize(void) {}

typedef struct filling {
    matrix A;
    uint64_t seed;
} filling;

/* The entries do not depend on how they are shared out. */
static void fill_share(const void *job, int64_t share)
{
    const filling f = *(const filling *)job;
    const int64_t count = (int64_t)(bytes_of(f.A) / real_bytes(f.A.type)), first = count * share / SHARES;
    uint64_t state = state_after(f.seed, (uint64_t)first);
    for (int64_t i = first; i < count * (share + 1) / SHARES; i++) {
        if (is_single(f.A.type))
            ((float *)f.A.data)[i] = (float)next_uniform(&state);
        else
            ((double *)f.A.data)[i] = next_uniform(&state);
    }
}

static void fill(matrix A, uint64_t seed)
{
    const filling f = {A, seed};
    if (bytes_of(A) >= (size_t)256 * MIB)
        in_parallel(fill_share, &f);
    else
        for (int share = 0; share < SHARES; share++) fill_share(&f, share);
}

static void add_product(matrix C, matrix A, matrix B)
{
    const CBLAS_TRANSPOSE op = A.layout == DLU_COL_MAJOR ? CblasNoTrans : CblasTrans, as_is = CblasNoTrans;
    const int m = (int)C.rows, n = (int)C.cols, k = (int)A.cols;
    const int lda = (int)A.ld, ldb = (int)B.ld, ldc = (int)C.ld;
    const void *a = A.data, *b = B.data, *one = one_of(C.type);
    void *c = C.data;

    /* gemm would pack all of A for one column. */
#define MULTIPLY(gemv, gemm, one)                                                                            \
    n == 1 ? gemv(CblasColMajor, op, (int)as_stored(A).rows, (int)as_stored(A).cols, one, a, lda, b, 1, one, \
                  c, 1)                                                                                      \
           : gemm(CblasColMajor, op, as_is, m, n, k, one, a, lda, b, ldb, one, c, ldc)
    switch (C.type) {
    case DLU_F32: MULTIPLY(cblas_sgemv, cblas_sgemm, 1); break;
    case DLU_F64: MULTIPLY(cblas_dgemv, cblas_dgemm, 1); break;
    case DLU_COMPLEX_F32: MULTIPLY(cblas_cgemv, cblas_cgemm, one); break;
    case DLU_COMPLEX_F64: MULTIPLY(cblas_zgemv, cblas_zgemm, one); break;
    }
}

static void add_to_diagonal(matrix A, double value)
{
    for (int64_t i = 0; i < diagonal_length(A); i++) {
        if (is_single(A.type))
            *(float *)element(A, i, i) += (float)value;
        else
            *(double *)element(A, i, i) += value;
    }
}

static void clear(matrix A)
{
    for (int64_t j = 0; j < as_stored(A).cols; j++) memset(element(as_stored(A), 0, j), 0, run_bytes(A));
}

const machine host_machine = {PAGEABLE,    describe, allocate,    release,         copy,
                              synchronize, fill,     add_product, add_to_diagonal, clear};
