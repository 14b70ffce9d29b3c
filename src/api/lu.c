/* getrf, getrs, gesv and dlu_copy: their arguments. */
#include "arguments.h"
#include "drivers/gesv.h"
#include "runtime/transfer.h"

dlu_status dlu_getrf(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, void *A, int64_t lda,
                     int32_t *ipiv, int32_t *info, const dlu_options *options)
{
    context c;
    lu_call call = {.factors = true};
    if (open_with_options(&c, handle, options, __func__) &&
        set_matrix(&c, &call, OPERAND_A, type, A, NAMED(m), NAMED(n), NAMED(lda)) &&
        set_pivots_and_info(&c, &call, ipiv, info))
        run_gesv(&c, &call);
    return finish_call(&c);
}

static dlu_status solve(dlu_handle *handle, bool factors, dlu_type type, dlu_trans trans, int64_t n,
                        int64_t nrhs, const void *A, int64_t lda, const int32_t *ipiv, void *B, int64_t ldb,
                        int32_t *info, const dlu_options *options)
{
    context c;
    lu_call call = {.factors = factors, .solves = true, .trans = trans};
    if (open_with_options(&c, handle, options, factors ? "dlu_gesv" : "dlu_getrs") &&
        check_trans(c.failure, trans) &&
        set_matrix(&c, &call, OPERAND_A, type, A, NAMED(n), NAMED(n), NAMED(lda)) &&
        set_matrix(&c, &call, OPERAND_B, type, B, NAMED(n), NAMED(nrhs), NAMED(ldb)) &&
        set_pivots_and_info(&c, &call, ipiv, info))
        run_gesv(&c, &call);
    return finish_call(&c);
}

dlu_status dlu_getrs(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                     const void *LU, int64_t lda, const int32_t *ipiv, void *B, int64_t ldb, int32_t *info,
                     const dlu_options *options)
{
    return solve(handle, false, type, trans, n, nrhs, LU, lda, ipiv, B, ldb, info, options);
}

dlu_status dlu_gesv(dlu_handle *handle, dlu_type type, int64_t n, int64_t nrhs, void *A, int64_t lda,
                    int32_t *ipiv, void *B, int64_t ldb, int32_t *info, const dlu_options *options)
{
    return solve(handle, true, type, DLU_NO_TRANS, n, nrhs, A, lda, ipiv, B, ldb, info, options);
}

dlu_status dlu_copy(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, const void *A, int64_t lda,
                    void *B, int64_t ldb, const dlu_options *options)
{
    context c;
    lu_call call = {0};
    if (open_with_options(&c, handle, options, __func__) &&
        set_matrix(&c, &call, OPERAND_A, type, A, NAMED(m), NAMED(n), NAMED(lda)) &&
        set_matrix(&c, &call, OPERAND_B, type, B, NAMED(m), NAMED(n), NAMED(ldb)))
        run_copy(&c, call.operands[OPERAND_B], call.operands[OPERAND_A]);
    return finish_call(&c);
}
