#include "workspace.h"

#include <stdlib.h>

typedef struct outgrown {
    char *start;
    area area;
    struct outgrown *next;
} outgrown;

static memory_kind kind_of(area a) { return a == PINNED_AREA ? PINNED : DEVICE; }

static void release(gpu *g, area a, char *start)
{
    if (start) a == HOST_AREA ? free(start) : gpu_free(g, kind_of(a), start);
}

static bool give_up_area(workspace *w, gpu *g, area a, failure *f)
{
    if (w->in_graph[a]) {
        outgrown *kept = malloc(sizeof *kept);
        if (!kept) return fail(f, DLU_NO_MEMORY, "cannot allocate %zu bytes of host memory", sizeof *kept);
        *kept = (outgrown){w->start[a], a, w->outgrown};
        w->outgrown = kept;
    } else if (w->start[a]) {
        if (a != HOST_AREA) gpu_finish(g, MAIN_STREAM); /* an earlier no_wait call may still use it */
        release(g, a, w->start[a]);
    }
    w->start[a] = NULL;
    w->bytes[a] = 0;
    w->in_graph[a] = false;
    return true;
}

static bool grow_area(workspace *w, gpu *g, area a, size_t bytes, failure *f)
{
    if (!give_up_area(w, g, a, f)) return false;
    w->start[a] = a == HOST_AREA ? malloc(bytes) : gpu_allocate(g, kind_of(a), bytes);
    if (!w->start[a]) return fail(f, DLU_NO_MEMORY, "cannot allocate %zu bytes of host memory", bytes);
    w->bytes[a] = bytes;
    return true;
}

size_t reusable_device_bytes(const workspace *w)
{
    return w->in_graph[DEVICE_AREA] ? 0 : w->bytes[DEVICE_AREA];
}

void release_device_area(workspace *w, gpu *g)
{
    if (reusable_device_bytes(w) > 0) (void)give_up_area(w, g, DEVICE_AREA, NULL);
}

bool reserve_workspace(workspace *w, gpu *g, const size_t bytes[AREA_COUNT], failure *f)
{
    for (area a = 0; a < AREA_COUNT; a++) {
        const bool capturing = a != HOST_AREA && bytes[a] > 0 && gpu_is_capturing(g);
        if (bytes[a] > w->bytes[a]) {
            if (capturing)
                return fail(
                    f, DLU_UNSUPPORTED,
                    "workspace cannot be allocated during graph capture: make the same call once before");
            if (!grow_area(w, g, a, bytes[a], f)) return false;
        }
        w->in_graph[a] |= capturing;
    }
    return true;
}

void release_workspace(workspace *w, gpu *g)
{
    for (area a = 0; a < AREA_COUNT; a++) release(g, a, w->start[a]);
    while (w->outgrown) {
        outgrown *first = w->outgrown;
        w->outgrown = first->next;
        release(g, first->area, first->start);
        free(first);
    }
    *w = (workspace){0};
}
