/* A batch on the GPU, a group of members at a time. A group's copies and kernels all go on one stream. While
 * they run, the host unpacks the other stream's last group, and packs its next. */
#include "batched_plan.h"

#include "cpu/operations.h"
#include "lu/getrf_batched.h"
#include "tuning/batched.h"
#include "tuning/host.h"

typedef struct group {
    batch_job *job;
    const batch_plan *plan;
    stream_id stream_id;
    int64_t first, count;
} group;

static char *in_share(group g, area a, size_t offset)
{
    char *start = g.job->handle->workspace.start[a];
    return g.plan->bytes[a] ? start + g.stream_id * (g.plan->bytes[a] / (size_t)g.plan->streams) + offset
                            : NULL;
}

static batch given(group g, operand o) { return some_members(g.job->operands[o], g.first, g.count); }
static batch slot(group g, operand o)
{
    return packed_batch(given(g, o), in_share(g, PINNED_AREA, g.plan->slot_at[o]));
}
static bool is_pageable(group g, operand o) { return is_used(g.job, o) && g.job->kinds[o] == PAGEABLE; }
static bool is_input(group g, operand o)
{
    return o == OPERAND_IPIV ? !g.job->each.factors : o != OPERAND_INFO;
}
static bool is_output(group g, operand o)
{
    return o == OPERAND_B || o == OPERAND_INFO || g.job->each.factors;
}

/* Where the GPU finds an operand. */
static batch reachable(group g, operand o)
{
    if (is_pageable(g, o)) return slot(g, o);
    batch A = given(g, o);
    if (g.job->list_on_host[o]) A.list = (char **)in_share(g, DEVICE_AREA, g.plan->list_at[o]);
    return A;
}

/* Where the work on it is done. */
static batch working(group g, operand o)
{
    return g.plan->staged[o] ? packed_batch(given(g, o), in_share(g, DEVICE_AREA, g.plan->copy_at[o]))
                             : reachable(g, o);
}

static batch_info outcome_of(group g)
{
    return (batch_info){(int32_t *)working(g, OPERAND_INFO).shape.data,
                        .alarm =
                            g.job->blocks ? (int32_t *)in_share(g, PINNED_AREA, g.plan->alarm_at) : NULL};
}

static void copy_share(const void *context, int thread, int threads)
{
    const batch *both = context;
    const int64_t from = both->count * thread / threads, count = both->count * (thread + 1) / threads - from;
    const batch to = some_members(both[0], from, count), source = some_members(both[1], from, count);
    if (is_packed(to) && is_packed(source))
        cpu_copy(as_column(to), as_column(source));
    else
        for (int64_t k = 0; k < count; k++) cpu_copy(member_of(to, k), member_of(source, k));
}

static void copy_on_host(group g, batch to, batch from)
{
    const batch both[] = {to, from};
    thread_pool *c = g.plan->packs ? g.job->handle->pool : NULL;
    run_on_threads(c, (int)packing_threads(to, pool_size(c)), copy_share, both);
}

static void copy_on_stream(group g, batch to, batch from)
{
    if (is_empty(to.shape)) return;
    if (is_packed(to) && is_packed(from))
        gpu_copy(g.job->handle->gpu, g.stream_id, as_column(to), as_column(from));
    else
        gpu_copy_batched(g.job->handle->gpu, g.stream_id, to, from);
}

static void stage_in(group g, operand o)
{
    if (is_pageable(g, o))
        copy_on_host(g, slot(g, o), given(g, o));
    else if (g.job->list_on_host[o])
        gpu_copy(g.job->handle->gpu, g.stream_id, list_as_words(reachable(g, o).list, g.count),
                 list_as_words(given(g, o).list, g.count));
    if (g.plan->staged[o]) copy_on_stream(g, working(g, o), reachable(g, o));
}

static void start_group(group g)
{
    const batch_job *j = g.job;
    const batch A = working(g, OPERAND_A);
    const batch_pivots p = pivots_in(j, working(g, OPERAND_IPIV));
    const batch_info out = outcome_of(g);
    const batch_executor w = {j->handle->gpu, g.stream_id,
                              (char **)in_share(g, DEVICE_AREA, g.plan->product_lists_at)};

    if (out.alarm) out.alarm[0] = out.alarm[1] = 0;
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (is_input(g, o)) stage_in(g, o);
    if (j->each.factors || is_empty(A.shape))
        getrf_batched(w, A, p, out);
    else
        gpu_getrs_batched(w.gpu, w.stream_id, j->each.trans, A, p, working(g, OPERAND_B), out);
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (is_output(g, o) && g.plan->staged[o]) copy_on_stream(g, reachable(g, o), working(g, o));
}

