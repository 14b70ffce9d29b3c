/* Through LAPACKE's _work entry points, which do not scan the input for NaN. */
#include "contender.h"
#include "util.h"

#include <lapacke.h>
#include <stdlib.h>

enum { GETRI_BLOCK = 64 }; /* LAPACK's */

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

static int getri(matrix LU, const int *ipiv, void *work, int lwork)
{
    const int n = (int)LU.rows, lda = (int)LU.ld;
    void *a = LU.data;
    switch (LU.type) {
    case DLU_F32: return LAPACKE_sgetri_work(LAPACK_COL_MAJOR, n, a, lda, ipiv, work, lwork);
    case DLU_F64: return LAPACKE_dgetri_work(LAPACK_COL_MAJOR, n, a, lda, ipiv, work, lwork);
    case DLU_COMPLEX_F32: return LAPACKE_cgetri_work(LAPACK_COL_MAJOR, n, a, lda, ipiv, work, lwork);
    default: return LAPACKE_zgetri_work(LAPACK_COL_MAJOR, n, a, lda, ipiv, work, lwork);
    }
}

static bool invert(matrix LU, const int *ipiv)
{
    const int lwork = (int)LU.rows * GETRI_BLOCK;
    void *work = zeros(lwork, (size_t)element_bytes(LU.type));
    const int info = getri(LU, ipiv, work, lwork);
    free(work);
    return info == 0;
}

static bool run(const trial *t)
{
    int *ipiv = (int *)t->ipiv.given.data;
    if (t->problem.routine == GETRI) return invert(t->B.given, ipiv);
    if (factors(t->problem) && getrf(t->A.given, ipiv) != 0) return false;
    return !solves(t->problem) || getrs((char)t->problem.trans, t->A.given, ipiv, t->B.given) == 0;
}

const contender openblas_contender = {.library = OPENBLAS, .run = run};
