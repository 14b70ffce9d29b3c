// The pivot search: the largest magnitude wins, and of equals the first row, as IDAMAX has it.
#pragma once

#include "launch.cuh"

#include <climits>

struct alignas(16) Candidate {
    Magnitude size;
    int row;
    unsigned tag; // the user's own
};

__device__ inline Candidate nobody() { return {{-1, 0}, INT_MAX, 0}; }

__device__ inline bool beats(Candidate a, Candidate b)
{
    const int64_t x = int64_t(a.size.high) << 32 | a.size.low, y = int64_t(b.size.high) << 32 | b.size.low;
    return (x > y) | ((x == y) & (a.row < b.row));
}

template <class Integer> __device__ Integer warp_max(Integer x)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, x);
#else
    for (int distance = WARP / 2; distance > 0; distance /= 2) x = max(x, __shfl_xor_sync(ALL_LANES, x, distance));
    return x;
#endif
}

// The best of a warp's candidates for elements of type T, in every lane and with no branch.
template <class T> __device__ Candidate warp_best(Candidate mine)
{
    Candidate best = {{warp_max(mine.size.high), 0}, 0, 0};
    bool level = mine.size.high == best.size.high;
    if (!IS_SINGLE<T>) {
        best.size.low = warp_max(level ? mine.size.low : 0);
        level &= mine.size.low == best.size.low;
    }
    best.row = ~warp_max(level ? ~mine.row : ~INT_MAX);
    return best;
}

// The lane that holds it. The high words nearly always decide.
template <class T> __device__ int best_lane(Candidate mine)
{
    unsigned lanes = __ballot_sync(ALL_LANES, mine.size.high == warp_max(mine.size.high));
    if (lanes & (lanes - 1)) return __ffs(int(__ballot_sync(ALL_LANES, mine.row == warp_best<T>(mine).row) & lanes)) - 1;
    return WARP - 1 - __clz(int(lanes));
}
