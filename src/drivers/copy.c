/* Memory that the caller owns: allocating, freeing and copying it. */
#include "copy.h"
#include "cpu/operations.h"
#include "runtime/handle.h"
#include "runtime/staging.h"
#include "tuning/host.h"

#include <inttypes.h>

dlu_status dlu_malloc(dlu_handle *handle, dlu_memory kind, int64_t bytes, void **memory)
{
    failure *f = begin_reporting(handle);
    if (memory)
        *memory = NULL;
    else
        fail(f, DLU_BAD_ARGUMENT, "memory is NULL");
    if (kind != DLU_DEVICE_MEMORY && kind != DLU_PINNED_MEMORY)
        fail(f, DLU_BAD_ARGUMENT, "kind = %d is not a dlu_memory", (int)kind);
    if (bytes < 0) fail(f, DLU_BAD_ARGUMENT, "bytes = %" PRId64 " is negative", bytes);
    if (!handle || !memory || has_failed(f) || bytes == 0 || !begin_gpu(handle, NULL, true)) return f->status;

    const memory_kind where = kind == DLU_DEVICE_MEMORY ? DEVICE : PINNED;
    void *allocated = gpu_allocate(handle->gpu, where, (size_t)bytes);
    gpu_finish(handle->gpu,
               MAIN_STREAM); /* device memory is being filled, and other streams may use it next */
    if (!has_failed(f))
        *memory = allocated;
    else if (allocated)
        gpu_free(handle->gpu, where, allocated);
    gpu_end(handle->gpu);
    return f->status;
}

dlu_status dlu_free(dlu_handle *handle, void *memory)
{
    failure *f = begin_reporting(handle);
    if (!handle || !memory) return f->status;

    const memory_kind kind = gpu_memory_kind(handle->gpu, memory);
    if (kind != DEVICE && kind != PINNED) {
        fail(f, DLU_BAD_ARGUMENT, "memory is not from dlu_malloc on this GPU, or is already freed");
    } else if (begin_gpu(handle, NULL, true)) {
        gpu_finish(handle->gpu, MAIN_STREAM);
        gpu_free(handle->gpu, kind, memory);
        gpu_end(handle->gpu);
    }
    return f->status;
}

static void copy_through_staging(dlu_handle *h, matrix B, matrix A, bool downloads, int64_t threads)
{
    const int64_t slot = slot_bytes(A);
    const size_t bytes[AREA_COUNT] = {[PINNED_AREA] = (size_t)(COPY_STREAMS * slot)};
    if (!reserve_workspace(&h->workspace, h->gpu, bytes, &h->failure) ||
        !start_threads(&h->pool, pool_threads(threads), &h->failure))
        return;
    staging r = {h->gpu, &h->failure, h->pool, h->workspace.start[PINNED_AREA], .slot_bytes = slot};
    staged_transfer(&r, B, A, downloads);
}

void queue_copy(dlu_handle *handle, matrix B, memory_kind to, matrix A, memory_kind from, int64_t threads)
{
    if (((from == PAGEABLE && to == DEVICE) || (from == DEVICE && to == PAGEABLE)) && pays_to_pipeline(A))
        copy_through_staging(handle, B, A, to == PAGEABLE, threads);
    else
        gpu_copy(handle->gpu, MAIN_STREAM, B, A);
}

void copy_matrix(dlu_handle *handle, matrix B, matrix A, const dlu_options *options)
{
    if (is_empty(A)) return;
    const memory_kind from = gpu_memory_kind(handle->gpu, A.data), to = gpu_memory_kind(handle->gpu, B.data);
    const bool blocks = !options->no_wait || from == PAGEABLE || to == PAGEABLE;

    if (!check_reach(handle, "A", from) || !check_reach(handle, "B", to)) return;
    if (from == PAGEABLE && to == PAGEABLE && !options->stream) {
        cpu_copy(B, A);
    } else if (begin_gpu(handle, options->stream, blocks)) {
        queue_copy(handle, B, to, A, from, options->threads);
        if (blocks) gpu_finish(handle->gpu, MAIN_STREAM);
        gpu_end(handle->gpu);
    }
}
