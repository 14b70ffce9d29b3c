/* One batch of square systems, and the libraries that factor and solve it. */
#ifndef BENCH_BATCH_H
#define BENCH_BATCH_H

#include "problem.h"

/* A and B describe the first member. The others follow with no gap. */
typedef struct batch {
    const machine *machine;
    problem problem;
    dlu_handle *handle;
    dlu_options options;
    bool by_pointers;
    int64_t count;
    matrix A, B, given_A, given_B; /* the given ones are in the machine's own memory, like the lists */
    void **list_A, **list_B;
    int32_t *ipiv, *info;
} batch;

typedef struct batch_contender {
    void (*factor)(const batch *t), (*solve)(const batch *t);
} batch_contender;
extern const batch_contender batched_dlu, batched_cublas, looped_dlu;

static inline matrix nth(matrix first, int64_t k)
{
    first.data += (size_t)k * bytes_of(first);
    return first;
}

#endif
