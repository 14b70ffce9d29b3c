/* A batch on the GPU, a group of members at a time. A group's copies and kernels all go on one stream. While
 * they run, the host unpacks the other stream's last group, and packs its next. */
#include "batched.h"

#include "cpu/operations.h"
#include "lu/getrf_batched.h"
#include "tuning/batched.h"
#include "tuning/host.h"

enum { SEARCHED_INFOS = 1 << 16 }; /* at a time, for the member that raised an alarm */

typedef struct group {
    batch_call *call;
    const context *c;
    const group_buffers *buffers;
    gpu_stream stream;
    int64_t first, count;
} group;

static bool is_pageable(const batch_call *k, operand o)
{
    return is_used(k, o) && k->each.kinds[o] == PAGEABLE;
}
static bool is_input(const batch_call *k, operand o)
{
    return o == OPERAND_IPIV ? !k->each.factors : o != OPERAND_INFO;
}
static bool is_output(const batch_call *k, operand o)
{
    return o == OPERAND_B || o == OPERAND_INFO || k->each.factors;
}
static bool is_copied(const batch_call *k, operand o)
{
    return is_used(k, o) ? is_on_host(k->each.kinds[o]) || k->is_misaligned[o] : o == OPERAND_INFO;
}

static batch given(const group *g, operand o)
{
    return some_members(g->call->operands[o], g->first, g->count);
}

/* Where the GPU finds an operand. */
static batch reachable(const group *g, operand o)
{
    batch A = given(g, o);
    if (is_pageable(g->call, o)) return packed_batch(A, g->buffers->slots[o]);
    if (g->call->list_on_host[o]) A.list = g->buffers->lists[o];
    return A;
}

/* Where the work on it is done. */
static batch working(const group *g, operand o)
{
    return g->buffers->copies[o] ? packed_batch(given(g, o), g->buffers->copies[o]) : reachable(g, o);
}

static void copy_share(const void *to_and_from, int thread, int threads)
{
    const batch *both = to_and_from;
    const int64_t from = both->count * thread / threads, count = both->count * (thread + 1) / threads - from;
    const batch to = some_members(both[0], from, count), source = some_members(both[1], from, count);
    if (is_packed(to) && is_packed(source))
        cpu_copy(as_column(to), as_column(source));
    else
        for (int64_t i = 0; i < count; i++) cpu_copy(member_of(to, i), member_of(source, i));
}

static void copy_on_host(const group *g, batch to, batch from)
{
    thread_pool *pool = g->c->memory.threads ? g->c->handle->pool : NULL;
    run_on_threads(pool, (int)packing_threads(to, pool_size(pool)), copy_share, (batch[]){to, from});
}

static void copy_on_stream(gpu_stream s, batch to, batch from)
{
    if (is_empty(to.shape)) return;
    if (is_packed(to) && is_packed(from))
        gpu_copy(s.gpu, s.id, as_column(to), as_column(from));
    else
        gpu_copy_batched(s, to, from);
}

static void stage_in(const group *g, operand o)
{
    if (is_pageable(g->call, o))
        copy_on_host(g, reachable(g, o), given(g, o));
    else if (g->call->list_on_host[o] && !g->c->blocks) /* the caller may change it once the call returns */
        gpu_send_list(g->stream, g->buffers->lists[o], given(g, o).list, g->count);
    else if (g->call->list_on_host[o])
        gpu_copy(g->stream.gpu, g->stream.id, list_as_words(g->buffers->lists[o], g->count),
                 list_as_words(given(g, o).list, g->count));
    if (g->buffers->copies[o]) copy_on_stream(g->stream, working(g, o), reachable(g, o));
}

static void start_group(const group *g)
{
    const batch_call *k = g->call;
    const batch A = working(g, OPERAND_A);
    const batch_pivots p = pivots_in(k, g->c, working(g, OPERAND_IPIV));
    const batch_info out = {(int32_t *)working(g, OPERAND_INFO).shape.data, .alarm = g->buffers->alarm};

    if (out.alarm) out.alarm[0] = out.alarm[1] = 0;
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (is_input(k, o)) stage_in(g, o);
    if (k->each.factors || is_empty(A.shape))
        getrf_batched((batch_executor){g->stream, g->buffers->gemm_lists}, A, p, out);
    else
        gpu_getrs_batched(g->stream, k->each.trans, A, p, working(g, OPERAND_B), out);
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (is_output(k, o) && g->buffers->copies[o])
            copy_on_stream(g->stream, reachable(g, o), working(g, o));
}

/* Notes the group's first member whose info has this sign. */
static void search_infos(const group *g, bool negative)
{
    int32_t *all = (int32_t *)working(g, OPERAND_INFO).shape.data, *infos = g->buffers->searched_infos;
    for (int64_t from = 0; from < g->count; from += SEARCHED_INFOS) {
        const int64_t count = imin(g->count - from, SEARCHED_INFOS);
        gpu_copy(g->stream.gpu, g->stream.id, words(infos, count), words(all + from, count));
        gpu_finish(g->stream.gpu, g->stream.id);
        for (int64_t i = 0; i < count; i++)
            if (negative ? infos[i] < 0 : infos[i] > 0) {
                note_info(g->call, g->first + from + i, infos[i]);
                return;
            }
    }
}

