#include "workspace.h"

#include <stdlib.h>

typedef struct outgrown {
    char *start;
    uint64_t id;
    area area;
    struct outgrown *next;
} outgrown;

bool needs_copy(const arena *a, matrix A, memory_kind kind)
{
    if (is_empty(A)) return false;
    if (!a->on_device) return kind == DEVICE || A.ld > INT32_MAX;
    /* C aligns a complex number like its parts; cuBLAS and the kernels load it whole. */
    return is_on_host(kind) || (uintptr_t)A.data % (uintptr_t)element_bytes(A.type) != 0;
}

matrix staged_copy(matrix A, void *data)
{
    /* Long runs are padded so that each starts aligned, which GEMM is faster for. */
    const int64_t run = as_stored(A).rows;
    return packed_like(A, data, run >= 128 && run < INT32_MAX - RUN_STEP ? RUN_STEP : 1);
}

matrix take_like(arena *a, matrix A)
{
    A = staged_copy(A, NULL);
    A.data = take_compute_side(a, A.ld * as_stored(A).cols * element_bytes(A.type));
    return A;
}

static memory_kind kind_of(area a) { return a == PINNED_AREA ? PINNED : DEVICE; }
static size_t idle_in(const store *s, area a) { return s->in_graph[a] ? 0 : s->bytes[a]; }
static bool is_short(const arena *a, area where)
{
    return a->bytes[where] > 0 && a->bytes[where] > a->store->bytes[where];
}

bool must_grow(const arena *a)
{
    return is_short(a, DEVICE_AREA) || is_short(a, MAILBOX_AREA) || is_short(a, PINNED_AREA) ||
           is_short(a, HOST_AREA);
}

size_t device_growth(const arena *a)
{
    size_t growth = 0;
    for (area where = DEVICE_AREA; where <= MAILBOX_AREA; where++)
        if (is_short(a, where)) growth += a->bytes[where] - idle_in(a->store, where);
    return growth;
}

static void release(gpu *g, area a, char *start, uint64_t id)
{
    if (a == HOST_AREA)
        free(start);
    else if (start && gpu_allocation_id(g, start) == id)
        gpu_free(g, kind_of(a), start);
}

static bool give_up_area(store *s, gpu *g, area a, failure *f)
{
    if (s->in_graph[a]) {
        outgrown *kept = malloc(sizeof *kept);
        if (!kept) return fail(f, DLU_NO_MEMORY, "cannot allocate %zu bytes of host memory", sizeof *kept);
        *kept = (outgrown){s->start[a], s->id[a], a, s->outgrown};
        s->outgrown = kept;
    } else if (s->start[a]) {
        if (a != HOST_AREA) gpu_finish(g, MAIN_STREAM); /* an earlier no_wait call may still use it */
        release(g, a, s->start[a], s->id[a]);
    }
    s->start[a] = NULL;
    s->bytes[a] = 0;
    s->in_graph[a] = false;
    return true;
}

static bool grow_area(store *s, gpu *g, area a, size_t bytes, failure *f)
{
    if (!give_up_area(s, g, a, f)) return false;
    s->start[a] = a == HOST_AREA ? malloc(bytes) : gpu_allocate(g, kind_of(a), bytes);
    if (!s->start[a]) return fail(f, DLU_NO_MEMORY, "cannot allocate %zu bytes of host memory", bytes);
    s->bytes[a] = bytes;
    if (a != HOST_AREA) s->id[a] = gpu_allocation_id(g, s->start[a]);
    return true;
}

bool reserve_arena(const arena *a, gpu *g, failure *f)
{
    for (area where = 0; where < AREA_COUNT; where++) {
        if (a->bytes[where] == 0) continue;
        const bool capturing = where != HOST_AREA && gpu_is_capturing(g);
        if (is_short(a, where) && capturing)
            return fail(f, DLU_UNSUPPORTED,
                        "workspace cannot be allocated during graph capture: make the same call once before");
        if (is_short(a, where) && !grow_area(a->store, g, where, a->bytes[where], f)) return false;
        a->store->in_graph[where] |= capturing;
    }
    return true;
}

size_t idle_bytes(const store *s) { return idle_in(s, DEVICE_AREA) + idle_in(s, MAILBOX_AREA); }

void release_idle(store *s, gpu *g)
{
    for (area a = DEVICE_AREA; a <= MAILBOX_AREA; a++)
        if (!s->in_graph[a]) (void)give_up_area(s, g, a, NULL);
}

bool is_lost(const store *s, gpu *g)
{
    return s->start[DEVICE_AREA] && gpu_allocation_id(g, s->start[DEVICE_AREA]) != s->id[DEVICE_AREA];
}

bool vacate_store(store *s, gpu *g, failure *f)
{
    return give_up_area(s, g, DEVICE_AREA, f) && give_up_area(s, g, MAILBOX_AREA, f) &&
           give_up_area(s, g, PINNED_AREA, f);
}

void release_store(store *s, gpu *g)
{
    for (area a = 0; a < AREA_COUNT; a++) release(g, a, s->start[a], s->id[a]);
    while (s->outgrown) {
        outgrown *first = s->outgrown;
        s->outgrown = first->next;
        release(g, first->area, first->start, first->id);
        free(first);
    }
    *s = (store){0};
}
