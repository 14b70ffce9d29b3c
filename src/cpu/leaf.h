/* P A = L U for a panel on the CPU, by one thread or a thread pool. The result does not depend on their
 * number. */
#ifndef DLU_CPU_LEAF_H
#define DLU_CPU_LEAF_H

#include "base/matrix.h"
#include "base/thread_pool.h"

typedef struct cpu_team {
    thread_pool *pool;
    char *tiles; /* cpu_leaf_bytes, for the largest leaf; NULL to go column by column */
    int64_t leaf_width;

    /* For leaves that come from the GPU: buffers for one, and for all of ipiv. */
    void *pinned_leaf;
    int32_t *pinned_pivots;
    const failure *failure;
} cpu_team;

/* Never less for a larger A. */
int64_t cpu_leaf_bytes(matrix A, int64_t threads);

/* For A no wider than it is tall. */
void cpu_factor_leaf(const cpu_team *team, matrix A, pivots p);

#endif
