// What the batched kernels share: typed views of a batch, and their shared memory.
#pragma once

#include "kernels/common/pivot.cuh"
#include "kernels/trsm/triangle.cuh"
#include "launchers.h"

template <class T> struct Members {
    View<T> shape;
    int64_t count, stride, offset;
    char *const *list;

    explicit Members(batch A)
        : shape(A.shape), count(A.count), stride(A.stride), offset(A.offset), list(A.list)
    {
    }
    __device__ View<T> operator[](int64_t k) const
    {
        View<T> member = shape;
        char *start = list ? list[k] : reinterpret_cast<char *>(shape.data) + k * stride;
        member.data = reinterpret_cast<T *>(start + offset);
        __builtin_assume(__isGlobal(member.data));
        return member;
    }
};

__device__ inline int32_t *pivot_list(batch_pivots p, int64_t member)
{
    return p.of_first.data + member * p.stride;
}

// For one thread of a member. `info` counts from row `first`; the rows above have had their say.
__device__ inline void report(batch_info out, int64_t member, int info, int64_t first = 0)
{
    if (first > 0 && (info == 0 || out.info[member] != 0)) return;
    out.info[member] = int(first) + info;
    if (out.copy) out.copy[member] = info;
    if (info != 0 && out.alarm) out.alarm[info < 0] = 1;
}

template <class T> __device__ void subtract_if(bool wanted, T &c, T a, T b)
{
    if (wanted) c = minus_product(c, a, b);
}

// A variable in shared memory, with its address in a register. Hopper would work that out anew at each use.
template <class T> __device__ T &held(T &variable)
{
    auto address = unsigned(__cvta_generic_to_shared(&variable));
    compute_now(address);
    return *static_cast<T *>(__cvta_shared_to_generic(address));
}

// The launch's shared memory.
template <class T> __device__ T *dynamic_shared()
{
    extern __shared__ int4 words_of_room[]; // NOLINT(bugprone-dynamic-static-initializers)
    return reinterpret_cast<T *>(&held(*words_of_room));
}

inline cudaError_t find_largest_shared(int *bytes)
{
    int device = 0;
    const cudaError_t error = cudaGetDevice(&device);
    return error ? error : cudaDeviceGetAttribute(bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device);
}
