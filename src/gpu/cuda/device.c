/* The handle's streams and cuBLAS, which live in one context at a time, and the order of their work. */
#include "device.h"

#include <stdlib.h>

bool cuda_ok(gpu *g, cudaError_t error, const char *doing)
{
    return error == cudaSuccess ||
           fail(g->failure, DLU_GPU_ERROR, "%s: %s", doing, cudaGetErrorString(error));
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
    if (device == DLU_CURRENT_DEVICE) { /* a thread with no context has the first */
        CUcontext current = NULL;
        driver()->get_current(&current);
        if (!current || cudaGetDevice(&g->device) != cudaSuccess) g->device = 0;
        return true;
    }
    g->device = device;
    return start_ok(g, cudaGetDeviceCount(&count)) &&
           (device < count ||
            fail(g->failure, DLU_BAD_ARGUMENT, "device = %d, but there are only %d", device, count));
}

gpu *gpu_create(int device, failure *f)
{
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

/* After a reset, or the end of a context, nothing that was made in it may be touched. */
static bool is_alive(gpu *g) { return g->token && gpu_allocation_id(g, g->token) == g->token_id; }

void gpu_drain(gpu *g)
{
    if (!g->left_work_queued || !is_alive(g)) return;
    CUcontext before = enter_owner(g->token);
    /* The event may have ended with a green context, whose memory is the primary one's. */
    if (cudaEventSynchronize(g->ended) != cudaSuccess)
        cuda_ok(g, cudaDeviceSynchronize(), "waiting for the GPU");
    g->left_work_queued = false;
    driver()->set_current(before);
}

/* Also undoes a start that failed half-way. */
static void stop(gpu *g)
{
    if (is_alive(g)) {
        CUcontext before = enter_owner(g->token);
        if (g->left_work_queued) cudaEventSynchronize(g->ended);
        if (g->blas) cublas()->destroy(g->blas);
        for (stream_id id = 0; id < ALL_STREAMS; id++) {
            if (id != MAIN_STREAM && g->stream[id]) cudaStreamDestroy(g->stream[id]);
            if (g->reached[id]) cudaEventDestroy(g->reached[id]);
        }
        if (g->ended) cudaEventDestroy(g->ended);
        cudaFree(g->token);
        driver()->set_current(before);
    }
    free(g->blas_stack);
    *g = (gpu){g->failure, g->device, .callers_context = g->callers_context};
}

static bool create_stream(gpu *g, stream_id id, int priority)
{
    return start_ok(g, cudaEventCreateWithFlags(&g->reached[id], cudaEventDisableTiming)) &&
           (id == MAIN_STREAM ||
            start_ok(g, cudaStreamCreateWithPriority(&g->stream[id], cudaStreamNonBlocking, priority)));
}

static int attribute(gpu *g, enum cudaDeviceAttr name)
{
    int value = 0;
    start_ok(g, cudaDeviceGetAttribute(&value, name, g->device));
    return value;
}

/* A green context has only some of the device's. */
static int count_multiprocessors(gpu *g)
{
    enum { MULTIPROCESSORS = 1 }; /* CU_DEV_RESOURCE_TYPE_SM */
    const int all = attribute(g, cudaDevAttrMultiProcessorCount);
    CUcontext current = NULL;
    sm_resource own = {0};
    driver()->get_current(&current);
    return driver()->context_resource(current, &own, MULTIPROCESSORS) == CUDA_SUCCESS
               ? (int)imin(own.count, all)
               : all;
}

static bool learn_profile(gpu *g)
{
    device_facts facts = {attribute(g, cudaDevAttrComputeCapabilityMajor), count_multiprocessors(g),
                          .single_to_double_rate = attribute(g, cudaDevAttrSingleToDoublePrecisionPerfRatio),
                          .minor = attribute(g, cudaDevAttrComputeCapabilityMinor)};
    if (has_failed(g->failure) ||
        !start_ok(g, inspect_kernels(g->stream[PANEL_STREAM], &facts.built_for, &facts.largest_cluster)))
        return false;
    g->profile = profile_of(facts);
    return true;
}

static bool start(gpu *g, uint64_t context_id)
{
    int lowest = 0, highest = 0;
    stop(g);
    g->blas_stack = malloc(BLAS_STACK_BYTES);
    bool ok = (g->blas_stack || fail(g->failure, DLU_NO_MEMORY, "no host memory for a handle")) &&
              start_ok(g, cudaMalloc(&g->token, 1)) &&
              start_ok(g, cudaDeviceGetStreamPriorityRange(&lowest, &highest)) &&
              start_ok(g, cudaEventCreateWithFlags(&g->ended, cudaEventDisableTiming));
    g->token_id = gpu_allocation_id(g, g->token);
    for (stream_id id = 0; id < ALL_STREAMS && ok; id++) ok = create_stream(g, id, highest);
    ok = ok && learn_profile(g);
    if (ok)
        g->context_id = context_id;
    else
        stop(g);
    return ok;
}

void gpu_destroy(gpu *g)
{
    stop(g);
    free(g);
}

static void leave_context(const gpu *g)
{
    CUcontext current = NULL;
    driver()->get_current(&current);
    if (current != g->callers_context) driver()->set_current(g->callers_context);
}

/* The drivers of CUDA 12 give that of a green stream only in two steps. */
static bool find_context_of(cudaStream_t stream, CUcontext *context)
{
    void *green = NULL;
    return driver()->stream_context(stream, context) == CUDA_SUCCESS ||
           (driver()->stream_green(stream, &green) == CUDA_SUCCESS && green &&
            driver()->from_green(context, green) == CUDA_SUCCESS);
}

/* Enters the stream's context, which for a default stream is the thread's. If there is none on this device,
 * the primary one serves. Returns a number that no other context has had, or 0. */
static uint64_t enter_context(gpu *g, cudaStream_t stream)
{
    const bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    CUcontext context = g->callers_context;
    unsigned long long id = 0;
    CUdevice device = -1;
    if (!is_default && find_context_of(stream, &context) && context != g->callers_context)
        driver()->set_current(context);
    if (context && driver()->context_id(context, &id) == CUDA_SUCCESS) {
        if (id + 1 == g->context_id) return id + 1;
        driver()->current_device(&device);
    }
    if (device >= 0 && device != g->device && !is_default)
        return fail(g->failure, DLU_BAD_ARGUMENT, "options.stream is of another GPU than the handle's");

    if (device == g->device) return id + 1;
    const cudaError_t error = cudaSetDevice(g->device);
    if (!(g->context_id ? cuda_ok(g, error, "choosing the device") : start_ok(g, error))) return 0;
    return cuda_ok(g, (cudaError_t)driver()->context_id(NULL, &id), "identifying the context") ? id + 1 : 0;
}

static bool join_stream(gpu *g, cudaStream_t stream, uint64_t context_id)
{
    const bool is_started = context_id == g->context_id;
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    const cudaError_t error = cudaStreamIsCapturing(stream, &capture);
    if (!(is_started ? cuda_ok(g, error, "options.stream") : start_ok(g, error))) return false;
    if (!is_started && capture != cudaStreamCaptureStatusNone)
        return fail(g->failure, DLU_UNSUPPORTED,
                    "a handle cannot start during graph capture: make the same call once before");
    if (!is_started && !start(g, context_id)) return false;

    g->capturing = capture != cudaStreamCaptureStatusNone;
    g->stream[MAIN_STREAM] = stream;
    g->blas_scratch = NULL;
    g->has_emulated = false;
    g->refusals = g->unguarded = 0;
    return g->capturing || !g->left_work_queued ||
           cuda_ok(g, cudaStreamWaitEvent(stream, g->ended, 0), "waiting for the previous call");
}

/* With no GPU, that is the better reason to give, and cuBLAS need not be loaded. */
bool gpu_has_blas(gpu *g)
{
    int count = 0;
    return g->blas || (start_ok(g, cudaGetDeviceCount(&count)) && check_cublas(g->failure));
}

bool gpu_begin(gpu *g, struct CUstream_st *stream)
{
    g->callers_context = NULL;
    driver()->get_current(&g->callers_context);
    const uint64_t context_id = enter_context(g, stream);
    if (context_id && join_stream(g, stream, context_id)) return true;
    leave_context(g);
    return false;
}

void gpu_end(gpu *g)
{
    if (g->has_queued && !g->capturing)
        g->left_work_queued =
            cuda_ok(g, cudaEventRecord(g->ended, g->stream[MAIN_STREAM]), "ending the call");
    g->has_queued = false;
    leave_context(g);
}

bool gpu_refuses_to_emulate(const gpu *g) { return g->refusals > 1; }
device_profile gpu_profile(const gpu *g) { return g->profile; }
uint64_t gpu_context_id(const gpu *g) { return g->context_id; }
bool gpu_has_emulated(const gpu *g) { return g->has_emulated; }
bool gpu_is_capturing(const gpu *g) { return g->capturing; }
bool gpu_has_earlier_work(const gpu *g) { return g->left_work_queued; }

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
