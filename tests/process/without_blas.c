/* libdlu on a machine that lacks its BLAS. */
#include "support/report.h"

#include <dlu.h>
#include <string.h>

static dlu_handle *h;
static double A[] = {1, 3, 2, 4}, b[] = {5, 11}, rcond = -1;
static int32_t ipiv[] = {1, 2}, info = 7;

static void expect_refusal(dlu_status status)
{
    EXPECT(status == DLU_UNSUPPORTED && strstr(dlu_last_error(h), "libabsent.so.0") &&
               strstr(dlu_last_error(h), "No such file"),
           "status %d: %s", status, dlu_last_error(h));
    CHECK(A[0] == 1 && A[1] == 3 && A[2] == 2 && A[3] == 4 && b[0] == 5 && b[1] == 11);
    CHECK(ipiv[0] == 1 && ipiv[1] == 2 && info == 7 && rcond == -1);
}

int main(void)
{
    dlu_factors *factors = NULL;
    CHECK(dlu_create(&h, DLU_CURRENT_DEVICE) == DLU_OK);
    expect_refusal(dlu_dgetrf(h, 2, 2, A, 2, ipiv, &info, NULL));
    expect_refusal(dlu_dgetrs(h, DLU_NO_TRANS, 2, 1, A, 2, ipiv, b, 2, &info, NULL));
    expect_refusal(dlu_solve(h, DLU_F64, DLU_NO_TRANS, 2, 1, A, 2, b, 2, b, 2, NULL, NULL));
    expect_refusal(dlu_factor(h, DLU_F64, 2, A, 2, &factors, NULL, NULL));
    expect_refusal(dlu_gecon(h, DLU_F64, DLU_ONE_NORM, 2, A, 2, 6, &rcond, NULL));
    expect_refusal(dlu_getri(h, DLU_F64, 2, A, 2, ipiv, &info, NULL));
    expect_refusal(dlu_getrf_batched(h, DLU_F64, 2, 2, A, 2, 4, ipiv, &info, 1, NULL));
    expect_refusal(dlu_getrs_batched(h, DLU_F64, DLU_NO_TRANS, 2, 1, A, 2, 4, ipiv, b, 2, 2, &info, 1, NULL));

    /* These do not ask for it. */
    double norm = 0;
    CHECK(dlu_lange(h, DLU_F64, DLU_ONE_NORM, 2, 2, A, 2, &norm, NULL) == DLU_OK && norm == 6);
    CHECK(dlu_dgetrf(h, 2, 2, A, 2, ipiv, &info, DLU_WITH(.mode = DLU_NATIVE)) == DLU_NO_GPU);
    dlu_destroy(h);
    return take_failures() != 0;
}
