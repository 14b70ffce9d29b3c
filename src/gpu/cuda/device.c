/* The device's life: starting it, its memory, and the order of its work. */
#include "device.h"

#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

/* The driver, unlike the runtime, answers these without starting CUDA. NULL if there is no driver. */
static CUresult (*query_pointer)(unsigned, CUpointer_attribute *, void **, CUdeviceptr);
static CUresult (*count_devices)(int *);

static void find_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!driver) return;
    *(void **)&query_pointer = dlsym(driver, "cuPointerGetAttributes");
    *(void **)&count_devices = dlsym(driver, "cuDeviceGetCount");
}

bool cuda_ok(gpu *g, cudaError_t error, const char *doing)
{
    return error == cudaSuccess ||
           fail(g->failure, DLU_GPU_ERROR, "%s: %s", doing, cudaGetErrorString(error));
}

bool blas_ok(gpu *g, cublasStatus_t status, const char *doing)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(g->failure, DLU_GPU_ERROR, "%s: %s", doing, cublasGetStatusString(status));
}

/* Before anything is written, an error means that there is no memory or no usable GPU. */
static bool start_ok(gpu *g, cudaError_t error)
{
    return error == cudaSuccess ||
           fail(g->failure, error == cudaErrorMemoryAllocation ? DLU_NO_MEMORY : DLU_NO_GPU,
                "cannot start CUDA: %s", cudaGetErrorString(error));
}

static bool choose_device(gpu *g, int device)
{
    int count = 0;
    if (device == DLU_CURRENT_DEVICE) {
        /* Until CUDA is started, nobody can have chosen another device than the first. */
        const bool is_started = count_devices && count_devices(&count) == CUDA_SUCCESS;
        if (!is_started || cudaGetDevice(&g->device) != cudaSuccess) g->device = 0;
        return true;
    }
    g->device = device;
    return start_ok(g, cudaGetDeviceCount(&count)) &&
           (device < count ||
            fail(g->failure, DLU_BAD_ARGUMENT, "device = %d, but there are only %d", device, count));
}

gpu *gpu_create(int device, failure *f)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_driver);

    gpu *g = calloc(1, sizeof *g);
    if (!g) {
        fail(f, DLU_NO_MEMORY, "no host memory for a handle");
        return NULL;
    }
    g->failure = f;
    if (choose_device(g, device)) return g;
    free(g);
    return NULL;
}

memory_kind gpu_memory_kind(gpu *g, const void *pointer)
{
    unsigned type = 0, managed = 0;
    int device = 0;
    CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    void *answers[] = {&type, &managed, &device};
    if (!query_pointer || query_pointer(3, asked, answers, (CUdeviceptr)pointer) != CUDA_SUCCESS)
        return PAGEABLE;
    if (managed) return MANAGED;
    if (type == CU_MEMORYTYPE_DEVICE) return device == g->device ? DEVICE : OTHER_DEVICE;
    return type == CU_MEMORYTYPE_HOST ? PINNED : PAGEABLE;
}

static bool enter_device(gpu *g)
{
    return start_ok(g, cudaGetDevice(&g->callers_device)) &&
           (g->callers_device == g->device || start_ok(g, cudaSetDevice(g->device)));
}

static void leave_device(gpu *g)
{
    if (g->callers_device != g->device) cuda_ok(g, cudaSetDevice(g->callers_device), "restoring the device");
}

/* Also undoes a start that failed half-way. */
static void stop(gpu *g)
{
    if (g->blas) cublasDestroy(g->blas);
    for (stream_id id = 0; id < ALL_STREAMS; id++) {
        if (id != MAIN_STREAM && g->stream[id]) cudaStreamDestroy(g->stream[id]);
        if (g->reached[id]) cudaEventDestroy(g->reached[id]);
    }
    free(g->blas_stack);
    if (g->ended) cudaEventDestroy(g->ended);
    *g = (gpu){.failure = g->failure, .device = g->device, .callers_device = g->callers_device};
}

static bool create_stream(gpu *g, stream_id id, int priority)
{
    return start_ok(g, cudaEventCreateWithFlags(&g->reached[id], cudaEventDisableTiming)) &&
           (id == MAIN_STREAM ||
            start_ok(g, cudaStreamCreateWithPriority(&g->stream[id], cudaStreamNonBlocking, priority)));
}

