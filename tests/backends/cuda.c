/* The real library on a real GPU. */
#include "support/suite.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

static bool succeeded(cudaError_t error, const char *call)
{
    return HOLDS(error == cudaSuccess, "%.40s: %s", call, cudaGetErrorName(error));
}
#define CUDA(call) succeeded(call, #call)

static bool start(const char *device)
{
    (void)device;
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess && count > 0) return true;
    printf("Skipped: these tests need an NVIDIA GPU, and CUDA finds none (%s).\n", cudaGetErrorString(error));
    return false;
}

static bool has_split_gemm(void)
{
    int major = 0, minor = 0;
    return CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0)) &&
           CUDA(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0)) &&
           ((major == 8 && minor == 0) || major == 9 || major == 10) && IS_BUILT_FOR_AMPERE;
}

static void *allocate(memory_kind kind, size_t bytes)
{
    void *memory = NULL;
    const cudaError_t error = kind == PINNED    ? cudaMallocHost(&memory, bytes)
                              : kind == MANAGED ? cudaMallocManaged(&memory, bytes, cudaMemAttachGlobal)
                                                : cudaMalloc(&memory, bytes);
    return error != cudaErrorMemoryAllocation && succeeded(error, "allocation") ? memory : NULL;
}

static void release(memory_kind kind, void *memory)
{
    CUDA(kind == PINNED ? cudaFreeHost(memory) : cudaFree(memory));
}

static void pin(void *address, size_t bytes)
{
    CUDA(cudaHostRegister(address, bytes, cudaHostRegisterDefault));
}
static void unpin(void *address) { CUDA(cudaHostUnregister(address)); }
static void reset(void) { CUDA(cudaDeviceReset()); }

static stream create_stream(void)
{
    stream s = NULL;
    CUDA(cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking));
    return s;
}

static void destroy_stream(stream s) { CUDA(cudaStreamDestroy(s)); }
static void finish(stream s) { CUDA(cudaStreamSynchronize(s)); }

static void copy(stream s, void *to, const void *from, size_t bytes)
{
    CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, s));
}

static atomic_int milliseconds_left;

static void count_down(void *unused)
{
    (void)unused;
    while (atomic_fetch_sub(&milliseconds_left, 1) > 0)
        (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

static void stall(stream s, int milliseconds)
{
    atomic_store(&milliseconds_left, milliseconds);
    CUDA(cudaLaunchHostFunc(s, count_down, NULL));
}

static bool resume(stream s)
{
    const bool was_stalled = atomic_exchange(&milliseconds_left, 0) >= 0;
    finish(s);
    return was_stalled;
}

static void begin_capture(stream s) { CUDA(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal)); }

static void *end_capture(stream s)
{
    cudaGraph_t graph = NULL;
    cudaGraphExec_t executable = NULL;
    if (!CUDA(cudaStreamEndCapture(s, &graph))) return NULL;
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return executable;
}

static void replay(void *graph, stream s) { CUDA(cudaGraphLaunch(graph, s)); }
static void destroy_graph(void *graph) { CUDA(cudaGraphExecDestroy(graph)); }

const backend_interface backend = {
    start,

    .has_gpu = true, .is_real_gpu = true, has_split_gemm, allocate,     release, pin,   unpin,
    reset,           create_stream,       destroy_stream, copy,         finish,  stall, resume,
    begin_capture,   end_capture,         replay,         destroy_graph};
