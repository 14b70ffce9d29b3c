#include "queues.h"

#include "cpu/operations.h"
#include "support/report.h"

#include <stdlib.h>

struct graph {
    operation *operations;
    size_t count;
};

struct CUstream_st {
    bool is_open;
    vector_clock clock;
    graph recent;   /* its operations since it was last idle */
    size_t earlier; /* how many came before those */
};

static _Thread_local queue queues[MAX_QUEUES];
static _Thread_local vector_clock host;
static _Thread_local graph *recording;

static queue *or_default(queue *q) { return q ? q : queues; }
static size_t index_of(queue *q) { return (size_t)(or_default(q) - queues); }
static size_t length_of(const queue *q) { return q->earlier + q->recent.count; }
static const operation *operation_at(const queue *q, size_t i)
{
    return &q->recent.operations[i - q->earlier];
}

static void append(graph *g, operation op)
{
    const bool is_full = (g->count & (g->count + 1)) == 0;
    if (is_full) g->operations = needed(realloc(g->operations, (2 * g->count + 1) * sizeof op));
    g->operations[g->count++] = op;
}

queue *open_queue(void)
{
    queue *q = queues + 1;
    while (q < queues + MAX_QUEUES && q->is_open) q++;
    (void)needed(q < queues + MAX_QUEUES ? q : NULL);
    q->is_open = true;
    return q;
}

void close_queue(queue *q)
{
    run_until(q->clock);
    q->is_open = false;
}

vector_clock clock_of(queue *q) { return or_default(q)->clock; }

void order_after(queue *q, vector_clock time)
{
    size_t *own = or_default(q)->clock.of;
    for (size_t i = 0; i < MAX_QUEUES; i++) own[i] = time.of[i] > own[i] ? time.of[i] : own[i];
}

bool has_joined(queue *q, queue *other)
{
    order_after(q, host);
    return clock_of(q).of[index_of(other)] == length_of(or_default(other));
}

bool has_run(vector_clock time)
{
    bool all = true;
    for (size_t i = 0; i < MAX_QUEUES; i++) all &= time.of[i] <= host.of[i];
    return all;
}

bool is_idle(queue *q) { return has_run(clock_of(q)); }

static bool clash(use a, use b) { return (a.writes || b.writes) && overlap(a.view, b.view); }

/* A queued operation that clashes with `u` and is not sure to be over by `time`, or NULL. */
static const operation *find_rival(use u, vector_clock time)
{
    for (size_t q = 0; q < MAX_QUEUES; q++)
        for (size_t i = time.of[q]; i < length_of(&queues[q]); i++)
            for (int k = 0; k < MAX_USES; k++)
                if (clash(u, operation_at(&queues[q], i)->uses[k])) return operation_at(&queues[q], i);
    return NULL;
}

static bool is_reachable(const char *name, use u)
{
    const allocation *a = allocation_at(u.view.data);
    const memory_kind kind = kind_at(u.view.data);
    const bool in_reach = kind == DEVICE || kind == MANAGED || (kind == PINNED && u.reach != ON_DEVICE) ||
                          (kind == PAGEABLE && u.reach == ANYWHERE && !recording);
    const bool aligned =
        u.reach == ANYWHERE || (uintptr_t)u.view.data % (uintptr_t)element_bytes(u.view.type) == 0;
    return HOLDS(u.view.rows > 0 && u.view.cols > 0 && u.view.ld >= as_stored(u.view).rows,
                 "%s gets a malformed view", name) &&
           HOLDS(in_reach, "%s gets memory that the GPU cannot reach", name) &&
           HOLDS(!a || is_within(a, u.view) || (a->is_registered && u.reach == ANYWHERE),
                 "%s runs past the end of an allocation", name) &&
           HOLDS(aligned, "%s gets a misaligned matrix", name);
}

void submit(queue *q, operation op)
{
    q = or_default(q);
    order_after(q, host);
    op.after = q->clock;
    for (int k = 0; k < MAX_USES; k++) {
        if (is_empty(op.uses[k].view)) continue;
        if (!is_reachable(op.name, op.uses[k])) return;
        for (int other = 0; other < k; other++)
            EXPECT(!clash(op.uses[k], op.uses[other]), "%s writes over one of its own arguments", op.name);
        const operation *rival = find_rival(op.uses[k], op.after);
        EXPECT(!rival, "%s races with %s", op.name, rival->name);
    }
    if (recording) {
        append(recording, op);
        op.perform = NULL;
    }
    append(&q->recent, op);
    q->clock.of[index_of(q)]++;
}

static void perform_copy(const operation *op, const matrix *operands)
{
    (void)op;
    cpu_copy(operands[0], operands[1]);
}

void submit_copy(queue *q, matrix to, matrix from)
{
    submit(q, (operation){"copy", perform_copy, .uses = {{to, true, ANYWHERE}, {from, false, ANYWHERE}}});
}

static bool needs_packing(matrix A) { return !is_empty(A) && A.ld > INT32_MAX; }

static void perform(const operation *op)
{
    matrix contents[OPERANDS], operands[OPERANDS];
    for (int k = 0; k < OPERANDS; k++) {
        const matrix A = operands[k] = contents[k] = contents_of(op->uses[k].view);
        if (!needs_packing(A)) continue;
        operands[k] = packed_like(A, needed(malloc((size_t)(A.rows * A.cols * element_bytes(A.type)))), 1);
        cpu_copy(operands[k], A);
    }
    op->perform(op, operands);
    for (int k = 0; k < OPERANDS; k++) {
        if (operands[k].data == contents[k].data) continue;
        if (op->uses[k].writes) cpu_copy(contents[k], operands[k]);
        free(operands[k].data);
    }
}

void run_until(vector_clock time)
{
    for (size_t i = 0; i < MAX_QUEUES; i++) {
        queue *q = &queues[i];
        for (; host.of[i] < time.of[i]; host.of[i]++) {
            const operation *op = operation_at(q, host.of[i]);
            run_until(op->after);
            if (op->perform) perform(op);
        }
        if (q->recent.count == 0 || host.of[i] < length_of(q)) continue;
        free(q->recent.operations);
        q->earlier = host.of[i];
        q->recent = (graph){0};
    }
}

void free_memory(memory_kind kind, void *address)
{
    const allocation *a = allocation_at(address);
    if (!HOLDS(a && a->address == address && a->kind == kind, "freed memory that was not allocated as such"))
        return;
    const use whole = {words(address, (int64_t)(a->bytes / sizeof(int32_t))), true, ANYWHERE};
    const operation *rival = find_rival(whole, host);
    if (HOLDS(!rival, "freed memory that a queued %s uses", rival->name)) unmap_memory(a);
}

void begin_recording(void) { recording = needed(calloc(1, sizeof *recording)); }
bool is_recording(void) { return recording != NULL; }

graph *end_recording(void)
{
    graph *g = recording;
    recording = NULL;
    return g;
}

void replay_graph(const graph *g, queue *q)
{
    for (size_t i = 0; i < g->count; i++) submit(q, g->operations[i]);
}

void free_graph(graph *g)
{
    free(g->operations);
    free(g);
}
