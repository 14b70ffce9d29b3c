// Values handed between blocks through global memory, with no flag and no fence. An empty place has every
// bit set, and no posted value looks like that, so a value is its own proof of arrival. Each word is written
// once and read with relaxed atomic loads. Whoever reads it last empties the place for the next kernel.
#pragma once

#include "launch.cuh"

constexpr unsigned EMPTY = ~0U;

__device__ inline unsigned peek(const unsigned *place)
{
    unsigned x;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(x) : "l"(place));
    return x;
}
__device__ inline float peek(const float *place)
{
    return __uint_as_float(peek(reinterpret_cast<const unsigned *>(place)));
}
__device__ inline double peek(const double *place)
{
    double x;
    asm volatile("ld.relaxed.gpu.global.f64 %0, [%1];" : "=d"(x) : "l"(place));
    return x;
}
__device__ inline Complex<float> peek(const Complex<float> *place)
{
    Complex<float> x;
    asm volatile("ld.relaxed.gpu.global.v2.f32 {%0, %1}, [%2];" : "=f"(x.re), "=f"(x.im) : "l"(place));
    return x;
}
__device__ inline Complex<double> peek(const Complex<double> *place)
{
    Complex<double> x;
    asm volatile("ld.relaxed.gpu.global.v2.f64 {%0, %1}, [%2];" : "=d"(x.re), "=d"(x.im) : "l"(place));
    return x;
}

// EMPTY unless all of x has arrived. The maximum over several values tells the same of them all.
__device__ inline unsigned stamp(unsigned x) { return x; }
template <class R> __device__ unsigned stamp(R x) { return high_word(x); }
template <class R> __device__ unsigned stamp(Complex<R> x) { return max(stamp(x.re), stamp(x.im)); }

// The NaN that looks like an empty place becomes another NaN. In C++, the minimum would take two
// instructions.
__device__ inline unsigned below_empty(unsigned x)
{
    asm("min.u32 %0, %0, %1;" : "+r"(x) : "n"(EMPTY - 1));
    return x;
}
__device__ inline float postable(float x) { return __uint_as_float(below_empty(high_word(x))); }
__device__ inline double postable(double x)
{
    return __hiloint2double(int(below_empty(high_word(x))), int(low_word(x)));
}

__device__ inline void post(unsigned *place, unsigned x)
{
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(place), "r"(x));
}
__device__ inline void post(float *place, float x)
{
    post(reinterpret_cast<unsigned *>(place), high_word(postable(x)));
}
__device__ inline void post(double *place, double x)
{
    asm volatile("st.relaxed.gpu.global.f64 [%0], %1;" ::"l"(place), "d"(postable(x)));
}
__device__ inline void post(Complex<float> *place, Complex<float> x)
{
    asm volatile("st.relaxed.gpu.global.v2.f32 [%0], {%1, %2};" ::"l"(place), "f"(postable(x.re)),
                 "f"(postable(x.im)));
}
__device__ inline void post(Complex<double> *place, Complex<double> x)
{
    asm volatile("st.relaxed.gpu.global.v2.f64 [%0], {%1, %2};" ::"l"(place), "d"(postable(x.re)),
                 "d"(postable(x.im)));
}

template <class T> __device__ void empty(T *place)
{
    T ones;
    memset(&ones, 0xff, sizeof ones);
    *place = ones;
}

// For places that other blocks have peeked at with no fence since: atomic, and in words of the same size.
template <class T> __device__ void empty_after_peeks(uint4 *place)
{
    if constexpr (IS_SINGLE<T>)
        asm volatile("st.relaxed.gpu.global.v4.b32 [%0], {%1, %1, %1, %1};" ::"l"(place), "r"(EMPTY)
                     : "memory");
    else
        asm volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1, %1};" ::"l"(place), "l"(~uint64_t(0))
                     : "memory");
}

// Counts from 0 on an empty place. Work that is taken in ticket order, and waits only for lower tickets,
// waits only for blocks that are already running: it cannot hang, however few blocks the GPU runs at once.
__device__ inline unsigned take_ticket(unsigned *counter) { return atomicAdd(counter, 1) + 1; }

// True in all the threads of the one block that gets here last, which then sees what every block wrote
// before. The counter is left empty.
__device__ inline bool finishes_last(unsigned *counter)
{
    bool is_last = false;
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        is_last = take_ticket(counter) == gridDim.x - 1;
        if (is_last) post(counter, EMPTY);
        __threadfence();
    }
    return __syncthreads_or(is_last);
}
