/* Arithmetic on sizes. Also read by kernels/, where min and max are CUDA's own. */
#ifndef DLU_BASE_INTEGERS_H
#define DLU_BASE_INTEGERS_H

#include <stdint.h>

static inline int64_t imin(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t imax(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t ceil_div(int64_t total, int64_t piece) { return (total + piece - 1) / piece; }
static inline int64_t round_up(int64_t x, int64_t step) { return ceil_div(x, step) * step; }

/* Of each of as few parts as `limit` allows, all about as long, in whole steps. */
static inline int64_t even_part(int64_t length, int64_t limit, int64_t step)
{
    return round_up(ceil_div(length, ceil_div(length, limit)), step);
}

/* The largest power of two that is at most x, or else 1. */
static inline int64_t power_at_most(int64_t x)
{
    int64_t power = 1;
    while (2 * power <= x) power *= 2;
    return power;
}

enum { KIB = 1 << 10, MIB = 1 << 20 };

/* Knuth's generator. Its high bits are the good ones. */
static inline uint64_t next_random(uint64_t state)
{
    return state * 6364136223846793005U + 1442695040888963407U;
}

#endif
