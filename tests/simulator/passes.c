/* The passes of gpu.h: their preconditions, the memory that they use, and their effect. */
#include "cpu/passes.h"
#include "base/numbers.h"
#include "simulator.h"
#include "support/report.h"

/* A scaled view takes the last three uses, and its signs the first two settings. */
enum { SCALED = MAX_USES - 3, ROW_SHIFTS, COL_SHIFTS };
enum { OWN_SETTING = 2 };

static matrix operand(const operation *op, int k) { return contents_of(op->uses[k].view); }

static use uses_list(const void *data, int64_t count, size_t size, bool is_written)
{
    return (use){words((int32_t *)data, count * (int64_t)(size / sizeof(int32_t))), is_written, ALSO_PINNED};
}

static use reads_shifts(shifts s, int64_t count) { return reads(words((int32_t *)s.by, s.by ? count : 0)); }

static scaled scaled_in(const operation *op)
{
    return (scaled){operand(op, SCALED),
                    {(const int32_t *)operand(op, ROW_SHIFTS).data, (int)op->settings[0]},
                    {(const int32_t *)operand(op, COL_SHIFTS).data, (int)op->settings[1]}};
}

static void submit_pass(gpu *g, operation op)
{
    if (accepts_work(g, op.name)) submit(g->streams[MAIN_STREAM], op);
}

static void submit_scaled(gpu *g, operation op, scaled S)
{
    op.uses[SCALED].view = S.A;
    op.uses[ROW_SHIFTS] = reads_shifts(S.rows, S.A.rows);
    op.uses[COL_SHIFTS] = reads_shifts(S.cols, S.A.cols);
    op.settings[0] = S.rows.sign, op.settings[1] = S.cols.sign;
    submit_pass(g, op);
}

static bool have_one_shape(matrix A, matrix B) { return A.rows == B.rows && A.cols == B.cols; }
static bool is_plain(matrix A) { return !is_single(A.type) && A.layout == DLU_COL_MAJOR && !A.conjugated; }

static void measure(const operation *op, const matrix *operands)
{
    cpu_measure(NULL, (extent *)operands[0].data, scaled_in(op));
}

void gpu_measure(gpu *g, extent *columns, scaled S)
{
    if (!is_empty(S.A))
        submit_scaled(
            g, (operation){__func__, measure, .uses = {uses_list(columns, S.A.cols, sizeof *columns, true)}},
            S);
}

static void convert(const operation *op, const matrix *operands)
{
    const scaled from = scaled_in(op);
    cpu_convert(NULL, is_empty(operands[0]) ? from.A : operands[0], (conversion)op->settings[OWN_SETTING],
                from);
}

void gpu_convert(gpu *g, matrix to, conversion how, scaled from)
{
    if (is_empty(to) || !REQUIRES(have_one_shape(to, from.A)) ||
        !REQUIRES(how == ASSIGN_MINUS_SIZE ? to.type == DLU_F64 : widened(to.type) == widened(from.A.type)))
        return;
    operation op = {__func__, convert, .settings[OWN_SETTING] = how};
    op.uses[to.data == from.A.data ? SCALED : 0] = writes(to);
    submit_scaled(g, op, from);
}

static void subtract(const operation *op, const matrix *operands)
{
    cpu_subtract_with_sizes(NULL, operands[0], operands[1], scaled_in(op), operands[2]);
}

void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise)
{
    if (!is_empty(R) && REQUIRES(is_plain(R) && is_plain(W) && is_plain(Y) && have_one_shape(R, W)) &&
        REQUIRES(R.rows == S.A.rows && R.cols == Y.cols && S.A.cols == Y.rows))
        submit_scaled(g,
                      (operation){__func__, subtract, .uses = {writes(R), writes(W), reads(Y)},
                                  .settings[OWN_SETTING] = is_precise},
                      S);
}

static void compare(const operation *op, const matrix *operands)
{
    cpu_compare((backward_error *)operands[0].data, operands[1], operands[2],
                (const margin *)operand(op, 3).data);
}

void gpu_compare(gpu *g, backward_error *errors, matrix R, matrix W, const margin *margins)
{
    if (!is_empty(R) && REQUIRES(is_plain(R) && is_plain(W) && have_one_shape(R, W)))
        submit_pass(g, (operation){__func__, compare,
                                   .uses = {uses_list(errors, R.cols, sizeof *errors, true), reads(R),
                                            reads(W), uses_list(margins, R.cols, sizeof *margins, false)}});
}

static void orthogonalize(const operation *op, const matrix *operands)
{
    cpu_orthogonalize(operands[0], operands[1], op->settings[0]);
}

void gpu_orthogonalize(gpu *g, matrix V, matrix Q, int64_t rows)
{
    if (!is_empty(V) && REQUIRES(is_plain(V) && is_plain(Q) && have_one_shape(V, Q) && rows <= V.rows))
        submit_pass(g, (operation){__func__, orthogonalize, {writes(V), reads(Q)}, .settings = {rows}});
}

static void reset(const operation *op, const matrix *operands)
{
    cpu_overwrite(operands[0], (blank)op->settings[0]);
}

void gpu_overwrite(gpu *g, matrix A, blank pattern)
{
    if (!is_empty(A)) submit_pass(g, (operation){__func__, reset, {writes(A)}, .settings = {pattern}});
}
