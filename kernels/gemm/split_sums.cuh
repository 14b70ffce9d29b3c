// How both kernels for split operands (split.cuh) finish their sums, and subtract them from C.
//
// Tensor cores truncate as they add, so a sum of terms of one sign comes out too small: by 8 units of
// round-off over 128 terms, which a condition number then multiplies. The hi hi terms are therefore summed
// there only over one stage, and the stages are added with rounding. The other terms are too small to matter
// so.
#pragma once

#include "split.cuh"

// What truncation still takes from a stage's sum, on average, is given back. With no low parts, as for small
// integers, the sum is likely to be exact, and stays as it is. So does Inf, whose low part is NaN.
__device__ inline float combined(float high, float low, float truncation)
{
    const float mean_loss = truncation * 0x1p-24F * LOW_PART_SCALE;
    return low == 0 || isinf(high) ? high : fma(fma(high, mean_loss, low), 1 / LOW_PART_SCALE, high);
}

// By 256 threads.
__device__ inline void prefetch_tile(View<float> C, int2 tile)
{
    constexpr int CACHE_LINE = 128 / sizeof(float), HALF = SPLIT_TILE / 2;
    const int64_t j = int64_t(tile.y) * SPLIT_TILE + threadIdx.x % SPLIT_TILE;
    const int64_t top = int64_t(tile.x) * SPLIT_TILE + threadIdx.x / SPLIT_TILE * HALF;
    STATIC_FOR (int i = 0; i < HALF; i += CACHE_LINE)
        if (C.holds(top + i, j)) prefetch_line(&C(top + i, j));
}

// A thread has two rows, eight apart, of two neighbouring columns in every eight.
template <bool IS_WHOLE, int SUMS, class F>
__device__ void for_each_place(View<float> C, int top, int left, F f)
{
    float *column = C.data + top + left * C.col_step;
    STATIC_FOR (int j = 0; j < 2 * SUMS; j += 8, column += 8 * C.col_step)
        STATIC_FOR (int s = 0; s < 4; s++)
            if (IS_WHOLE || (s / 2 * 8 < C.rows - top && j + s % 2 < C.cols - left))
                f(j / 2 + s, column + s % 2 * C.col_step + s / 2 * 8);
}

template <bool IS_WHOLE, int SUMS>
__device__ void subtract_at(const SplitProduct &p, int top, int left, const float (&sum)[SUMS])
{
    float c[SUMS] = {};
    for_each_place<IS_WHOLE, SUMS>(p.C, top, left, [&](int s, const float *place) { c[s] = __ldcs(place); });
    STATIC_FOR (int s = 0; s < SUMS; s++) { // not by __ldg, which would be put off until each store
        const float2 pair = *reinterpret_cast<const float2 *>(p.b.unscale + left + s / 4 * 8);
        const float root = p.a.unscale[top + s / 2 % 2 * 8] * (s % 2 ? pair.y : pair.x);
        c[s] = fma(-sum[s] * root, root, c[s]);
    }
    for_each_place<IS_WHOLE, SUMS>(p.C, top, left, [&](int s, float *place) { __stcs(place, c[s]); });
}

// A warp's 16 rows and 2 SUMS columns, from this row and column of the tile.
template <int SUMS>
__device__ void subtract(const SplitProduct &p, int2 tile, int row, int column, const float (&sum)[SUMS])
{
    const int top = tile.x * SPLIT_TILE + row + lane_index() / 4,
              left = tile.y * SPLIT_TILE + column + lane_index() % 4 * 2;
    if (tile.x < p.C.rows / SPLIT_TILE && tile.y < p.C.cols / SPLIT_TILE)
        subtract_at<true>(p, top, left, sum);
    else
        subtract_at<false>(p, top, left, sum);
}
