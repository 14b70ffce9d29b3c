/* The seam of gpu.h, for batches: each operation does the same to every member, of which there is at least
 * one. Lists and members are in device or managed memory, but for a copy's members and an outcome, which may
 * be pinned. Only the product needs scratch: its lane's for BLAS. */
#ifndef DLU_GPU_BATCHED_H
#define DLU_GPU_BATCHED_H

#include "../gpu.h"
#include "batch.h"

/* Between batches of one shape and layout. The members need only be aligned as their real numbers are. */
void gpu_copy_members(gpu *g, lane l, batch to, batch from);

/* P A = L U, for A of at most TALLEST_MEMBER rows. Unless the pivots start at row 0, only an info that is
 * still 0 is changed. */
void gpu_factor_members(gpu *g, lane l, batch A, batch_pivots p, outcome out);

/* A = P A, for pivots that a factorization made, and A of at most TALLEST_MEMBER rows. */
void gpu_swap_members(gpu *g, lane l, batch A, batch_pivots p);

/* B = L \ B, for the unit lower triangle of at most STRIP_THREADS rows. */
void gpu_substitute_members(gpu *g, lane l, batch L, batch B);

/* C -= A B, all in one layout. If they have lists, `lists` is room for three more. */
void gpu_subtract_products(gpu *g, lane l, batch C, batch A, batch B, char **lists);

/* All of getrs, for LU of at most TALLEST_MEMBER rows. A member's B is kept unless its info is 0. */
void gpu_solve_members(gpu *g, lane l, dlu_trans trans, batch LU, batch_pivots p, batch B, outcome out);

#endif
