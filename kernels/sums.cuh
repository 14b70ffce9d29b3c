// A warp's running value of B - T X, for a group of 8 rows and K columns.
#pragma once

#include "triangle.cuh"

// In shared memory. The padding puts the four rows that a quad reads together in different banks.
template <class T, int K> struct alignas(K == 1 ? sizeof(T) : 16) RowOfX {
    T x[K == 1 ? 1 : K + (sizeof(T) == 16 ? 2 : K == QUAD ? 0 : 4)];
};

template <class T, int K> constexpr bool USES_TENSOR_CORES = ON_TENSOR_CORES<T> &&K % GROUP == 0;

// subtract() takes four columns of T, one from each lane of a quad. Here each
// lane sums over its own columns, and the quad adds up at the end.
template <class T, int K, bool = USES_TENSOR_CORES<T, K>> struct Sums {
    T sum[K];

    template <class Rows> __device__ explicit Sums(Rows b)
    {
        STATIC_FOR (int c = 0; c < K; c++) sum[c] = c % QUAD == lane_in_quad() ? b(quad_index(), c) : T{};
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
    {
        STATIC_FOR (int c = 0; c < K; c++) sum[c] = minus_product(sum[c], t, X[lane_in_quad()].x[c]);
    }

    __device__ void store(RowOfX<T, K> *rows)
    {
        STATIC_FOR (int mask = 1; mask < QUAD; mask *= 2)
            STATIC_FOR (T &s : sum)
                s = s + by_parts(s, [=](auto x) { return __shfl_xor_sync(ALL_LANES, x, mask); });
        if (lane_in_quad() == 0)
            STATIC_FOR (int c = 0; c < K; c++) rows[quad_index()].x[c] = sum[c];
    }
};

// The tensor cores get the transposed product, so a quad holds columns of X, and a lane two rows of them.
template <class T, int K> struct Sums<T, K, true> {
    static constexpr int M = K / GROUP;
    T sum[M][2];

    template <class Rows> __device__ explicit Sums(Rows b)
    {
        STATIC_FOR (int m = 0; m < 2 * M; m++)
            sum[m / 2][m % 2] = b(2 * lane_in_quad() + m % 2, m / 2 * GROUP + quad_index());
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
    {
        T x[M];
        STATIC_FOR (int m = 0; m < M; m++) x[m] = X[lane_in_quad()].x[m * GROUP + quad_index()];
        tensor_subtract(sum, x, t);
    }

    __device__ void store(RowOfX<T, K> *rows)
    {
        STATIC_FOR (int m = 0; m < 2 * M; m++)
            rows[2 * lane_in_quad() + m % 2].x[m / 2 * GROUP + quad_index()] = sum[m / 2][m % 2];
    }
};
