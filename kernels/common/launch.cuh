// What every family of kernels needs: typed views, dispatch on the type, and a launch that returns its error.
#pragma once

#include "division.cuh"
#include "launchers.h"

// Unrolled whole, so that arrays stay in registers; eight passes at a time, so that loads overlap; or not at
// all.
#define STATIC_FOR _Pragma("unroll") for
#define BATCHED_FOR _Pragma("unroll 8") for
#define ROLLED_FOR _Pragma("unroll 1") for

constexpr unsigned ALL_LANES = ~0U;

__device__ inline int lane_index() { return int(threadIdx.x % WARP); }
__device__ inline int warp_index() { return int(threadIdx.x / WARP); }

template <class R, class Shuffle> __device__ R by_parts(R x, Shuffle shuffle) { return shuffle(x); }
template <class R, class Shuffle> __device__ Complex<R> by_parts(Complex<R> x, Shuffle shuffle)
{
    return {shuffle(x.re), shuffle(x.im)};
}

template <class T> __device__ T from_lane(T x, int lane, int width = WARP)
{
    return by_parts(x, [=](auto part) { return __shfl_sync(ALL_LANES, part, lane, width); });
}

__device__ inline void prefetch_line(const void *place)
{
    asm volatile("prefetch.global.L2 [%0];" ::"l"(place));
}

__device__ inline bool is_nonzero(const int32_t *device_info) { return device_info && *device_info != 0; }

template <class T> struct View {
    T *data;
    int64_t row_step, col_step;
    int rows, cols;

    explicit View(matrix A)
        : data(reinterpret_cast<T *>(A.data)), row_step(::row_step(A)), col_step(::col_step(A)),
          rows(int(A.rows)), cols(int(A.cols))
    {
    }
    __device__ T &operator()(int64_t i, int64_t j) const { return data[i * row_step + j * col_step]; }
    __device__ bool holds(int64_t i, int64_t j) const { return i < rows && j < cols; }
    __device__ View transposed() const
    {
        View other = *this;
        other.row_step = col_step, other.col_step = row_step, other.rows = cols, other.cols = rows;
        return other;
    }
    __device__ bool by_columns() const { return row_step == 1 || row_step == -1; }
};

// Calls f with a value of the element type.
template <class F> cudaError_t with_type(dlu_type type, F f)
{
    // NOLINTBEGIN(bugprone-branch-clone): they differ in their types
    if (is_complex(type)) return type == DLU_COMPLEX_F32 ? f(Complex<float>()) : f(Complex<double>());
    return type == DLU_F32 ? f(float()) : f(double());
    // NOLINTEND(bugprone-branch-clone)
}

// The same for kernels that only move elements, so that the two types of eight bytes share their code.
template <class F> cudaError_t with_size(dlu_type type, F f)
{
    return element_bytes(type) == 4   ? f(float())
           : element_bytes(type) == 8 ? f(double())
                                      : f(Complex<double>());
}

// Beyond this much shared memory a kernel must ask. The limit is the process's, so a kernel always asks for
// the same.
constexpr size_t DEFAULT_SHARED_BYTES = 48 << 10;

template <class Kernel> cudaError_t allow_shared(Kernel kernel, size_t bytes)
{
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes));
}

template <class... Parameters, class... Arguments>
cudaError_t launch_allowed(void (*kernel)(Parameters...), int64_t blocks, int threads, size_t shared_bytes,
                           queue q, Arguments... arguments)
{
    const cudaLaunchConfig_t config = {
        dim3(unsigned(blocks)), dim3(unsigned(threads)), shared_bytes, q.stream, nullptr, 0};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class... Parameters, class... Arguments>
cudaError_t launch_with_shared(void (*kernel)(Parameters...), int64_t blocks, int threads,
                               size_t shared_bytes, queue q, Arguments... arguments)
{
    const cudaError_t error =
        shared_bytes > DEFAULT_SHARED_BYTES ? allow_shared(kernel, shared_bytes) : cudaSuccess;
    return error ? error : launch_allowed(kernel, blocks, threads, shared_bytes, q, arguments...);
}

template <class... Parameters, class... Arguments>
cudaError_t launch(void (*kernel)(Parameters...), int64_t blocks, int threads, queue q,
                   Arguments... arguments)
{
    return launch_allowed(kernel, blocks, threads, 0, q, arguments...);
}
