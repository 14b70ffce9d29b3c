/* Where a pointer leads, and allocations and copies. */
#include "device.h"

/* The answer stays as it is for memory that CUDA does not know. */
static void ask(CUpointer_attribute name, void *answer, const void *pointer)
{
    driver()->pointer_attributes(1, &name, &answer, (CUdeviceptr)pointer);
}

memory_kind gpu_memory_kind(gpu *g, const void *pointer)
{
    unsigned type = 0, managed = 0;
    int device = 0;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *answers[] = {&type, &managed, &device};
    if (driver()->pointer_attributes(3, asked, answers, (CUdeviceptr)pointer) != CUDA_SUCCESS)
        return PAGEABLE;
    if (managed) return MANAGED;
    if (type == CU_MEMORYTYPE_DEVICE) return device == g->device ? DEVICE : OTHER_DEVICE;
    return type == CU_MEMORYTYPE_HOST ? PINNED : PAGEABLE;
}

int64_t gpu_pinned_bytes(gpu *g, const void *pointer)
{
    unsigned type = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                   CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *answers[] = {&type, &start, &size};
    (void)g;
    driver()->pointer_attributes(3, asked, answers, (CUdeviceptr)pointer);
    return type == CU_MEMORYTYPE_HOST ? (int64_t)(start + size - (CUdeviceptr)pointer) : 0;
}

uint64_t gpu_allocation_id(gpu *g, const void *pointer)
{
    unsigned long long id = 0;
    (void)g;
    ask(CU_POINTER_ATTRIBUTE_BUFFER_ID, &id, pointer);
    return id;
}

CUcontext enter_owner(const void *memory)
{
    CUcontext before = NULL, owner = NULL;
    driver()->get_current(&before);
    ask(CU_POINTER_ATTRIBUTE_CONTEXT, (void *)&owner, memory);
    if (owner) driver()->set_current(owner);
    return before;
}

size_t gpu_free_bytes(gpu *g)
{
    enum { LEFT_FOR_CUDA = 256 << 20 }; /* it loads kernels when they are first used */
    size_t available = 0, total = 0;
    cuda_ok(g, cudaMemGetInfo(&available, &total), "asking for the free memory");
    return available - (size_t)imin((int64_t)available / 2, LEFT_FOR_CUDA);
}

void *gpu_allocate(gpu *g, memory_kind kind, size_t bytes)
{
    void *memory = NULL;
    const cudaError_t error = kind == PINNED ? cudaMallocHost(&memory, bytes) : cudaMalloc(&memory, bytes);
    if (error != cudaSuccess) {
        fail(g->failure, error == cudaErrorMemoryAllocation ? DLU_NO_MEMORY : DLU_GPU_ERROR,
             "cannot allocate %zu bytes of %s memory: %s", bytes, kind == PINNED ? "pinned" : "device",
             cudaGetErrorString(error));
        return NULL;
    }
    if (kind == DEVICE) {
        g->has_queued = true;
        cuda_ok(g, cudaMemsetAsync(memory, 0xff, bytes, g->stream[MAIN_STREAM]), "preparing workspace");
    }
    return memory;
}

void gpu_free(gpu *g, memory_kind kind, void *memory)
{
    CUcontext before = enter_owner(memory);
    cuda_ok(g, kind == PINNED ? cudaFreeHost(memory) : cudaFree(memory), "freeing workspace");
    driver()->set_current(before);
}

static int64_t reach(gpu *g, const char *pointer)
{
    const int64_t pinned = gpu_pinned_bytes(g, pointer);
    return pinned > 0 ? pinned : INT64_MAX;
}

/* CUDA refuses, at once, a copy that starts in one registration of host memory and runs past its end. Asking
 * beforehand would slow every small call. */
static cudaError_t copy_run(gpu *g, cudaStream_t stream, char *to, const char *from, int64_t bytes)
{
    cudaError_t error = cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream);
    const int64_t part = error == cudaErrorInvalidValue ? imin(reach(g, to), reach(g, from)) : bytes;
    if (part >= bytes) return error;
    error = copy_run(g, stream, to, from, part);
    return error ? error : copy_run(g, stream, to + part, from + part, bytes - part);
}

static cudaError_t copy_columns(gpu *g, cudaStream_t stream, matrix to, matrix from)
{
    const int64_t size = element_bytes(to.type), half = to.cols / 2;
    if (to.cols == 1 || (to.ld == to.rows && from.ld == to.rows))
        return copy_run(g, stream, to.data, from.data, packed_bytes(to));
    cudaError_t error = cudaErrorInvalidValue;
    if (imax(to.ld, from.ld) * size <= INT32_MAX) /* CUDA's limit on a pitch */
        error = cudaMemcpy2DAsync(to.data, (size_t)(to.ld * size), from.data, (size_t)(from.ld * size),
                                  (size_t)(to.rows * size), (size_t)to.cols, cudaMemcpyDefault, stream);
    if (error != cudaErrorInvalidValue) return error;
    error = copy_columns(g, stream, left(to, half), left(from, half));
    return error ? error : copy_columns(g, stream, beyond(to, half), beyond(from, half));
}

void gpu_copy(gpu *g, stream_id id, matrix to, matrix from)
{
    if (proceeds(g, to))
        cuda_ok(g, copy_columns(g, g->stream[id], as_stored(to), as_stored(from)), "copying");
}
