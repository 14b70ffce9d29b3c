#include "batch.h"
#include "util.h"

static void expect_success(const batch *t, dlu_status status)
{
    /* Among a million small members in single precision, one may well be singular. */
    if (status < DLU_OK) die("%s", dlu_last_error(t->handle));
}

static void factor_batch(const batch *t)
{
    const matrix A = t->A;
    expect_success(t, t->by_pointers
                          ? dlu_getrf_pointers(t->handle, A.type, A.rows, A.cols, t->list_A, A.ld, t->ipiv,
                                               t->info, t->count, &t->options)
                          : dlu_getrf_batched(t->handle, A.type, A.rows, A.cols, A.data, A.ld,
                                              A.rows * A.cols, t->ipiv, t->info, t->count, &t->options));
}

static void solve_batch(const batch *t)
{
    const matrix A = t->A, B = t->B;
    expect_success(t, t->by_pointers
                          ? dlu_getrs_pointers(t->handle, A.type, t->problem.trans, B.rows, B.cols, t->list_A,
                                               A.ld, t->ipiv, t->list_B, B.ld, t->info, t->count, &t->options)
                          : dlu_getrs_batched(t->handle, A.type, t->problem.trans, B.rows, B.cols, A.data,
                                              A.ld, A.rows * A.cols, t->ipiv, B.data, B.ld, B.rows * B.cols,
                                              t->info, t->count, &t->options));
}

static void factor_each(const batch *t)
{
    const matrix A = t->A;
    for (int64_t k = 0; k < t->count; k++)
        expect_success(t, dlu_getrf(t->handle, A.type, A.rows, A.cols, nth(A, k).data, A.ld,
                                    t->ipiv + k * A.rows, t->info + k, &t->options));
}

static void solve_each(const batch *t)
{
    const matrix A = t->A, B = t->B;
    for (int64_t k = 0; k < t->count; k++)
        expect_success(t, dlu_getrs(t->handle, A.type, t->problem.trans, B.rows, B.cols, nth(A, k).data, A.ld,
                                    t->ipiv + k * A.rows, nth(B, k).data, B.ld, t->info + k, &t->options));
}

const batch_contender batched_dlu = {factor_batch, solve_batch}, looped_dlu = {factor_each, solve_each};
