// A warp's running value of B - T X, for 8 rows of T and K columns of X. Four columns of T are taken at a time: lane
// 4 r + q brings T(r, q). X lies in shared memory, by rows.
#pragma once

#include "launch.cuh"

constexpr int QUAD = 4, WARP_ROWS = WARP / QUAD;

// The padding puts the four rows that are read together in different banks.
template <class T, int K> struct alignas(K == 1 ? sizeof(T) : 16) RowOfX {
    T x[K == 1 ? 1 : K + (sizeof(T) == 16 ? 2 : 4)];
};

template <class R> __device__ R from_lane_xor(R x, int mask) { return __shfl_xor_sync(ALL_LANES, x, mask); }
template <class R> __device__ Complex<R> from_lane_xor(Complex<R> x, int mask)
{
    return {from_lane_xor(x.re, mask), from_lane_xor(x.im, mask)};
}

// Each lane sums over its own columns of T, and the four lanes of a row are added at the end.
template <class T, int K, class = void> struct Sums {
    T sum[K];

    // b(c) is column c of the lane's row of B.
    template <class Row> __device__ explicit Sums(Row b)
    {
        UNROLL for (int c = 0; c < K; c++) sum[c] = c % QUAD == lane_index() % QUAD ? b(c) : T{};
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
    {
        const RowOfX<T, K> &row = X[lane_index() % QUAD];
        UNROLL for (int c = 0; c < K; c++) sum[c] = minus_product(sum[c], t, row.x[c]);
    }

    __device__ void store(RowOfX<T, K> *rows)
    {
        UNROLL for (T &s : sum) s = s + from_lane_xor(s, 1);
        UNROLL for (T &s : sum) s = s + from_lane_xor(s, 2);
        if (lane_index() % QUAD == 0)
            UNROLL for (int c = 0; c < K; c++) rows[lane_index() / QUAD].x[c] = sum[c];
    }
};

#if __CUDA_ARCH__ >= 800

// c += a b for an 8 x 4 by 4 x 8 product, in full double precision. Lane 4 r + q has a(r, q), b(q, r), and
// c(r, 2 q) with its neighbour.
__device__ inline void tensor_product(double &c0, double &c1, double a, double b)
{
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" : "+d"(c0), "+d"(c1) : "d"(a), "d"(b));
}

__device__ inline void tensor_subtract(double (&c)[2], double a, double b) { tensor_product(c[0], c[1], -a, b); }
__device__ inline void tensor_subtract(Complex<double> (&c)[2], Complex<double> a, Complex<double> b)
{
    tensor_product(c[0].re, c[1].re, -a.re, b.re);
    tensor_product(c[0].im, c[1].im, -a.re, b.im);
    tensor_product(c[0].re, c[1].re, a.im, b.im);
    tensor_product(c[0].im, c[1].im, -a.im, b.re);
}

template <class T, int K> struct Sums<T, K, cuda::std::enable_if_t<!IS_SINGLE<T> && K % WARP_ROWS == 0>> {
    static constexpr int TILES = K / WARP_ROWS;
    T sum[TILES][2];

    template <class Row> __device__ explicit Sums(Row b)
    {
        UNROLL for (int n = 0; n < 2 * TILES; n++) sum[n / 2][n % 2] = b(n / 2 * WARP_ROWS + 2 * (lane_index() % QUAD) + n % 2);
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
    {
        const T *x = X[lane_index() % QUAD].x + lane_index() / QUAD;
        UNROLL for (int n = 0; n < TILES; n++) tensor_subtract(sum[n], t, x[n * WARP_ROWS]);
    }

    __device__ void store(RowOfX<T, K> *rows)
    {
        T *x = rows[lane_index() / QUAD].x + 2 * (lane_index() % QUAD);
        UNROLL for (int n = 0; n < TILES; n++) x[n * WARP_ROWS] = sum[n][0], x[n * WARP_ROWS + 1] = sum[n][1];
    }
};

#endif