static bool start_blas(gpu *g)
{
    const cublasStatus_t status = cublasCreate(&g->blas);
    /* The device works by now, so what cuBLAS lacks is memory, whichever status it gives. */
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(g->failure, DLU_NO_MEMORY, "cannot start cuBLAS: %s", cublasGetStatusString(status));
}

static int attribute(gpu *g, enum cudaDeviceAttr name)
{
    int value = 0;
    start_ok(g, cudaDeviceGetAttribute(&value, name, g->device));
    return value;
}

static bool learn_profile(gpu *g)
{
    device_facts facts = {attribute(g, cudaDevAttrComputeCapabilityMajor),
                          attribute(g, cudaDevAttrMultiProcessorCount),
                          .single_to_double_rate = attribute(g, cudaDevAttrSingleToDoublePrecisionPerfRatio)};
    if (has_failed(g->failure) || !start_ok(g, find_largest_cluster(&facts.largest_cluster))) return false;
    g->profile = profile_of(facts);
    return true;
}

static bool start(gpu *g)
{
    int lowest = 0, highest = 0;
    g->blas_stack = malloc(BLAS_STACK_BYTES);
    g->started = (g->blas_stack || fail(g->failure, DLU_NO_MEMORY, "no host memory for a handle")) &&
                 learn_profile(g) && start_ok(g, cudaDeviceGetStreamPriorityRange(&lowest, &highest)) &&
                 start_ok(g, cudaEventCreateWithFlags(&g->ended, cudaEventDisableTiming));
    for (stream_id id = 0; id < ALL_STREAMS && g->started; id++) g->started = create_stream(g, id, highest);
    g->started = g->started && start_blas(g);
    if (!g->started) stop(g);
    return g->started;
}

void gpu_destroy(gpu *g)
{
    if (g->started && enter_device(g)) {
        stop(g);
        leave_device(g);
    }
    free(g);
}

static bool join_stream(gpu *g, cudaStream_t stream)
{
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t error = cudaStreamIsCapturing(stream, &capture);
    if (!(g->started ? cuda_ok(g, error, "options.stream") : start_ok(g, error))) return false;
    g->capturing = capture != cudaStreamCaptureStatusNone;
    if (!g->started && g->capturing)
        return fail(g->failure, DLU_UNSUPPORTED,
                    "a handle cannot start during graph capture: make the same call once before");
    if (!g->started && !start(g)) return false;

    g->stream[MAIN_STREAM] = stream;
    g->blas_scratch = NULL;
    return g->capturing || !g->left_work_queued ||
           cuda_ok(g, cudaStreamWaitEvent(stream, g->ended, 0), "waiting for the previous call");
}

bool gpu_begin(gpu *g, struct CUstream_st *stream)
{
    if (!enter_device(g)) return false;
    if (join_stream(g, stream)) return true;
    leave_device(g);
    return false;
}

void gpu_end(gpu *g)
{
    if (g->has_queued && !g->capturing)
        g->left_work_queued =
            cuda_ok(g, cudaEventRecord(g->ended, g->stream[MAIN_STREAM]), "ending the call");
    g->has_queued = false;
    leave_device(g);
}

device_profile gpu_profile(const gpu *g) { return g->profile; }
bool gpu_is_capturing(const gpu *g) { return g->capturing; }
bool gpu_has_earlier_work(const gpu *g) { return g->left_work_queued; }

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
    cuda_ok(g, kind == PINNED ? cudaFreeHost(memory) : cudaFree(memory), "freeing workspace");
}

void gpu_wait(gpu *g, stream_id waiter, stream_id other)
{
    if (cuda_ok(g, cudaEventRecord(g->reached[other], g->stream[other]), "ordering streams"))
        cuda_ok(g, cudaStreamWaitEvent(g->stream[waiter], g->reached[other], 0), "ordering streams");
}

void gpu_finish(gpu *g, stream_id id)
{
    cuda_ok(g, cudaStreamSynchronize(g->stream[id]), "waiting for the GPU");
    if (id == MAIN_STREAM) g->has_queued = g->left_work_queued = false;
}
