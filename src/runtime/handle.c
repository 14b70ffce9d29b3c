/* A handle's life, what all kinds of call do with it, and what the library says about itself. */
#include "handle.h"

#include <stdlib.h>

static _Thread_local failure without_handle;

failure *begin_reporting(dlu_handle *handle)
{
    failure *f = handle ? &handle->failure : &without_handle;
    /* A kernel that never ran may have left the mailbox full, so the next call is to get a new one. */
    if (handle && f->status == DLU_GPU_ERROR) handle->workspace.bytes[MAILBOX_AREA] = 0;
    forget_failure(f);
    if (!handle) fail(f, DLU_BAD_ARGUMENT, "handle is NULL");
    return f;
}

bool check_may_wait(dlu_handle *handle)
{
    return !gpu_is_capturing(handle->gpu) || fail(&handle->failure, DLU_UNSUPPORTED,
                                                  "a call that waits cannot be captured in a graph, which "
                                                  "takes only native no_wait calls with no "
                                                  "pageable argument, that fit on the device, and whose "
                                                  "pointers the host need not fetch from it");
}

bool begin_gpu(dlu_handle *handle, struct CUstream_st *stream, bool host_waits)
{
    if (!gpu_begin(handle->gpu, stream)) return false;
    handle->has_used_gpu = true;
    if (!host_waits || check_may_wait(handle)) return true;
    gpu_end(handle->gpu);
    return false;
}

bool wait_if_begun(dlu_handle *handle, bool began_gpu)
{
    if (began_gpu) gpu_finish(handle->gpu, MAIN_STREAM);
    return !has_failed(&handle->failure);
}

bool check_reach(dlu_handle *handle, const char *name, memory_kind kind)
{
    return kind != OTHER_DEVICE ||
           fail(&handle->failure, DLU_BAD_ARGUMENT, "%s is on another GPU than the handle's", name);
}

bool forgive_shortage(dlu_handle *handle)
{
    failure *f = &handle->failure;
    if (f->status != DLU_NO_GPU && f->status != DLU_NO_MEMORY) return false;
    forget_failure(f);
    return true;
}

size_t device_room(const dlu_handle *handle)
{
    return gpu_free_bytes(handle->gpu) + reusable_device_bytes(&handle->workspace);
}

dlu_status dlu_create(dlu_handle **handle, int device)
{
    if (!handle) return begin_reporting(NULL)->status;
    *handle = NULL;
    forget_failure(&without_handle);

    dlu_handle *h = calloc(1, sizeof *h);
    if (!h) {
        fail(&without_handle, DLU_NO_MEMORY, "no host memory for a handle");
        return DLU_NO_MEMORY;
    }
    if (device < DLU_CURRENT_DEVICE)
        fail(&h->failure, DLU_BAD_ARGUMENT, "device = %d is neither a device nor DLU_CURRENT_DEVICE", device);
    else
        h->gpu = gpu_create(device, &h->failure);
    without_handle = h->failure;
    if (h->gpu)
        *handle = h;
    else
        free(h);
    return without_handle.status;
}

dlu_status dlu_trim(dlu_handle *handle)
{
    const failure *f = begin_reporting(handle);
    if (!handle) return f->status;

    const bool began = handle->has_used_gpu && gpu_begin(handle->gpu, NULL);
    wait_if_begun(handle, began);
    release_workspace(&handle->workspace, handle->gpu);
    release_workspace(&handle->careful_room, handle->gpu);
    if (began) gpu_end(handle->gpu);
    stop_threads(&handle->pool);
    return f->status;
}

void dlu_destroy(dlu_handle *handle)
{
    if (!handle) return;
    (void)dlu_trim(handle);
    gpu_destroy(handle->gpu);
    free(handle);
}

const char *dlu_last_error(const dlu_handle *handle)
{
    return handle ? handle->failure.message : without_handle.message;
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
