/* The batched routines: their arguments. */
#include "drivers/batched.h"
#include "arguments.h"

#include <inttypes.h>

/* Members that are `stride` elements apart or, if that has no name, a list of them. */
typedef struct members {
    const void *data;
    argument ld, stride;
} members;

/* With no members, any pointer will do. */
static void *unless_unused(const void *data, operand o, int64_t count)
{
    static const double placeholders[OPERAND_COUNT];
    return (void *)(count == 0 ? &placeholders[o] : data);
}

static bool check_count(failure *f, int64_t count)
{
    return count >= 0 || fail(f, DLU_BAD_ARGUMENT, "count = %" PRId64 " is negative", count);
}

/* They must follow each other, or lie side by side within the leading dimension. */
static bool are_apart(matrix A, int64_t stride, int64_t count)
{
    const int64_t run = as_stored(A).rows;
    return stride * element_bytes(A.type) >= span_bytes(A) ||
           (stride >= run && (count - 1) * stride + run <= A.ld);
}

static bool set_stride(failure *f, batch *A, argument stride, bool is_written)
{
    const int64_t size = element_bytes(A->shape.type);
    if (stride.value < 0)
        return fail(f, DLU_BAD_ARGUMENT, "%s = %" PRId64 " is negative", stride.name, stride.value);
    if (A->count <= 1 || is_empty(A->shape)) return true;
    if (stride.value > LARGEST_SPAN_BYTES / size / A->count)
        return fail(f, DLU_BAD_ARGUMENT,
                    "%s = %" PRId64 " with count = %" PRId64 " spans more than 2^56 bytes", stride.name,
                    stride.value, A->count);
    A->stride = stride.value * size;
    return !is_written || are_apart(A->shape, stride.value, A->count) ||
           fail(f, DLU_BAD_ARGUMENT, "%s = %" PRId64 " makes the members overlap", stride.name, stride.value);
}

static bool set_members(const context *c, batch_call *k, operand o, dlu_type type, members given,
                        argument rows, argument cols, int64_t count)
{
    const void *data = unless_unused(given.data, o, count);
    if (!set_matrix(c, &k->each, o, type, data, rows, cols, given.ld)) return false;

    batch *A = &k->operands[o];
    *A = (batch){.shape = k->each.operands[o], .count = count};
    if (given.stride.name) return set_stride(c->failure, A, given.stride, o == OPERAND_B || k->each.factors);
    if (is_empty(A->shape)) return true;
    A->list = data;
    A->shape.data = NULL;
    return (uintptr_t)data % sizeof(void *) == 0 ||
           fail(c->failure, DLU_BAD_ARGUMENT, "%s is not aligned as an array of pointers",
                operand_name(&k->each, o));
}

static bool set_integers(const context *c, batch_call *k, const int32_t *ipiv, int32_t *info)
{
    const int64_t count = count_of(k), length = diagonal_length(k->operands[OPERAND_A].shape);
    if (count > LARGEST_SPAN_BYTES / (int64_t)sizeof(void *) / imax(length, 1))
        return fail(c->failure, DLU_BAD_ARGUMENT, "count = %" PRId64 " spans more than 2^56 bytes", count);
    if (!set_pivots_and_info(c, &k->each, unless_unused(ipiv, OPERAND_IPIV, count),
                             unless_unused(info, OPERAND_INFO, count)))
        return false;
    const operand both[] = {OPERAND_IPIV, OPERAND_INFO};
    for (int i = 0; i < 2; i++)
        k->operands[both[i]] = packed_batch((batch){.shape = k->each.operands[both[i]], .count = count},
                                            k->each.operands[both[i]].data);
    return true;
}

static dlu_status factor(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, members A, int32_t *ipiv,
                         int32_t *info, int64_t count, const dlu_options *options)
{
    context c;
    batch_call k = {.each = {.factors = true}};
    if (open_with_options(&c, handle, options, A.stride.name ? "dlu_getrf_batched" : "dlu_getrf_pointers") &&
        check_count(c.failure, count) && set_members(&c, &k, OPERAND_A, type, A, NAMED(m), NAMED(n), count) &&
        set_integers(&c, &k, ipiv, info))
        run_batch(&c, &k);
    return finish_call(&c);
}

static dlu_status solve(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                        members LU, const int32_t *ipiv, members B, int32_t *info, int64_t count,
                        const dlu_options *options)
{
    context c;
    batch_call k = {.each = {.solves = true, .trans = trans}};
    if (open_with_options(&c, handle, options, LU.stride.name ? "dlu_getrs_batched" : "dlu_getrs_pointers") &&
        check_trans(c.failure, trans) && check_count(c.failure, count) &&
        set_members(&c, &k, OPERAND_A, type, LU, NAMED(n), NAMED(n), count) &&
        set_members(&c, &k, OPERAND_B, type, B, NAMED(n), NAMED(nrhs), count) &&
        set_integers(&c, &k, ipiv, info))
        run_batch(&c, &k);
    return finish_call(&c);
}

dlu_status dlu_getrf_batched(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, void *A, int64_t lda,
                             int64_t stride, int32_t *ipiv, int32_t *info, int64_t count,
                             const dlu_options *options)
{
    return factor(handle, type, m, n, (members){A, NAMED(lda), NAMED(stride)}, ipiv, info, count, options);
}

dlu_status dlu_getrs_batched(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                             const void *LU, int64_t lda, int64_t stride_lu, const int32_t *ipiv, void *B,
                             int64_t ldb, int64_t stride_b, int32_t *info, int64_t count,
                             const dlu_options *options)
{
    return solve(handle, type, trans, n, nrhs, (members){LU, NAMED(lda), NAMED(stride_lu)}, ipiv,
                 (members){B, NAMED(ldb), NAMED(stride_b)}, info, count, options);
}

dlu_status dlu_getrf_pointers(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, void *const *A,
                              int64_t lda, int32_t *ipiv, int32_t *info, int64_t count,
                              const dlu_options *options)
{
    return factor(handle, type, m, n, (members){A, .ld = NAMED(lda)}, ipiv, info, count, options);
}

dlu_status dlu_getrs_pointers(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                              void *const *LU, int64_t lda, const int32_t *ipiv, void *const *B, int64_t ldb,
                              int32_t *info, int64_t count, const dlu_options *options)
{
    return solve(handle, type, trans, n, nrhs, (members){LU, .ld = NAMED(lda)}, ipiv,
                 (members){B, .ld = NAMED(ldb)}, info, count, options);
}
