/* The routines: check the arguments, and turn them into a `call`. */
#include "arguments.h"
#include "drivers/copy.h"
#include "runtime/handle.h"

dlu_status dlu_getrf(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, void *A, int64_t lda,
                     int32_t *ipiv, int32_t *info, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    call c = {.factors = true};
    if (handle && read_options(f, &c.options, options) &&
        set_matrix(f, &c, OPERAND_A, type, A, NAMED(m), NAMED(n), NAMED(lda)) &&
        set_pivots_and_info(f, &c, ipiv, info))
        run_call(handle, &c);
    return f->status;
}

static dlu_status solve(dlu_handle *handle, bool factors, dlu_type type, dlu_trans trans, int64_t n,
                        int64_t nrhs, const void *A, int64_t lda, const int32_t *ipiv, void *B, int64_t ldb,
                        int32_t *info, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    call c = {.factors = factors, .solves = true, .trans = trans};
    if (handle && check_trans(f, trans) && read_options(f, &c.options, options) &&
        set_matrix(f, &c, OPERAND_A, type, A, NAMED(n), NAMED(n), NAMED(lda)) &&
        set_matrix(f, &c, OPERAND_B, type, B, NAMED(n), NAMED(nrhs), NAMED(ldb)) &&
        set_pivots_and_info(f, &c, ipiv, info))
        run_call(handle, &c);
    return f->status;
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
    failure *f = begin_reporting(handle);
    call c = {0};
    if (handle && read_options(f, &c.options, options) &&
        set_matrix(f, &c, OPERAND_A, type, A, NAMED(m), NAMED(n), NAMED(lda)) &&
        set_matrix(f, &c, OPERAND_B, type, B, NAMED(m), NAMED(n), NAMED(ldb)))
        copy_matrix(handle, c.operands[OPERAND_B], c.operands[OPERAND_A], &c.options);
    return f->status;
}
