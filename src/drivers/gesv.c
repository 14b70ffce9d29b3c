/* Carries out a prepared call: brings the operands to where they are needed, factors, inspects and solves. */
#include "job.h"
#include "lu/getrs.h"
#include "out_of_core.h"
#include "tuning/host.h"

static char *in_area(const job *j, area a, size_t offset)
{
    char *start = j->handle->workspace.start[a];
    return start ? start + offset : NULL;
}

/* Where the work on `part`, which is all or some of an operand, is done. */
static matrix working(const job *j, operand o, matrix part)
{
    const area a = j->plan.mode == DLU_CPU ? HOST_AREA : DEVICE_AREA;
    if (o == OPERAND_A && j->plan.transposes) part = in_other_layout(part);
    return j->plan.staged[o] ? staged_copy(part, in_area(j, a, j->plan.copy_at[o])) : part;
}

static bool finish(const job *j) { return wait_if_begun(j->handle, j->began_gpu); }

static void move(const job *j, operand o, matrix to, matrix from)
{
    if (o == OPERAND_A && j->plan.transposes)
        gpu_change_layout(j->handle->gpu, MAIN_STREAM, to, from);
    else if (j->plan.mode != DLU_CPU || j->kinds[o] == DEVICE)
        gpu_copy(j->handle->gpu, MAIN_STREAM, to, from);
    else
        cpu_copy(to, from);
}

static matrix stage_in(const job *j, operand o)
{
    const matrix *given = &j->call->operands[o];
    if (!j->plan.staged[o]) return *given;
    const matrix copy = working(j, o, *given);
    if (!(o == OPERAND_IPIV && j->call->factors)) move(j, o, copy, *given);
    return copy;
}

static pivots stage_in_pivots(const job *j)
{
    const matrix ipiv = stage_in(j, OPERAND_IPIV);
    return (pivots){(int32_t *)ipiv.data, ipiv.rows, 0, j->call->factors && j->call->options.no_pivoting};
}

static void stage_out_factors(const job *j)
{
    for (operand o = OPERAND_A; o <= OPERAND_IPIV && j->call->factors; o++)
        if (j->plan.staged[o]) move(j, o, j->call->operands[o], working(j, o, j->call->operands[o]));
}

/* Only pivots that the caller brings need a check. */
static pivots foreign(const job *j, pivots p) { return j->call->factors ? (pivots){0} : p; }

static int32_t *host_pivots(const job *j) { return (int32_t *)in_area(j, PINNED_AREA, j->plan.pivots_at); }

static cpu_team team_of(const job *j)
{
    const plan *p = &j->plan;
    return (cpu_team){.pool = p->threads ? j->handle->pool : NULL,
                      .room = p->has_tiles ? in_area(j, HOST_AREA, p->leaf_at) : NULL,
                      .leaf_width = p->leaf_width,
                      .pinned_leaf = in_area(j, PINNED_AREA, p->panel_at),
                      .pinned_pivots = host_pivots(j),
                      .failure = &j->handle->failure};
}

static int32_t compute_on_cpu(const job *j)
{
    const call *c = j->call;
    if (!finish(j)) return 0; /* the caller's stream may still be writing host operands */
    const matrix A = stage_in(j, OPERAND_A), B = stage_in(j, OPERAND_B);
    const pivots p = stage_in_pivots(j);
    const cpu_team team = team_of(j);
    if (!finish(j)) return 0;

    if (c->factors) getrf_recursive((executor){.team = &team}, A, p);
    int32_t info = cpu_find_info(A, foreign(j, p));
    if (c->solves && info == 0) {
        getrs(THE_CPU, c->trans, A, p, B);
        if (j->plan.staged[OPERAND_B]) move(j, OPERAND_B, c->operands[OPERAND_B], B);
    }
    stage_out_factors(j);
    move(j, OPERAND_INFO, c->operands[OPERAND_INFO], words(&info, 1));
    finish(j);
    return info;
}

void lend_scratch(const job *j)
{
    gpu_scratch scratch = {.mailbox_bytes = j->plan.bytes[MAILBOX_AREA] / COMPUTE_STREAMS,
                           .row_map = (int32_t *)in_area(j, DEVICE_AREA, j->plan.row_map_at),
                           .device_info = (int32_t *)in_area(j, DEVICE_AREA, j->plan.device_info_at),
                           .arithmetic = j->plan.arithmetic};
    for (stream_id id = 0; id < COMPUTE_STREAMS; id++) {
        scratch.mailbox[id] = in_area(j, MAILBOX_AREA, id * scratch.mailbox_bytes);
        scratch.blas[id] = in_area(j, DEVICE_AREA, j->plan.blas_at + (size_t)id * BLAS_SCRATCH_BYTES);
        scratch.operand[id] = in_area(j, DEVICE_AREA, j->plan.operand_at[id]);
        scratch.operand_bytes[id] = (size_t)j->plan.operand_bytes[id];
    }
    gpu_use_scratch(j->handle->gpu, scratch);
}

static out_of_core out_of_core_of(const job *j)
{
    const call *c = j->call;
    const plan *p = &j->plan;
    const matrix A = c->operands[OPERAND_A];
    const double work = (c->factors ? elimination_work(A, A.cols) : 0) +
                        (double)A.rows * (double)A.cols * (double)c->operands[OPERAND_B].cols;
    return (out_of_core){.staging = {j->handle->gpu, &j->handle->failure, j->handle->pool,
                                     in_area(j, PINNED_AREA, p->slots_at),
                                     in_area(j, DEVICE_AREA, p->transpose_buffers_at),
                                     .slot_bytes = p->slot_bytes},
                         .kind = j->kinds[OPERAND_A],
                         .progress = {&c->options, .total = work},
                         .panel_buffers = {in_area(j, DEVICE_AREA, p->panel_buffer_at[0]),
                                           in_area(j, DEVICE_AREA, p->panel_buffer_at[1])},
                         .panel_cols = p->panel_cols,
                         .host_pivots = host_pivots(j)};
}

