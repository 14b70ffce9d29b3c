// The pivot search: the largest magnitude wins, and of equals the first row, as IDAMAX has it. A NaN beats
// any number, so that every thread agrees and the NaN reaches U.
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
    const auto key = [](Magnitude m) { return int64_t(uint64_t(m.high) << 32 | m.low); };
    const int64_t x = key(a.size), y = key(b.size);
    return (x > y) | ((x == y) & (a.row < b.row));
}

// Where the interchange of rows j and `pivot` takes a row.
__device__ inline int interchanged(int row, int j, int pivot)
{
    return row == pivot ? j : row == j ? pivot : row;
}

// In each group of LANES neighbouring lanes.
template <int LANES, class Integer> __device__ Integer group_max(Integer x)
{
#if __CUDA_ARCH__ >= 800
    if constexpr (LANES == WARP) {
        x = __reduce_max_sync(ALL_LANES, x);
    } else
#endif
    { // CUDA 12.1 refuses a pragma straight after `else`
        STATIC_FOR (int distance = LANES / 2; distance > 0; distance /= 2)
            x = max(x, __shfl_xor_sync(ALL_LANES, x, distance));
    }
    return x;
}

template <class Integer> __device__ Integer warp_max(Integer x) { return group_max<WARP>(x); }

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

// Which of several candidates is best.
struct Choice {
    int index;
    bool doubtful; // an exact search might choose another
};

// Two rules for a contest. `keep` stores a candidate and `recall` loads one, as far as the rule needs them.
// With `choose`, a warp picks among candidates at(0) to at(count - 1), where count is at most MAX_COUNT.

template <class T> struct Exactly {
    __device__ static void keep(Candidate &place, Candidate c) { place = c; }
    __device__ static Candidate recall(const Candidate &place) { return place; }

    template <int MAX_COUNT, class At> __device__ static Choice choose(int count, At at)
    {
        Candidate mine = nobody();
        int index = 0;
        for (int i = lane_index(); i < count; i += WARP)
            if (beats(at(i), mine)) mine = at(i), index = i;
        const Candidate best = warp_best<T>(mine);
        return {warp_max(beats(best, mine) ? 0 : index), false};
    }
};

// By the leading bits of the magnitude alone, which nearly always decide. The choice is doubtful if they tie,
// or if the winner comes with doubts of its own, as a nonzero size.low.
struct Roughly {
    __device__ static void keep(Candidate &place, Candidate c) { place.size.high = c.size.high; }
    __device__ static Candidate recall(const Candidate &place) { return {{place.size.high, 0}, 0, 0}; }

    // The lowest bits give way to the index, so that one reduction finds both.
    template <int MAX_COUNT, class At> __device__ static Choice choose(int count, At at)
    {
        constexpr int PER_LANE = (MAX_COUNT + WARP - 1) / WARP, LOW = MAX_COUNT <= 16 ? 15 : 255;
        static_assert(MAX_COUNT <= LOW + 1);
        int key[PER_LANE], best = -1;
        bool doubts[PER_LANE], doubtful = false;
        STATIC_FOR (int k = 0; k < PER_LANE; k++) {
            const int i = min(k * WARP + lane_index(), count - 1);
            const Magnitude size = at(i).size;
            key[k] = (size.high & ~LOW) | i;
            doubts[k] = size.low != 0;
            best = k == 0 ? key[k] : max(best, key[k]);
        }
        best = warp_max(best);
        STATIC_FOR (int k = 0; k < PER_LANE; k++)
            doubtful |= ((key[k] ^ best) <= LOW) & (doubts[k] | (key[k] != best));
        return {best & LOW, bool(__any_sync(ALL_LANES, doubtful))};
    }
};
