/* P A = L U, in place, by a thread pool and with no BLAS. The result does not depend on the number of
 * threads. */
#ifndef DLU_LU_GETRF_CPU_H
#define DLU_LU_GETRF_CPU_H

#include "cpu/leaf.h"

/* What the team's tiles must hold. Its leaf_width must be a multiple of tile_rows. */
int64_t getrf_by_blocks_bytes(matrix A, int64_t leaf_width, int64_t threads);

/* With `transposes`, a square A is in the other layout meanwhile. */
void getrf_by_blocks(const cpu_team *team, int threads, matrix A, pivots p, bool transposes);

#endif
