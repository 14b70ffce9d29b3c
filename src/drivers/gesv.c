/* Brings the operands to where they are needed, factors, finds info and solves. */
#include "gesv.h"

#include "cpu/blas.h"
#include "lu/getrf_cpu.h"
#include "lu/getrs.h"
#include "out_of_core.h"
#include "tuning/host.h"

typedef struct gesv {
    const context *c;
    const lu_call *call;
    const gesv_plan *plan;
} gesv;

static bool is_copied(gesv g, operand o) { return !is_empty(g.plan->copies[o]); }

static void move(gesv g, operand o, matrix to, matrix from)
{
    if (to.layout != from.layout)
        gpu_change_layout(g.c->gpu, MAIN_STREAM, to, from);
    else if (g.c->mode != DLU_CPU || g.call->kinds[o] == DEVICE)
        gpu_copy(g.c->gpu, MAIN_STREAM, to, from);
    else
        cpu_copy(to, from);
}

/* Returns where the work on an operand is done. */
static matrix stage_in(gesv g, operand o)
{
    if (!is_copied(g, o)) return g.call->operands[o];
    if (o != OPERAND_IPIV || !g.call->factors) move(g, o, g.plan->copies[o], g.call->operands[o]);
    return g.plan->copies[o];
}

static void stage_out(gesv g, operand o)
{
    if (is_copied(g, o) && (o == OPERAND_B || g.call->factors))
        move(g, o, g.call->operands[o], g.plan->copies[o]);
}

static pivots stage_in_pivots(gesv g)
{
    const matrix ipiv = stage_in(g, OPERAND_IPIV);
    return (pivots){(int32_t *)ipiv.data, ipiv.rows, 0, g.call->factors && g.c->options.no_pivoting};
}

/* Only pivots that the caller brings need a check. */
static pivots unchecked(gesv g, pivots p) { return g.call->factors ? (pivots){0} : p; }

static cpu_team team_of(gesv g)
{
    cpu_team team = g.plan->team;
    team.pool = g.plan->threads ? g.c->handle->pool : NULL;
    team.failure = g.c->failure;
    return team;
}

static int32_t compute_on_cpu(gesv g)
{
    if (!wait_for_gpu(g.c)) return 0; /* the caller's stream may still be writing host operands */
    const matrix A = stage_in(g, OPERAND_A), B = stage_in(g, OPERAND_B);
    const pivots p = stage_in_pivots(g);
    const cpu_team team = team_of(g);
    if (!wait_for_gpu(g.c)) return 0;

    if (g.plan->block_threads > 0)
        getrf_by_blocks(&team, (int)imin(g.plan->block_threads, pool_size(team.pool)), A, p,
                        g.plan->transposes_blocks);
    else if (g.call->factors)
        getrf_recursive((executor){.team = &team}, A, p);
    int32_t info = cpu_find_info(A, unchecked(g, p));
    if (g.call->solves && info == 0) {
        getrs((executor){.threads = {team.pool, g.c->options.threads}}, g.call->trans, A, p, B);
        stage_out(g, OPERAND_B);
    }
    stage_out(g, OPERAND_A), stage_out(g, OPERAND_IPIV);
    move(g, OPERAND_INFO, g.call->operands[OPERAND_INFO], words(&info, 1));
    wait_for_gpu(g.c);
    return info;
}

static out_of_core out_of_core_of(gesv g)
{
    const gesv_plan *p = g.plan;
    const matrix A = g.call->operands[OPERAND_A];
    const double work = (g.call->factors ? elimination_work(A, A.cols) : 0) +
                        (double)A.rows * (double)A.cols * (double)g.call->operands[OPERAND_B].cols;
    return (out_of_core){{g.c, p->slots, p->transpose_buffers, .slot_bytes = p->slot_bytes},
                         on_stream(g.c->gpu, MAIN_STREAM, p->scratch),
                         g.call->kinds[OPERAND_A],
                         {&g.c->options, .total = work},
                         {p->panel_buffers[0], p->panel_buffers[1]},
                         p->panel_cols,
                         .host_pivots = p->team.pinned_pivots};
}

static void move_right_sides(gesv g, staging *s, matrix to, matrix from, bool downloads)
{
    if (g.call->kinds[OPERAND_B] == PAGEABLE && pays_to_pipeline(to))
        staged_transfer(s, to, from, downloads);
    else if (is_copied(g, OPERAND_B))
        move(g, OPERAND_B, to, from);
}

/* Returns the factors: on the device if they are all there. */
static matrix factor_on_gpu(gesv g, out_of_core *s, matrix A, pivots p)
{
    const gesv_plan *plan = g.plan;
    const cpu_team team = team_of(g);
    const getrf_setup setup = {g.c->gpu, plan->scratch, g.c->mode, g.c->options.block_size,
                               .team = g.c->mode == DLU_HYBRID ? &team : NULL};
    if (!plan->is_pipelined) {
        getrf_on_gpu(&setup, A, p);
        return A;
    }
    const matrix B = g.call->operands[OPERAND_B];
    if (plan->solver == OUT_OF_CORE && is_copied(g, OPERAND_B) && plan->rhs_cols == B.cols) {
        s->resident_B = plan->copies[OPERAND_B];
        move_right_sides(g, &s->staging, s->resident_B, B, false);
    }
    getrf_out_of_core(s, &setup, A, plan->slab, p);
    return plan->solver == OUT_OF_CORE ? A : plan->slab;
}

