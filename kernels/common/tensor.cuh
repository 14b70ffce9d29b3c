// Products in double precision on tensor cores, which see the lanes of a warp in 8 quads of 4.
#pragma once

#include "launch.cuh"

constexpr int QUAD = 4, GROUP = WARP / QUAD;

__device__ inline int quad_index() { return lane_index() / QUAD; }
__device__ inline int lane_in_quad() { return lane_index() % QUAD; }

#ifdef __CUDA_ARCH__
constexpr int ARCHITECTURE = __CUDA_ARCH__;
#else
constexpr int ARCHITECTURE = 0;
#endif

// Tensor cores multiply in full double precision from Ampere on. Hopper's take 16 rows in the time of 8.
template <class T> constexpr bool ON_TENSOR_CORES = ARCHITECTURE >= 800 && !IS_SINGLE<T>;

// c += a b, for 8 M x 4 by 4 x 8. Lane q of quad g has a(8 m + g, q), b(q, g), and c(8 m + g, 2 q) with its
// right neighbour.
template <int M> __device__ void tensor_add(double (&c)[M][2], const double (&a)[M], double b)
{
    if constexpr (ARCHITECTURE >= 900 && M % 2 == 0) {
        STATIC_FOR (int m = 0; m < M; m += 2)
            asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, "
                "%2, "
                "%3};"
                : "+d"(c[m][0]), "+d"(c[m][1]), "+d"(c[m + 1][0]), "+d"(c[m + 1][1])
                : "d"(a[m]), "d"(a[m + 1]), "d"(b));
    } else {
        STATIC_FOR (int m = 0; m < M; m++)
            asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(c[m][0]), "+d"(c[m][1])
                : "d"(a[m]), "d"(b));
    }
}

// c -= a b, laid out likewise.
template <int M> __device__ void tensor_subtract(double (&c)[M][2], const double (&a)[M], double b)
{
    tensor_add(c, a, -b);
}
template <int M>
__device__ void tensor_subtract(Complex<double> (&c)[M][2], const Complex<double> (&a)[M], Complex<double> b)
{
    double re[M][2], im[M][2], a_re[M], a_im[M];
    STATIC_FOR (int m = 0; m < M; m++) {
        a_re[m] = a[m].re, a_im[m] = a[m].im;
        STATIC_FOR (int e = 0; e < 2; e++) re[m][e] = c[m][e].re, im[m][e] = c[m][e].im;
    }
    tensor_add(re, a_re, -b.re), tensor_add(im, a_re, -b.im);
    tensor_add(re, a_im, b.im), tensor_add(im, a_im, -b.re);
    STATIC_FOR (int m = 0; m < 2 * M; m++) c[m / 2][m % 2] = {re[m / 2][m % 2], im[m / 2][m % 2]};
}