/* Finds the group's first member whose info has this sign. */
static void find_culprit(group g, bool negative)
{
    dlu_handle *h = g.job->handle;
    int32_t *infos = (int32_t *)in_share(g, PINNED_AREA, g.plan->searched_at);
    for (int64_t from = 0; from < g.count; from += SEARCHED_INFOS) {
        const int64_t count = imin(g.count - from, SEARCHED_INFOS);
        gpu_copy(h->gpu, g.stream_id, words(infos, count), words(outcome_of(g).info + from, count));
        gpu_finish(h->gpu, g.stream_id);
        for (int64_t k = 0; k < count; k++)
            if (negative ? infos[k] < 0 : infos[k] > 0) {
                note_info(g.job, g.first + from + k, infos[k]);
                return;
            }
    }
}

static void finish_group(group g)
{
    gpu_finish(g.job->handle->gpu, g.stream_id);
    if (has_failed(&g.job->handle->failure)) return;
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (is_output(g, o) && is_pageable(g, o)) copy_on_host(g, given(g, o), slot(g, o));
    const int32_t *alarm = outcome_of(g).alarm;
    if (alarm && (alarm[0] || alarm[1])) find_culprit(g, alarm[1]);
}

static void run_groups(batch_job *j, const batch_plan *plan)
{
    gpu *device = j->handle->gpu;
    const int64_t groups = ceil_div(count_of(j), plan->group);
    group on_stream[COMPUTE_STREAMS];
    gpu_scratch scratch = {0};
    for (stream_id id = 0; id < COMPUTE_STREAMS; id++) {
        on_stream[id] = (group){j, plan, id, 0, 0};
        if (id < plan->streams) scratch.blas[id] = in_share(on_stream[id], DEVICE_AREA, plan->blas_at);
    }
    gpu_use_scratch(device, scratch);

    if (plan->streams > 1) gpu_wait(device, PANEL_STREAM, MAIN_STREAM); /* for the caller's earlier work */
    for (int64_t i = 0; i < groups + plan->streams; i++) {
        group *g = &on_stream[i % plan->streams];
        if (j->blocks && g->count > 0) finish_group(*g);
        g->first = i * plan->group;
        g->count = has_failed(&j->handle->failure) ? 0 : imin(plan->group, count_of(j) - g->first);
        if (g->count > 0) start_group(*g);
    }
    if (plan->streams > 1) gpu_wait(device, MAIN_STREAM, PANEL_STREAM); /* for the caller's later work */
}

/* False with no failure if not even one member fits. */
static bool prepare_batch(const batch_job *j, batch_plan *plan)
{
    dlu_handle *h = j->handle;
    size_t budget = j->each.options.max_device_bytes ? j->each.options.max_device_bytes : SIZE_MAX;
    *plan = plan_batch(j, budget);
    if (!holds_on_device(&h->workspace, plan->bytes)) {
        /* A graph gets no new workspace. The call before it may have had to make do with less. */
        const bool capturing = gpu_is_capturing(h->gpu);
        const size_t room = capturing ? h->workspace.bytes[DEVICE_AREA] : device_room(h);
        if (room < budget) *plan = plan_batch(j, room);
        if (room < budget && !capturing) budget = room;
    }
    return device_bytes(plan->bytes) <= budget &&
           reserve_workspace(&h->workspace, h->gpu, plan->bytes, &h->failure) &&
           (!plan->packs || start_threads(&h->pool, pool_threads(j->each.options.threads), &h->failure));
}

/* Queued work may still use what the host is about to touch: pageable operands, and the pinned workspace. */
static bool must_wait_first(const batch_job *j)
{
    bool must = j->blocks && gpu_has_earlier_work(j->handle->gpu);
    for (operand o = 0; o < OPERAND_COUNT; o++) must |= is_used(j, o) && j->kinds[o] == PAGEABLE;
    return must;
}

bool run_batch_on_gpu(batch_job *j)
{
    if (!begin_gpu(j->handle, j->each.options.stream, j->blocks)) return false;
    batch_plan plan;
    const bool is_ready = wait_if_begun(j->handle, must_wait_first(j)) && prepare_batch(j, &plan);
    if (is_ready) run_groups(j, &plan);
    gpu_end(j->handle->gpu);
    return is_ready;
}