/* Returns whether to solve. B must be kept if info is not 0, which the GPU sees to by itself in a solve with
 * no products. */
static bool find_info(gesv g, gpu_stream stream, matrix LU, pivots p, batch_info out)
{
    const matrix B = g.call->operands[OPERAND_B];
    if (g.plan->solver == BY_TRSM) {
        gpu_find_info(stream, LU, p, out.info, out.copy);
        if (!g.c->blocks || (g.plan->rhs_cols == B.cols && B.rows <= trsm_rows(B))) return true;
    } else if (g.plan->solver == OUT_OF_CORE) {
        const pivots on_host = {g.plan->team.pinned_pivots, .count = p.count};
        gpu_copy(stream.gpu, MAIN_STREAM, words(on_host.data, p.count), words(p.data, p.count));
        if (!wait_for_gpu(g.c)) return false;
        *out.info = cpu_find_info(LU, on_host);
        if (out.copy) gpu_copy(stream.gpu, MAIN_STREAM, words(out.copy, 1), words(out.info, 1));
    }
    return g.plan->solver == BY_ONE_KERNEL || (g.call->solves && wait_for_gpu(g.c) && *out.info == 0);
}

static void solve_on_gpu(gesv g, out_of_core *s, matrix LU, pivots p, batch_info out)
{
    const gesv_plan *plan = g.plan;
    const matrix B = g.call->operands[OPERAND_B];
    executor e = s->main;
    e.stream.device_info = plan->device_info;
    if (!find_info(g, e.stream, LU, unchecked(g, p), out)) return;

    for (int64_t first = 0; first < B.cols; first += plan->rhs_cols) {
        const matrix part = block(B, 0, first, B.rows, imin(plan->rhs_cols, B.cols - first));
        const matrix X = is_copied(g, OPERAND_B) ? staged_copy(part, plan->copies[OPERAND_B].data) : part;
        if (is_empty(s->resident_B)) move_right_sides(g, &s->staging, X, part, false);
        switch (plan->solver) {
        case BY_TRSM: getrs(e, g.call->trans, LU, p, X); break;
        case OUT_OF_CORE: getrs_out_of_core(s, g.call->trans, LU, p, X); break;
        case BY_ONE_KERNEL:
            gpu_getrs_batched(e.stream, g.call->trans, (batch){LU, .count = 1}, (batch_pivots){.of_first = p},
                              (batch){X, .count = 1}, out);
        }
        move_right_sides(g, &s->staging, part, X, true);
    }
}

static int32_t compute_on_gpu(gesv g)
{
    int32_t *callers_info = (int32_t *)g.call->operands[OPERAND_INFO].data;
    const batch_info out = {g.plan->pinned_info,
                            .copy = g.call->kinds[OPERAND_INFO] != PAGEABLE ? callers_info : NULL};
    out_of_core s = out_of_core_of(g);

    if (g.plan->is_pipelined) wait_for_gpu(g.c); /* earlier work may still use A or the workspace */
    const matrix A = stage_in(g, OPERAND_A);
    const pivots p = stage_in_pivots(g);
    solve_on_gpu(g, &s, g.call->factors ? factor_on_gpu(g, &s, A, p) : A, p, out);
    stage_out(g, OPERAND_A), stage_out(g, OPERAND_IPIV);

    if (!g.c->blocks || !wait_for_gpu(g.c)) return 0;
    if (callers_info && !out.copy) *callers_info = *out.info;
    return *out.info;
}

int32_t compute_gesv(const context *c, const lu_call *call, const gesv_plan *plan)
{
    return (c->mode == DLU_CPU ? compute_on_cpu : compute_on_gpu)((gesv){c, call, plan});
}

typedef struct planned_call {
    const lu_call *call;
    gesv_plan *plan;
} planned_call;

static void lay_out(void *planned, context *c, size_t budget)
{
    const planned_call *k = planned;
    if (c->mode == DLU_CPU) check_cpu_blas(c->failure);
    plan_gesv(k->plan, c, k->call, budget);
    c->memory.for_step = k->plan->memory;
    c->memory.threads = k->plan->threads;
    c->memory.host_waits = k->plan->is_pipelined || (c->mode == DLU_HYBRID && k->call->factors);
}

static void run(void *planned, context *c)
{
    const planned_call *k = planned;
    const int32_t info = compute_gesv(c, k->call, k->plan);
    if (c->blocks) report_info(c->failure, info, k->call->operands[OPERAND_A].rows);
}

static routine routine_of(planned_call *k)
{
    const matrix *operands = k->call->operands;
    const memory_kind kind = k->call->kinds[OPERAND_A];
    return (routine){k, prefers_gpu(k->call->factors, operands[OPERAND_A], kind, operands[OPERAND_B]),
                     is_on_host(kind), .lay_out = lay_out, run};
}

bool place_gesv(context *c, const lu_call *call, gesv_plan *plan)
{
    planned_call k = {call, plan};
    const routine r = routine_of(&k);
    return place(c, &r);
}

void run_gesv(context *c, lu_call *call)
{
    for (operand o = 0; o < OPERAND_COUNT; o++)
        call->kinds[o] = locate(c, operand_name(call, o), call->operands[o]);
    gesv_plan plan;
    planned_call k = {call, &plan};
    const routine r = routine_of(&k);
    run_routine(c, &r);
}
