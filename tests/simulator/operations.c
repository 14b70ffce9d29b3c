/* The operations of gpu.h: their preconditions, the memory that they use, and their effect. */
#include "lu/getrf.h"
#include "lu/getrs.h"
#include "simulator.h"
#include "support/elements.h"
#include "support/report.h"
#include "tuning/emulation.h"

#include <stdlib.h>

static pivots pivots_in(const operation *op, matrix column)
{
    return (pivots){integers(column), column.rows, op->first_row, op->no_pivoting};
}

bool accepts_work(gpu *g, const char *function)
{
    if (!is_in_call(g, function) || has_failed(g->failure)) return false;
    return !is_due(&simulator.failing_operation) || fail(g->failure, DLU_GPU_ERROR, "the simulator failed");
}

/* Any operation may use all of its stream's scratch. `mapped_rows` is how much of the row map it writes. */
static void launch(gpu_stream s, operation op, int64_t mapped_rows)
{
    const gpu_scratch *scratch = s.scratch;
    if (!HOLDS(s.id < COMPUTE_STREAMS, "%s on a copy stream", op.name)) return;
    op.uses[MAILBOX_USE] = scratch_use(scratch->mailbox, scratch->mailbox_bytes);
    op.uses[BLAS_USE] = scratch_use(scratch->blas, BLAS_SCRATCH_BYTES);
    op.uses[ROW_MAP_USE] = writes(words(scratch->row_map, mapped_rows));
    op.uses[PRODUCT_USE] = scratch_use(scratch->operands, scratch->operand_bytes);
    if (accepts_work(s.gpu, op.name)) submit(s.gpu->streams[s.id], op);
}

static use reads_device_info(gpu_stream s) { return reads(words(s.device_info, s.device_info ? 1 : 0)); }
static int32_t *device_info_of(const operation *op)
{
    return integers(contents_of(op->uses[DEVICE_INFO_USE].view));
}

static bool suits(matrix input, matrix output)
{
    return input.type == output.type && !output.conjugated &&
           (!input.conjugated || input.layout != output.layout);
}

void gpu_copy(gpu *g, stream_id id, matrix to, matrix from)
{
    if (!is_empty(to) && REQUIRES(to.rows == from.rows && to.cols == from.cols) &&
        REQUIRES(to.layout == from.layout && suits(from, to)) && accepts_work(g, __func__))
        submit_copy(g->streams[id], to, from);
}

static void change_layout(const operation *op, const matrix *operands)
{
    (void)op;
    for (int64_t j = 0; j < operands[0].cols; j++)
        for (int64_t i = 0; i < operands[0].rows; i++) set_entry(operands[0], i, j, entry(operands[1], i, j));
}

void gpu_change_layout(gpu *g, stream_id id, matrix to, matrix from)
{
    if (!is_empty(to) && REQUIRES(to.rows == from.rows && to.cols == from.cols) &&
        REQUIRES(to.layout != from.layout && suits(from, to)) && accepts_work(g, __func__))
        submit(g->streams[id], (operation){__func__, change_layout, .uses = {writes(to), reads(from)}});
}

static void transpose(const operation *op, const matrix *operands)
{
    (void)op;
    const matrix A = operands[0];
    for (int64_t j = 0; j < A.cols; j++)
        for (int64_t i = 0; i < j; i++) {
            const number above = entry(A, i, j);
            set_entry(A, i, j, entry(A, j, i));
            set_entry(A, j, i, above);
        }
}

void gpu_transpose(gpu_stream s, matrix A)
{
    if (!is_empty(A) && REQUIRES(A.rows == A.cols))
        launch(s, (operation){__func__, transpose, .uses = {writes(A)}}, 0);
}

static void factor(const operation *op, const matrix *operands)
{
    getrf_recursive(THE_CPU, operands[0], pivots_in(op, operands[1]));
}

void gpu_factor_leaf(gpu_stream s, matrix A, pivots p)
{
    if (!is_empty(A) && REQUIRES(A.cols <= A.rows && p.count == A.cols) &&
        REQUIRES(A.cols <= leaf_width(simulated_device, A, p.no_pivoting)) &&
        REQUIRES(!p.no_pivoting || A.rows == A.cols))
        launch(s,
               (operation){__func__,
                           factor,
                           {writes(A), writes(column_of(p))},
                           .first_row = p.first,
                           .no_pivoting = p.no_pivoting},
               A.rows);
}

