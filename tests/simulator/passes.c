/* The passes of gpu.h: their preconditions, the memory that they use, and their effect. */
#include "cpu/passes.h"
#include "base/numbers.h"
#include "simulator.h"
#include "support/report.h"

/* A scaled view takes the last three uses, and its signs and shared shifts the first four settings. */
enum { SCALED = MAX_USES - 3, ROW_SHIFTS, COL_SHIFTS };
enum { OWN_SETTING = 4 };

static matrix operand(const operation *op, int k) { return contents_of(op->uses[k].view); }

static use uses_list(const void *data, int64_t count, size_t size, bool is_written)
{
    return (use){words((int32_t *)data, count * (int64_t)(size / sizeof(int32_t))), is_written, ALSO_PINNED};
}

static use reads_shifts(shifts s, int64_t count)
{
    return uses_list(s.by, s.by ? count : 0, sizeof *s.by, false);
}

static scaled scaled_in(const operation *op)
{
    return (scaled){
        operand(op, SCALED),
        {(const int32_t *)operand(op, ROW_SHIFTS).data, (int)op->settings[0], (int32_t)op->settings[2]},
        {(const int32_t *)operand(op, COL_SHIFTS).data, (int)op->settings[1], (int32_t)op->settings[3]}};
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
    op.settings[2] = S.rows.shared, op.settings[3] = S.cols.shared;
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
    operation op = {__func__, convert, .uses[SCALED].reach = ALSO_PINNED, .settings[OWN_SETTING] = how};
    op.uses[to.data == from.A.data ? SCALED : 0] = writes(to);
    submit_scaled(g, op, from);
}

void gpu_convert_each(gpu *g, const assignment *list, int count)
{
    for (int k = 0; k < count; k++)
        if (REQUIRES(k < MAX_ASSIGNMENTS && widened(list[k].from.A.type) == widened(list->from.A.type)))
            gpu_convert(g, list[k].to, list[k].how, list[k].from);
}

static void gather(const operation *op, const matrix *operands)
{
    (void)op;
    const int32_t *rows = (const int32_t *)operands[2].data;
    for (int64_t j = 0; j < operands[0].cols; j++)
        for (int64_t i = 0; i < operands[0].rows; i++) put(operands[0], i, j, get(operands[1], rows[i], j));
}

void gpu_gather_rows(gpu *g, matrix to, matrix from, const int32_t *rows)
{
    if (!is_empty(to) &&
        REQUIRES(is_plain(to) && is_plain(from) && have_one_shape(to, from) && to.type == from.type))
        submit_pass(g,
                    (operation){__func__, gather,
                                .uses = {writes(to), reads(from), reads(words((int32_t *)rows, to.rows))}});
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

static void assess(const operation *op, const matrix *operands)
{
    const assessment out = {(extent *)operand(op, 3).data, (extent *)operand(op, 4).data,
                            (backward_error *)operand(op, 5).data};
    cpu_assess(NULL, out, operands[0], operands[1], operands[2], (const margin *)operand(op, 6).data);
}

void gpu_assess(gpu *g, assessment out, matrix R, matrix W, matrix Y, const margin *margins)
{
    if (!is_empty(R) && REQUIRES(is_plain(R) && is_plain(W) && is_plain(Y)) &&
        REQUIRES(have_one_shape(R, W) && have_one_shape(R, Y)))
        submit_pass(g, (operation){__func__, assess,
                                   .uses = {reads(R), reads(W), reads(Y),
                                            uses_list(out.residuals, R.cols, sizeof(extent), true),
                                            uses_list(out.solutions, R.cols, sizeof(extent), true),
                                            uses_list(out.errors, R.cols, sizeof(backward_error), true),
                                            uses_list(margins, R.cols, sizeof *margins, false)}});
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
