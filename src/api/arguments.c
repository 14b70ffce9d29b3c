#include "arguments.h"

#include <inttypes.h>
#include <string.h>

/* In this version, an earlier one or a later one. */
static bool is_size_of_options(size_t size)
{
    return size == offsetof(dlu_options, threads) || size == offsetof(dlu_options, arithmetic) ||
           (size >= sizeof(dlu_options) && size <= 4096);
}

static bool read_options(failure *f, dlu_options *o, const dlu_options *given)
{
    *o = (dlu_options)DLU_OPTIONS_INIT;
    if (!given) return true;
    if (!is_size_of_options(given->size))
        return fail(f, DLU_BAD_ARGUMENT,
                    "options.size = %" PRIu32 " is not sizeof(dlu_options): use DLU_OPTIONS_INIT",
                    given->size);
    for (size_t i = sizeof *o; i < given->size; i++)
        if (((const char *)given)[i])
            return fail(f, DLU_UNSUPPORTED, "options sets a field that libdlu %s does not have",
                        dlu_version());
    given->size < sizeof *o ? memcpy(o, given, given->size) : memcpy(o, given, sizeof *o);

    if ((unsigned)o->mode > DLU_CPU)
        return fail(f, DLU_BAD_ARGUMENT, "options.mode = %d is not a dlu_mode", (int)o->mode);
    if ((unsigned)o->layout > DLU_ROW_MAJOR)
        return fail(f, DLU_BAD_ARGUMENT, "options.layout = %d is not a dlu_layout", (int)o->layout);
    if ((unsigned)o->arithmetic > DLU_EMULATED_ARITHMETIC)
        return fail(f, DLU_BAD_ARGUMENT, "options.arithmetic = %d is not a dlu_arithmetic",
                    (int)o->arithmetic);
    if (o->threads < 0)
        return fail(f, DLU_BAD_ARGUMENT, "options.threads = %" PRId64 " is negative", o->threads);
    return o->block_size >= 0 ||
           fail(f, DLU_BAD_ARGUMENT, "options.block_size = %" PRId64 " is negative", o->block_size);
}

bool open_with_options(context *c, dlu_handle *handle, const dlu_options *options, const char *routine_name)
{
    if (!open_call(c, handle, routine_name) || !read_options(c->failure, &c->options, options)) return false;
    c->blocks = !c->options.no_wait;
    wrap_progress(c);
    return true;
}

static bool check_size(failure *f, argument size)
{
    return (size.value >= 0 && size.value <= INT32_MAX) ||
           fail(f, DLU_BAD_ARGUMENT, "%s = %" PRId64 " is %s", size.name, size.value,
                size.value < 0 ? "negative" : "more than the limit of 2147483647");
}

bool check_trans(failure *f, dlu_trans trans)
{
    return trans == DLU_NO_TRANS || trans == DLU_TRANS || trans == DLU_CONJ_TRANS ||
           fail(f, DLU_BAD_ARGUMENT, "trans = %d is not 'N', 'T' or 'C'", (int)trans);
}

bool check_address(failure *f, const char *name, matrix A)
{
    const int64_t alignment = element_bytes(A.type) / (is_complex(A.type) ? 2 : 1);
    if (is_empty(A)) return true;
    if (!A.data) return fail(f, DLU_BAD_ARGUMENT, "%s is NULL", name);
    return (uintptr_t)A.data % (uintptr_t)alignment == 0 ||
           fail(f, DLU_BAD_ARGUMENT, "%s is not aligned to %" PRId64 " bytes", name, alignment);
}

bool check_apart(failure *f, const char *name, matrix A, const char *other_name, matrix other)
{
    return is_empty(A) || is_empty(other) || A.data != other.data ||
           fail(f, DLU_BAD_ARGUMENT, "%s is the same array as %s", name, other_name);
}

static bool set_operand(const context *c, lu_call *call, operand o, matrix A)
{
    call->operands[o] = A;
    for (operand other = 0; other < OPERAND_COUNT; other++)
        if (other != o && !check_apart(c->failure, operand_name(call, o), A, operand_name(call, other),
                                       call->operands[other]))
            return false;
    return check_address(c->failure, operand_name(call, o), A);
}

bool read_shape(failure *f, matrix *A, dlu_layout layout, dlu_type type, const void *data, argument rows,
                argument cols, argument ld)
{
    const bool by_columns = layout == DLU_COL_MAJOR;
    const argument run = by_columns ? rows : cols, runs = by_columns ? cols : rows;

    if (type < DLU_F32 || type > DLU_COMPLEX_F64)
        return fail(f, DLU_BAD_ARGUMENT, "type = %d is not a dlu_type", (int)type);
    if (!check_size(f, rows) || !check_size(f, cols)) return false;
    if (ld.value < run.value)
        return fail(f, DLU_BAD_ARGUMENT, "%s = %" PRId64 " is less than %s = %" PRId64, ld.name, ld.value,
                    run.name, run.value);
    if (ld.value > LARGEST_SPAN_BYTES / element_bytes(type) / imax(runs.value, 1))
        return fail(f, DLU_BAD_ARGUMENT, "%s = %" PRId64 " with %s = %" PRId64 " spans more than 2^56 bytes",
                    ld.name, ld.value, runs.name, runs.value);
    *A = (matrix){(char *)data, rows.value, cols.value, ld.value, type, layout, false};
    return true;
}

bool set_matrix(const context *c, lu_call *call, operand o, dlu_type type, const void *data, argument rows,
                argument cols, argument ld)
{
    matrix A = {0};
    return read_shape(c->failure, &A, c->options.layout, type, data, rows, cols, ld) &&
           set_operand(c, call, o, A);
}

bool set_pivots_and_info(const context *c, lu_call *call, const int32_t *ipiv, int32_t *info)
{
    if (c->options.no_wait && !info)
        return fail(c->failure, DLU_BAD_ARGUMENT,
                    "info is NULL, but with no_wait it is the only report of singularity");
    return set_operand(c, call, OPERAND_IPIV,
                       words((int32_t *)ipiv, diagonal_length(call->operands[OPERAND_A]))) &&
           set_operand(c, call, OPERAND_INFO, words(info, info ? 1 : 0));
}
