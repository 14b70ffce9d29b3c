/* The memory that a handle keeps between calls. It only grows, so a repeated call allocates nothing. */
#ifndef DLU_RUNTIME_WORKSPACE_H
#define DLU_RUNTIME_WORKSPACE_H

#include "gpu/gpu.h"

typedef enum area { DEVICE_AREA, MAILBOX_AREA, PINNED_AREA, HOST_AREA, AREA_COUNT } area;

typedef struct workspace {
    char *start[AREA_COUNT];
    size_t bytes[AREA_COUNT];
    bool in_graph[AREA_COUNT];
    struct outgrown *outgrown; /* areas that were replaced, but that a captured graph may still use */
} workspace;

static inline size_t device_bytes(const size_t bytes[AREA_COUNT])
{
    return bytes[DEVICE_AREA] + bytes[MAILBOX_AREA];
}

static inline bool holds_on_device(const workspace *w, const size_t bytes[AREA_COUNT])
{
    return bytes[DEVICE_AREA] <= w->bytes[DEVICE_AREA] && bytes[MAILBOX_AREA] <= w->bytes[MAILBOX_AREA];
}

/* What growing gives back to the device first. */
size_t reusable_device_bytes(const workspace *w);
void release_device_area(workspace *w, gpu *g); /* gives back that much now */

/* Adds a part to an area's size, and returns its offset. */
static inline size_t take_bytes(size_t bytes[AREA_COUNT], area a, int64_t count)
{
    enum { ALIGNMENT = 256 };
    const size_t offset = bytes[a];
    bytes[a] += (size_t)round_up(count, ALIGNMENT);
    return offset;
}

/* Grows each area to the size given. Any but the host area needs gpu_begin first. */
bool reserve_workspace(workspace *w, gpu *g, const size_t bytes[AREA_COUNT], failure *f);

/* The GPU must be idle. */
void release_workspace(workspace *w, gpu *g);

#endif
