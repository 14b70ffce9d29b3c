#include "batch.h"
#include "cuda_calls.h"

#include <cublas_v2.h>

static cublasHandle_t the_cublas(void)
{
    static cublasHandle_t blas;
    if (!blas) MUST(cublasCreate(&blas));
    return blas;
}

static void factor_by_cublas(const batch *t)
{
    cublasHandle_t h = the_cublas();
    const int n = (int)t->A.rows, count = (int)t->count;
    void *A = (void *)t->list_A;
    switch (t->A.type) {
    case DLU_F32: MUST(cublasSgetrfBatched(h, n, A, n, t->ipiv, t->info, count)); break;
    case DLU_F64: MUST(cublasDgetrfBatched(h, n, A, n, t->ipiv, t->info, count)); break;
    case DLU_COMPLEX_F32: MUST(cublasCgetrfBatched(h, n, A, n, t->ipiv, t->info, count)); break;
    case DLU_COMPLEX_F64: MUST(cublasZgetrfBatched(h, n, A, n, t->ipiv, t->info, count)); break;
    }
}

static void solve_by_cublas(const batch *t)
{
    cublasHandle_t h = the_cublas();
    const cublasOperation_t op = t->problem.trans == DLU_NO_TRANS ? CUBLAS_OP_N
                                 : t->problem.trans == DLU_TRANS  ? CUBLAS_OP_T
                                                                  : CUBLAS_OP_C;
    const int n = (int)t->B.rows, nrhs = (int)t->B.cols, count = (int)t->count;
    void *A = (void *)t->list_A, *B = (void *)t->list_B;
    int info = 0;
    switch (t->A.type) {
    case DLU_F32: MUST(cublasSgetrsBatched(h, op, n, nrhs, A, n, t->ipiv, B, n, &info, count)); break;
    case DLU_F64: MUST(cublasDgetrsBatched(h, op, n, nrhs, A, n, t->ipiv, B, n, &info, count)); break;
    case DLU_COMPLEX_F32: MUST(cublasCgetrsBatched(h, op, n, nrhs, A, n, t->ipiv, B, n, &info, count)); break;
    case DLU_COMPLEX_F64: MUST(cublasZgetrsBatched(h, op, n, nrhs, A, n, t->ipiv, B, n, &info, count)); break;
    }
}

const batch_contender batched_cublas = {factor_by_cublas, solve_by_cublas};