static void move_right_sides(const job *j, staging *r, matrix to, matrix from, bool downloads)
{
    if (j->kinds[OPERAND_B] == PAGEABLE && pays_to_pipeline(to))
        staged_transfer(r, to, from, downloads);
    else if (j->plan.staged[OPERAND_B])
        move(j, OPERAND_B, to, from);
}

/* Returns the factors: on the device if they are all there. */
static matrix factor_on_gpu(const job *j, out_of_core *s, matrix A, pivots p)
{
    const cpu_team team = team_of(j);
    const getrf_setup setup = {j->handle->gpu, j->plan.mode, j->call->options.block_size,
                               .team = j->plan.mode == DLU_HYBRID ? &team : NULL};
    if (!j->plan.streams) {
        getrf_on_gpu(&setup, A, p);
        return A;
    }
    const matrix slab = staged_copy(j->plan.slab, in_area(j, DEVICE_AREA, j->plan.copy_at[OPERAND_A]));
    const matrix B = j->call->operands[OPERAND_B];
    if (slab.cols < A.cols && j->plan.staged[OPERAND_B] && j->plan.rhs_cols == B.cols) {
        s->resident_B = working(j, OPERAND_B, B);
        move_right_sides(j, &s->staging, s->resident_B, B, false);
    }
    getrf_out_of_core(s, &setup, A, slab, p);
    return slab.cols == A.cols ? slab : A;
}

/* As gpu_find_info, for factors on the host. */
static void find_info_on_host(const job *j, matrix LU, pivots p, int32_t *info, int32_t *copy)
{
    gpu_copy(j->handle->gpu, MAIN_STREAM, words(host_pivots(j), p.count), words(p.data, p.count));
    if (!finish(j)) return;
    p.data = host_pivots(j);
    *info = cpu_find_info(LU, p);
    if (copy) gpu_copy(j->handle->gpu, MAIN_STREAM, words(copy, 1), words(info, 1));
}

static void solve_on_gpu(const job *j, out_of_core *s, matrix LU, pivots p)
{
    const matrix B = j->call->operands[OPERAND_B];
    for (int64_t first = 0; first < B.cols; first += j->plan.rhs_cols) {
        const matrix part = block(B, 0, first, B.rows, imin(j->plan.rhs_cols, B.cols - first));
        const matrix X = working(j, OPERAND_B, part);
        if (is_empty(s->resident_B)) move_right_sides(j, &s->staging, X, part, false);
        if (j->plan.panel_cols > 0)
            getrs_out_of_core(s, j->call->trans, LU, p, X);
        else
            getrs(on_stream(j->handle->gpu, MAIN_STREAM), j->call->trans, LU, p, X);
        move_right_sides(j, &s->staging, part, X, true);
    }
}

/* Inspects the factors too. */
static void solve_as_batch(const job *j, matrix LU, pivots p, batch_info out)
{
    const matrix X = stage_in(j, OPERAND_B);
    gpu_getrs_batched(j->handle->gpu, MAIN_STREAM, j->call->trans, (batch){LU, .count = 1},
                      (batch_pivots){.of_first = p}, (batch){X, .count = 1}, out);
    if (j->plan.staged[OPERAND_B]) move(j, OPERAND_B, j->call->operands[OPERAND_B], X);
}

/* B must be kept if info is not 0. The GPU sees to that by itself in a solve that is only substitution. */
static bool must_know_info(const job *j)
{
    const matrix B = j->call->operands[OPERAND_B];
    return j->plan.panel_cols > 0 || (j->blocks && (j->plan.rhs_cols < B.cols || B.rows > trsm_rows(B)));
}

static int32_t compute_on_gpu(const job *j)
{
    const call *c = j->call;
    int32_t *info = (int32_t *)in_area(j, PINNED_AREA, j->plan.info_at);
    int32_t *callers_info = (int32_t *)c->operands[OPERAND_INFO].data;
    int32_t *reachable_info = j->kinds[OPERAND_INFO] != PAGEABLE ? callers_info : NULL;
    out_of_core s = out_of_core_of(j);

    lend_scratch(j);
    if (j->plan.streams) finish(j); /* earlier work may still use A or the workspace */
    const matrix A = stage_in(j, OPERAND_A);
    const pivots p = stage_in_pivots(j);
    const matrix LU = c->factors ? factor_on_gpu(j, &s, A, p) : A;
    if (is_tiny_solve(c->operands[OPERAND_B]) && j->plan.panel_cols == 0 &&
        j->plan.rhs_cols == c->operands[OPERAND_B].cols) {
        solve_as_batch(j, LU, p, (batch_info){info, .copy = reachable_info});
    } else {
        if (j->plan.panel_cols > 0)
            find_info_on_host(j, LU, foreign(j, p), info, reachable_info);
        else
            gpu_find_info(j->handle->gpu, MAIN_STREAM, LU, foreign(j, p), info, reachable_info);
        if (c->solves && (!must_know_info(j) || (finish(j) && *info == 0))) solve_on_gpu(j, &s, LU, p);
    }
    stage_out_factors(j);

    if (!j->blocks || !finish(j)) return 0;
    if (callers_info && !reachable_info) *callers_info = *info;
    return *info;
}

int32_t compute(const job *j) { return j->plan.mode == DLU_CPU ? compute_on_cpu(j) : compute_on_gpu(j); }
