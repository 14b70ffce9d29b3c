/* NVTX ranges, which name the operations in a profiler. With none attached they cost a branch. */
#ifndef DLU_GPU_CUDA_RANGES_H
#define DLU_GPU_CUDA_RANGES_H

#include <nvtx3/nvToolsExt.h>

static inline void close_range(const int *depth)
{
    (void)depth;
    nvtxRangePop();
}

/* Lasts to the end of the enclosing block. */
#define RANGE(name)                                                                                          \
    const int range __attribute__((cleanup(close_range), unused)) = nvtxRangePushA("dlu " name)

#endif
