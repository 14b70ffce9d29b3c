#include "cuda_calls.h"
#include "trial.h"

#include <cublas_v2.h>

static void expect_success(const trial *t, dlu_status status)
{
    /* Among a million small members in single precision, one may well be singular. */
    if (status < DLU_OK) die("%s", dlu_last_error(t->handle));
}

static void factor_batch(const trial *t)
{
    const matrix A = t->A;
    expect_success(t, t->by_pointers
                          ? dlu_getrf_pointers(t->handle, A.type, A.rows, A.cols, t->list_A, A.ld, t->ipiv,
                                               t->info, t->count, &t->options)
                          : dlu_getrf_batched(t->handle, A.type, A.rows, A.cols, A.data, A.ld,
                                              A.rows * A.cols, t->ipiv, t->info, t->count, &t->options));
}

static void solve_batch(const trial *t)
{
    const matrix A = t->A, B = t->B;
    expect_success(t, t->by_pointers
                          ? dlu_getrs_pointers(t->handle, A.type, t->trans, B.rows, B.cols, t->list_A, A.ld,
                                               t->ipiv, t->list_B, B.ld, t->info, t->count, &t->options)
                          : dlu_getrs_batched(t->handle, A.type, t->trans, B.rows, B.cols, A.data, A.ld,
                                              A.rows * A.cols, t->ipiv, B.data, B.ld, B.rows * B.cols,
                                              t->info, t->count, &t->options));
}

static void factor_each(const trial *t)
{
    const matrix A = t->A;
    for (int64_t k = 0; k < t->count; k++)
        expect_success(t, dlu_getrf(t->handle, A.type, A.rows, A.cols, nth(A, k).data, A.ld,
                                    t->ipiv + k * A.rows, t->info + k, &t->options));
}

static void solve_each(const trial *t)
{
    const matrix A = t->A, B = t->B;
    for (int64_t k = 0; k < t->count; k++)
        expect_success(t, dlu_getrs(t->handle, A.type, t->trans, B.rows, B.cols, nth(A, k).data, A.ld,
                                    t->ipiv + k * A.rows, nth(B, k).data, B.ld, t->info + k, &t->options));
}

static cublasHandle_t the_cublas(void)
{
    static cublasHandle_t blas;
    if (!blas) MUST(cublasCreate(&blas));
    return blas;
}

static void factor_by_cublas(const trial *t)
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

static void solve_by_cublas(const trial *t)
{
    cublasHandle_t h = the_cublas();
    const cublasOperation_t op = t->trans == DLU_NO_TRANS ? CUBLAS_OP_N
                                 : t->trans == DLU_TRANS  ? CUBLAS_OP_T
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

const contender batched_dlu = {factor_batch, solve_batch}, looped_dlu = {factor_each, solve_each},
                batched_cublas = {factor_by_cublas, solve_by_cublas};
