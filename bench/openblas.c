/* Through LAPACKE's _work entry points, which do not scan the input for NaN. */
#include "contender.h"

#include <lapacke.h>

static int getrf(matrix A, int *ipiv)
{
    const int m = (int)A.rows, n = (int)A.cols, lda = (int)A.ld;
    void *a = A.data;
    switch (A.type) {
    case DLU_F32: return LAPACKE_sgetrf_work(LAPACK_COL_MAJOR, m, n, a, lda, ipiv);
    case DLU_F64: return LAPACKE_dgetrf_work(LAPACK_COL_MAJOR, m, n, a, lda, ipiv);
    case DLU_COMPLEX_F32: return LAPACKE_cgetrf_work(LAPACK_COL_MAJOR, m, n, a, lda, ipiv);
    default: return LAPACKE_zgetrf_work(LAPACK_COL_MAJOR, m, n, a, lda, ipiv);
    }
}

static int getrs(char op, matrix LU, const int *ipiv, matrix B)
{
    const int n = (int)B.rows, nrhs = (int)B.cols, lda = (int)LU.ld, ldb = (int)B.ld;
    void *a = LU.data, *b = B.data;
    switch (B.type) {
    case DLU_F32: return LAPACKE_sgetrs_work(LAPACK_COL_MAJOR, op, n, nrhs, a, lda, ipiv, b, ldb);
    case DLU_F64: return LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, op, n, nrhs, a, lda, ipiv, b, ldb);
    case DLU_COMPLEX_F32: return LAPACKE_cgetrs_work(LAPACK_COL_MAJOR, op, n, nrhs, a, lda, ipiv, b, ldb);
    default: return LAPACKE_zgetrs_work(LAPACK_COL_MAJOR, op, n, nrhs, a, lda, ipiv, b, ldb);
    }
}

static bool run(const trial *t)
{
    int *ipiv = (int *)t->ipiv.given.data;
    if (factors(t->problem) && getrf(t->A.given, ipiv) != 0) return false;
    return !solves(t->problem) || getrs((char)t->problem.trans, t->A.given, ipiv, t->B.given) == 0;
}

const contender openblas_contender = {.library = OPENBLAS, .run = run};