static void finish_group(const group *g)
{
    const int32_t *alarm = g->buffers->alarm;
    gpu_finish(g->stream.gpu, g->stream.id);
    if (!is_sound(g->c)) return;
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (is_output(g->call, o) && is_pageable(g->call, o)) copy_on_host(g, given(g, o), reachable(g, o));
    if (alarm[0] || alarm[1]) search_infos(g, alarm[1]);
}

static void run(batch_call *k, context *c)
{
    /* Queued work may still use the pageable operands and pinned buffers that the host will touch. */
    bool must_wait = c->blocks && gpu_has_earlier_work(c->gpu);
    for (operand o = 0; o < OPERAND_COUNT; o++) must_wait |= is_pageable(k, o);
    if (must_wait && !wait_for_gpu(c)) return;

    group groups[COMPUTE_STREAMS];
    for (stream_id id = 0; id < COMPUTE_STREAMS; id++)
        groups[id] =
            (group){k, c, &k->buffers[id], .stream = {c->gpu, id, .scratch = &k->buffers[id].scratch}};

    if (k->streams > 1) gpu_wait(c->gpu, PANEL_STREAM, MAIN_STREAM); /* for the caller's earlier work */
    for (int64_t i = 0; i < ceil_div(count_of(k), k->group_size) + k->streams; i++) {
        group *g = &groups[i % k->streams];
        if (c->blocks && g->count > 0) finish_group(g);
        g->first = i * k->group_size;
        g->count = is_sound(c) ? imin(k->group_size, count_of(k) - g->first) : 0;
        if (g->count > 0) start_group(g);
    }
    if (k->streams > 1) gpu_wait(c->gpu, MAIN_STREAM, PANEL_STREAM); /* for the caller's later work */
}

static void take_buffers(group_buffers *b, const batch_call *k, context *c)
{
    const int64_t list_bytes = k->group_size * (int64_t)sizeof(void *), word = sizeof(int32_t);
    const batch A = k->operands[OPERAND_A];
    const bool multiplies = k->each.factors && needs_products(A);
    arena *a = &c->memory.for_step;
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        const int64_t bytes = k->group_size * (o == OPERAND_INFO ? word : packed_bytes(k->operands[o].shape));
        b->copies[o] = take(a, DEVICE_AREA, is_copied(k, o) ? bytes : 0);
        b->lists[o] =
            (char **)take(a, DEVICE_AREA, k->list_on_host[o] && !is_pageable(k, o) ? list_bytes : 0);
        b->slots[o] = take(a, PINNED_AREA, is_pageable(k, o) ? bytes : 0);
        if (is_pageable(k, o) && bytes >= MIB) c->memory.threads = pool_threads(c->options.threads);
    }
    b->scratch.blas = take(a, DEVICE_AREA, multiplies ? BLAS_SCRATCH_BYTES : 0);
    b->gemm_lists = (char **)take(a, DEVICE_AREA, multiplies && A.list ? 3 * list_bytes : 0);
    b->alarm = take(a, PINNED_AREA, c->blocks ? 2 * word : 0);
    b->searched_infos = take(a, PINNED_AREA, c->blocks ? imin(k->group_size, SEARCHED_INFOS) * word : 0);
}

/* Returns the device memory that they take. */
static size_t lay_out_groups(batch_call *k, context *c, int64_t size, int64_t streams)
{
    clear_layout(c, true);
    k->group_size = size, k->streams = streams;
    for (int id = 0; id < streams; id++) take_buffers(&k->buffers[id], k, c);
    return device_bytes(&c->memory.for_step);
}

bool lay_out_on_gpu(batch_call *k, context *c, size_t budget)
{
    enum { SAMPLE = 256 }; /* members, whose arrays need no padding */
    const size_t growth = lay_out_groups(k, c, 2 * SAMPLE, 1) - lay_out_groups(k, c, SAMPLE, 1);
    const bool copies_matrices = is_copied(k, OPERAND_A) || is_copied(k, OPERAND_B);
    const int64_t size = group_size(count_of(k), (int64_t)growth / SAMPLE, copies_matrices);

    size_t bytes = lay_out_groups(k, c, size, copies_matrices && size < count_of(k) ? COMPUTE_STREAMS : 1);
    while (bytes > budget && k->group_size * k->streams > 1)
        bytes = k->group_size > 1 ? lay_out_groups(k, c, k->group_size / 2, k->streams)
                                  : lay_out_groups(k, c, 1, 1);
    k->run = run;
    return bytes <= budget || gpu_is_capturing(c->gpu); /* a graph is refused rather than made of a loop */
}
