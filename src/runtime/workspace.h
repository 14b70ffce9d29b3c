/* The memory that a handle keeps between calls. It grows, so that a repeated call allocates nothing, and
 * shrinks only when the device is short of memory. */
#ifndef DLU_RUNTIME_WORKSPACE_H
#define DLU_RUNTIME_WORKSPACE_H

#include "gpu/gpu.h"

typedef enum area { DEVICE_AREA, MAILBOX_AREA, PINNED_AREA, HOST_AREA, AREA_COUNT } area;

/* One allocation for each area. */
typedef struct store {
    char *start[AREA_COUNT];
    uint64_t id[AREA_COUNT]; /* by which it is known to be still there */
    size_t bytes[AREA_COUNT];
    bool in_graph[AREA_COUNT];
    struct outgrown *outgrown; /* areas that were replaced, but that a captured graph may still use */
} store;

/* A call of several steps keeps its matrices while each step uses the other store. */
typedef struct workspace {
    store for_step, for_call;
} workspace;

/* Buffers, one after another in a store. */
typedef struct arena {
    store *store;
    bool on_device; /* the compute side */
    size_t bytes[AREA_COUNT];
} arena;

/* NULL if the store has to grow first, or for no bytes. */
static inline void *take(arena *a, area where, int64_t bytes)
{
    enum { ALIGNMENT = 256 };
    const size_t offset = a->bytes[where];
    a->bytes[where] += (size_t)round_up(bytes, ALIGNMENT);
    return bytes > 0 && a->bytes[where] <= a->store->bytes[where] ? a->store->start[where] + offset : NULL;
}

static inline void *take_compute_side(arena *a, int64_t bytes)
{
    return take(a, a->on_device ? DEVICE_AREA : HOST_AREA, bytes);
}
static inline void *take_host_visible(arena *a, int64_t bytes)
{
    return take(a, a->on_device ? PINNED_AREA : HOST_AREA, bytes);
}
static inline size_t device_bytes(const arena *a) { return a->bytes[DEVICE_AREA] + a->bytes[MAILBOX_AREA]; }

enum { RUN_STEP = 16 }; /* elements, to which a copy's long runs are padded */

/* Whether the compute side needs a copy of A; the view of that copy at `data`; and a buffer for one. */
bool needs_copy(const arena *a, matrix A, memory_kind kind);
matrix staged_copy(matrix A, void *data);
matrix take_like(arena *a, matrix A);

/* Whether the store must grow to hold the arena, and by how much device memory. */
bool must_grow(const arena *a);
size_t device_growth(const arena *a);

/* Grows the store. Any but the host area needs gpu_begin first. */
bool reserve_arena(const arena *a, gpu *g, failure *f);

/* The device memory that no graph uses. Releasing it waits for the main stream. */
size_t idle_bytes(const store *s);
void release_idle(store *s, gpu *g);

/* Whether the device memory has gone with its context. */
bool is_lost(const store *s, gpu *g);

/* Gives up all that came from CUDA, for a handle that has come to another context. */
bool vacate_store(store *s, gpu *g, failure *f);

/* All of it. The GPU must be idle. */
void release_store(store *s, gpu *g);

#endif
