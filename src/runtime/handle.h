#ifndef DLU_RUNTIME_HANDLE_H
#define DLU_RUNTIME_HANDLE_H

#include "base/thread_pool.h"
#include "workspace.h"

struct dlu_handle {
    gpu *gpu;
    bool has_used_gpu;
    workspace workspace;
    workspace careful_room; /* a careful call's own matrices, which last while its steps use `workspace` */
    thread_pool *pool;
    failure failure;
};

/* Where a call reports, cleared: in its handle or, if that is NULL, a refusal in the thread's own record. */
failure *begin_reporting(dlu_handle *handle);

/* Refuses a call in which the host waits, if the GPU, which has begun, is capturing a graph. */
bool check_may_wait(dlu_handle *handle);

/* gpu_begin, with that check if the host is going to wait. If it returns false, there is nothing to end. */
bool begin_gpu(dlu_handle *handle, struct CUstream_st *stream, bool host_waits);

/* For the main stream. Returns whether the call is still sound. */
bool wait_if_begun(dlu_handle *handle, bool began_gpu);

/* Refuses an argument that lies on another GPU. */
bool check_reach(dlu_handle *handle, const char *name, memory_kind kind);

/* If the call has failed for want of a GPU or of memory, forgets that, so that it can go on with the CPU. */
bool forgive_shortage(dlu_handle *handle);

/* The device memory that `workspace` could grow to. Not during capture. */
size_t device_room(const dlu_handle *handle);

#endif