static void perform_laswp(const operation *op, const matrix *operands)
{
    const pivots p = pivots_in(op, operands[1]);
    for (int64_t i = 0; i < p.count; i++)
        if (!HOLDS(p.data[i] - p.first > i && p.data[i] - p.first <= operands[0].rows, "%s gets the pivot %d",
                   op->name, p.data[i]))
            return;
    cpu_laswp(operands[0], p);
}

void gpu_laswp(gpu_stream s, matrix A, pivots p)
{
    if (!is_empty(A) && p.count > 0)
        launch(s,
               (operation){__func__, perform_laswp, {writes(A), reads(column_of(p))}, .first_row = p.first},
               0);
}

static bool is_nonzero(const operation *op) { return device_info_of(op) && *device_info_of(op) != 0; }

static void permute(const operation *op, const matrix *operands)
{
    if (is_nonzero(op)) return;
    const pivots given = pivots_in(op, operands[1]);
    const pivots safe = {needed(calloc((size_t)given.count, sizeof(int32_t))), given.count, 0, false};
    for (int32_t i = 0; i < given.count; i++)
        safe.data[i] = given.data[i] >= 1 && given.data[i] <= given.count ? given.data[i] : i + 1;
    cpu_permute_rows(operands[0], safe, op->backward ? BACKWARD : FORWARD);
    free(safe.data);
}

void gpu_permute_rows(gpu_stream s, matrix B, pivots p, direction d)
{
    if (!is_empty(B) && REQUIRES(p.count == B.rows && p.first == 0))
        launch(s,
               (operation){__func__,
                           permute,
                           {writes(B), reads(column_of(p)), [DEVICE_INFO_USE] = reads_device_info(s)},
                           .backward = d == BACKWARD},
               B.rows);
}

static void perform_trsm(const operation *op, const matrix *operands)
{
    if (!is_nonzero(op)) trsm(THE_CPU, (triangle){operands[1], op->upper, op->unit}, operands[0]);
}

void gpu_trsm(gpu_stream s, triangle T, matrix B)
{
    if (!is_empty(B) && REQUIRES(T.square.rows == B.rows && T.square.cols == B.rows) &&
        REQUIRES(suits(T.square, B)) && REQUIRES(B.rows <= trsm_rows(B)))
        launch(s,
               (operation){__func__,
                           perform_trsm,
                           {writes(B), reads(T.square), [DEVICE_INFO_USE] = reads_device_info(s)},
                           .upper = T.upper,
                           .unit = T.unit},
               0);
}

static void perform_gemm(const operation *op, const matrix *operands)
{
    (void)op;
    cpu_gemm(operands[0], operands[1], operands[2]);
}

/* The arithmetic stays native here. A real GPU may make the host wait, which nothing can rely on for order.
 */
static void note_emulation(gpu_stream s, matrix C, int64_t depth)
{
    if (s.scratch->operand_bytes == 0 || !pays_to_emulate(simulated_device, s.scratch->arithmetic, C, depth))
        return;
    simulator.emulated_products++;
    if (is_single(C.type)) return;
    simulator.host_waits++;
    EXPECT(!is_recording(), "an emulated product of doubles during capture");
}

void gpu_gemm(gpu_stream s, matrix C, matrix A, matrix B)
{
    if (!is_empty(C) && A.cols > 0 && REQUIRES(A.rows == C.rows && B.cols == C.cols && A.cols == B.rows) &&
        REQUIRES(suits(A, C) && suits(B, C))) {
        note_emulation(s, C, A.cols);
        launch(s, (operation){__func__, perform_gemm, .uses = {writes(C), reads(A), reads(B)}}, 0);
    }
}

static void find_info(const operation *op, const matrix *operands)
{
    *device_info_of(op) = *integers(operands[0]) = cpu_find_info(operands[1], pivots_in(op, operands[2]));
}

void gpu_find_info(gpu_stream s, matrix LU, pivots p, int32_t *info, int32_t *copy)
{
    operation op = {__func__, find_info,
                    .uses = {{words(info, 1), true, ALSO_PINNED},
                             reads(LU),
                             reads(column_of(p)),
                             [DEVICE_INFO_USE] = writes(words(s.device_info, 1))}};
    if (!REQUIRES(s.device_info)) return;
    launch(s, op, 0);
    op.uses[0].view = words(copy, 1);
    if (copy) launch(s, op, 0);
}
