// The pivot search of pivot.cuh, in each group of LANES neighbouring lanes.
#pragma once

#include "kernels/common/pivot.cuh"

// A row's claim to be the pivot of column j. Those with none differ, so that they never tie.
template <class T> __device__ Candidate candidacy(T x, int position, int j, bool no_pivoting)
{
    const bool stands = unsigned(position - j) <= (no_pivoting ? 0U : INT_MAX);
    const Magnitude size = magnitude(x);
    return {{stands ? size.high : ~lane_index(), size.low}, position, 0};
}

template <int LANES> __device__ __noinline__ unsigned break_ties(bool level, unsigned low, int row)
{
    level &= low == group_max<LANES>(level ? low : 0);
    level &= ~row == group_max<LANES>(level ? ~row : INT_MIN);
    return __ballot_sync(ALL_LANES, level);
}

// The lane of the warp that is this group's among `winners`.
template <int LANES> __device__ int own_among(unsigned winners)
{
    const unsigned group = ALL_LANES >> (WARP - LANES) << (lane_index() & -LANES);
    return WARP - 1 - __clz(int(winners & group));
}

// The lane that has this group's best candidate. The leading bits nearly always decide.
template <int LANES> __device__ int winning_lane(Candidate mine)
{
    const bool level = mine.size.high == group_max<LANES>(mine.size.high);
    unsigned winners = __ballot_sync(ALL_LANES, level);
    if (__builtin_expect(__popc(winners) != WARP / LANES, 0))
        winners = break_ties<LANES>(level, mine.size.low, mine.row);
    return own_among<LANES>(winners);
}
