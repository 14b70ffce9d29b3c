/* One batch of square systems, and those who factor and solve it. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "machine.h"

/* A and B describe the first member. The others follow with no gap. */
typedef struct trial {
    const machine *gpu;
    dlu_handle *handle;
    dlu_options options;
    dlu_trans trans;
    bool by_pointers;
    int64_t count;
    matrix A, B, given_A, given_B; /* the given ones are on the device */
    void **list_A, **list_B;       /* on the device */
    int32_t *ipiv, *info;
} trial;

typedef struct contender {
    void (*factor)(const trial *t), (*solve)(const trial *t);
} contender;
extern const contender batched_dlu, batched_cublas, looped_dlu;

static inline matrix nth(matrix first, int64_t k)
{
    first.data += (size_t)k * bytes_of(first);
    return first;
}

#endif
