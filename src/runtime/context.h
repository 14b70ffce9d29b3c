/* The one path of every call: locate its arrays, place it, reserve its memory, run it and finish.
 *
 * Errors stick, in the handle. After one, nothing that was still to be written has any meaning. */
#ifndef DLU_RUNTIME_CONTEXT_H
#define DLU_RUNTIME_CONTEXT_H

#include "base/floating_point.h"
#include "base/thread_pool.h"
#include "log.h"
#include "workspace.h"

struct dlu_handle {
    gpu *gpu;
    bool logs;
    bool began_gpu;      /* in the call under way */
    uint64_t context_id; /* of CUDA's context for the workspace */
    workspace workspace;
    thread_pool *pool;
    failure failure;
    call_log log;
};

/* All that a call needs before it writes anything. */
typedef struct memory_layout {
    arena for_step, for_call; /* in the handle's workspace */
    arena for_object;         /* in a store that the routine brings, and that outlives the call */
    int64_t threads;          /* 0 to leave the pool as it is */
    bool host_waits;          /* even if the call does not block */
} memory_layout;

typedef struct context {
    dlu_handle *handle;
    gpu *gpu;
    failure *failure;
    dlu_options options;
    bool shares_workspace; /* it is a step of a call that has matrices on the device */

    /* What locate has found. */
    bool blocks;       /* the call returns only when done, with a status that reflects info */
    bool involves_gpu; /* queued work may use an array, so even the CPU must come after it */

    /* What place has chosen. */
    dlu_mode mode; /* never DLU_AUTO */
    memory_layout memory;

    /* Not in a step. */
    call_log *log; /* NULL unless the handle logs */
    floating_point_state callers_state;
    void (*callers_progress)(double fraction, void *progress_context);
    void *callers_progress_context;
} context;

/* What a routine brings: a cost, a memory layout and a body. */
typedef struct routine {
    void *call;       /* its arguments and buffers */
    bool prefers_gpu; /* under DLU_AUTO */
    bool can_use_cpu; /* under DLU_AUTO, if the GPU is missing or full */
    /* Fills c->memory for c->mode: the fastest layout within `budget` bytes of device memory, or else the
     * smallest. It is called again if a store has had to grow. */
    void (*lay_out)(void *call, context *c, size_t budget);
    void (*run)(void *call, context *c);
    bool only_copies;
} routine;

/* Clears the last error. With no handle, it leaves a refusal in the thread's own record. Either way the call
 * ends with finish_call, and runs until then in the default floating-point environment. */
bool open_call(context *c, dlu_handle *handle, const char *routine_name);
dlu_status finish_call(const context *c);
failure *failure_without_handle(void);

/* Has the options' callback run in the caller's floating-point environment. */
void wrap_progress(context *c);

/* For part of a call's work, which takes the same path with what is left of the cap, but no finish. */
context step_of(const context *c);

/* An array that is not all in one registration counts as PAGEABLE, and so does an empty one. */
memory_kind kind_of_array(const context *c, const void *data, int64_t bytes);

/* Notes where an array lies, and refuses one on another GPU. */
memory_kind locate(context *c, const char *name, matrix A);
memory_kind locate_bytes(context *c, const char *name, const void *data, int64_t bytes);

/* Chooses the mode, and reserves all that the routine lays out. Nothing is refused after this. */
bool place(context *c, const routine *r);

static inline void run_routine(context *c, const routine *r)
{
    if (place(c, r)) r->run(r->call, c);
}

void clear_layout(context *c, bool on_device);
static inline bool is_on_device(const context *c) { return c->memory.for_call.on_device; }
static inline bool is_sound(const context *c) { return !has_failed(c->failure); }

/* Unless the call has begun the GPU already. finish_call ends it. */
bool begin_gpu(context *c);

/* Refuses a call in which the host waits, if the GPU is capturing a graph. */
bool check_may_wait(const context *c);

/* For the main stream, if the GPU has begun. Returns whether the call is sound. */
bool wait_for_gpu(const context *c);

/* Gives the handle's idle device memory back. */
void release_workspace(const context *c);

#endif
