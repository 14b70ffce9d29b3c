/* Shared by the files that call NVIDIA's libraries. */
#ifndef BENCH_CUDA_CALLS_H
#define BENCH_CUDA_CALLS_H

#include "machine.h"
#include "util.h"

#include <cuda_runtime_api.h>
#include <library_types.h>

/* The runtime, cuBLAS, cuRAND and cuSOLVER all return 0 for success. */
#define MUST(call) must_succeed((int)(call), #call)

static inline void must_succeed(int status, const char *call)
{
    if (status) die("%s returned %d (CUDA: %s)", call, status, cudaGetErrorString(cudaGetLastError()));
}

static inline cudaDataType cuda_type(dlu_type type)
{
    if (is_complex(type)) return is_single(type) ? CUDA_C_32F : CUDA_C_64F;
    return is_single(type) ? CUDA_R_32F : CUDA_R_64F;
}

#endif
