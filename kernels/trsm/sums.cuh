// A warp's running value of B - T X, for a group of 8 rows and K columns.
#pragma once

#include "triangle.cuh"

// In shared memory. The padding puts the four rows that a quad reads together in different banks.
template <class T, int K> struct alignas(K == 1 ? sizeof(T) : 16) RowOfX {
    T x[K == 1 ? 1 : K + (sizeof(T) == 16 ? 2 : K == QUAD ? 0 : 4)];
};

template <class T, int K> constexpr bool USES_TENSOR_CORES = ON_TENSOR_CORES<T> &&K % GROUP == 0;

// subtract() takes four columns of T, one from each lane of a quad. The products are summed from zero, in
// runs that end_run() adds up, and store() adds B last: term by term, small products would round away
// against a large entry, all in one direction.
//
// Here each lane sums over its own columns of T, and the quad adds up at the end.
template <class T, int K, bool = USES_TENSOR_CORES<T, K>> struct Sums {
    T run[K] = {}, sum[K] = {}, given[(K + QUAD - 1) / QUAD];

    template <class Rows> __device__ explicit Sums(Rows b)
    {
        STATIC_FOR (int c = 0; c < K; c += QUAD) given[c / QUAD] = b(quad_index(), c + lane_in_quad() % K);
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
    {
        STATIC_FOR (int c = 0; c < K; c++) run[c] = minus_product(run[c], t, X[lane_in_quad()].x[c]);
    }

    __device__ void end_run()
    {
        STATIC_FOR (int c = 0; c < K; c++) sum[c] = sum[c] + run[c], run[c] = T{};
    }

    __device__ void store(RowOfX<T, K> *rows)
    {
        STATIC_FOR (int mask = 1; mask < QUAD; mask *= 2)
            STATIC_FOR (T &s : sum)
                s = s + by_parts(s, [=](auto x) { return __shfl_xor_sync(ALL_LANES, x, mask); });
        STATIC_FOR (int c = 0; c < K; c++)
            if (c % QUAD == lane_in_quad()) rows[quad_index()].x[c] = given[c / QUAD] + sum[c];
    }
};

// The tensor cores get the transposed product, so a quad holds columns of X, and a lane two rows of them.
template <class T, int K> struct Sums<T, K, true> {
    static constexpr int M = K / GROUP;
    T run[M][2] = {}, sum[M][2] = {}, given[M][2];

    template <class Rows> __device__ explicit Sums(Rows b)
    {
        each([&](int m, int e) { given[m][e] = b(2 * lane_in_quad() + e, m * GROUP + quad_index()); });
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
    {
        T x[M];
        STATIC_FOR (int m = 0; m < M; m++) x[m] = X[lane_in_quad()].x[m * GROUP + quad_index()];
        tensor_subtract(run, x, t);
    }

    __device__ void end_run()
    {
        each([&](int m, int e) { sum[m][e] = sum[m][e] + run[m][e], run[m][e] = T{}; });
    }

    __device__ void store(RowOfX<T, K> *rows) const
    {
        each([&](int m, int e) {
            rows[2 * lane_in_quad() + e].x[m * GROUP + quad_index()] = given[m][e] + (sum[m][e] + run[m][e]);
        });
    }

  private:
    template <class F> __device__ static void each(F f)
    {
        STATIC_FOR (int k = 0; k < 2 * M; k++) f(k / 2, k % 2);
    }
};
