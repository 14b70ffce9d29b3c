/* P A = L U for a panel on the CPU, by one thread or a thread pool, and the update that follows. The result
 * does not depend on the number of threads. */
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

/* The same on the calling thread, and in tiles even if A is tiny, for which cpu_leaf_bytes counts none. */
void cpu_factor_in_tiles(char *tiles, matrix A, pivots p);

/* U12 = L11 \ A12;  A22 -= L21 U12, from the tiles that this left, for columns whose rows are already
 * swapped. Unless the panel is square, its width must be a multiple of tile_rows. */
int64_t cpu_apply_bytes(matrix U); /* of scratch, for the largest U12 */
void cpu_apply_tiles(char *tiles, matrix panel, matrix right, char *scratch);

#endif
