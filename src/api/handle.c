/* A handle's life, the memory that it allocates for the caller, and what the library says about itself. */
#include "runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

static dlu_handle *create(int device, failure *f)
{
    dlu_handle *h = calloc(1, sizeof *h);
    if (!h) {
        fail(f, DLU_NO_MEMORY, "no host memory for a handle");
        return NULL;
    }
    h->logs = is_log_wanted();
    if (device < DLU_CURRENT_DEVICE)
        fail(&h->failure, DLU_BAD_ARGUMENT, "device = %d is neither a device nor DLU_CURRENT_DEVICE", device);
    else
        h->gpu = gpu_create(device, &h->failure);
    *f = h->failure;
    if (h->gpu) return h;
    free(h);
    return NULL;
}

/* The call has no handle yet, so it opens with the refusal that a NULL for one earns. */
dlu_status dlu_create(dlu_handle **handle, int device)
{
    context c;
    open_call(&c, NULL, __func__);
    if (handle) forget_failure(c.failure), *handle = create(device, c.failure);
    return finish_call(&c);
}

static void trim(const context *c)
{
    gpu_drain(c->gpu);
    release_store(&c->handle->workspace.for_step, c->gpu);
    release_store(&c->handle->workspace.for_call, c->gpu);
    stop_threads(&c->handle->pool);
}

dlu_status dlu_trim(dlu_handle *handle)
{
    context c;
    if (open_call(&c, handle, __func__)) trim(&c);
    return finish_call(&c);
}

void dlu_destroy(dlu_handle *handle)
{
    context c;
    if (!handle) return;
    open_call(&c, handle, __func__);
    trim(&c);
    gpu_destroy(handle->gpu);
    finish_call(&c);
    free(handle);
}

/* Device memory is of no use without cuBLAS, which must also find its own first. */
static bool begin_for(context *c, dlu_memory kind)
{
    const bool on_device = kind == DLU_DEVICE_MEMORY;
    return (!on_device || gpu_has_blas(c->gpu)) && begin_gpu(c) && check_may_wait(c) &&
           (!on_device || gpu_start_blas(c->gpu));
}

static void *allocate(const context *c, memory_kind kind, size_t bytes)
{
    const workspace *w = &c->handle->workspace;
    void *memory = gpu_allocate(c->gpu, kind, bytes);
    if (kind == DEVICE && c->failure->status == DLU_NO_MEMORY &&
        idle_bytes(&w->for_step) + idle_bytes(&w->for_call) > 0) {
        forget_failure(c->failure);
        release_workspace(c);
        memory = gpu_allocate(c->gpu, kind, bytes);
    }
    if (wait_for_gpu(c)) return memory; /* device memory is being filled, and other streams may use it next */
    if (memory) gpu_free(c->gpu, kind, memory);
    return NULL;
}

dlu_status dlu_malloc(dlu_handle *handle, dlu_memory kind, int64_t bytes, void **memory)
{
    context c;
    const bool is_open = open_call(&c, handle, __func__);
    if (memory)
        *memory = NULL;
    else
        fail(c.failure, DLU_BAD_ARGUMENT, "memory is NULL");
    if (kind != DLU_DEVICE_MEMORY && kind != DLU_PINNED_MEMORY)
        fail(c.failure, DLU_BAD_ARGUMENT, "kind = %d is not a dlu_memory", (int)kind);
    if (bytes < 0) fail(c.failure, DLU_BAD_ARGUMENT, "bytes = %" PRId64 " is negative", bytes);
    if (is_open && memory && is_sound(&c) && bytes > 0 && begin_for(&c, kind))
        *memory = allocate(&c, kind == DLU_DEVICE_MEMORY ? DEVICE : PINNED, (size_t)bytes);
    return finish_call(&c);
}

dlu_status dlu_free(dlu_handle *handle, void *memory)
{
    context c;
    if (!open_call(&c, handle, __func__) || !memory) return finish_call(&c);

    const memory_kind kind = gpu_memory_kind(c.gpu, memory);
    if (kind != DEVICE && kind != PINNED) {
        fail(c.failure, DLU_BAD_ARGUMENT, "memory is not from dlu_malloc on this GPU, or is already freed");
    } else {
        gpu_drain(c.gpu);
        gpu_free(c.gpu, kind, memory);
    }
    return finish_call(&c);
}

const char *dlu_last_error(const dlu_handle *handle)
{
    return handle ? handle->failure.message : failure_without_handle()->message;
}

const char *dlu_version(void) { return DLU_VERSION_STRING; }

const char *dlu_status_string(dlu_status status)
{
    switch (status) {
    case DLU_OK: return "success";
    case DLU_SINGULAR: return "the matrix is singular";
    case DLU_INACCURATE: return "the solution is not to be trusted";
    case DLU_BAD_ARGUMENT: return "bad argument";
    case DLU_NO_MEMORY: return "out of memory";
    case DLU_NO_GPU: return "no usable GPU";
    case DLU_UNSUPPORTED: return "not supported";
    case DLU_GPU_ERROR: return "GPU error";
    }
    return "unknown status";
}
