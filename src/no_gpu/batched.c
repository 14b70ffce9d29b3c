/* gpu_batched.h for a build without CUDA, where none of it is ever called. */
#include "../batched/gpu_batched.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

void gpu_copy_members(gpu *g, lane l, batch to, batch from) {}
void gpu_factor_members(gpu *g, lane l, batch A, batch_pivots p, outcome out) {}
void gpu_swap_members(gpu *g, lane l, batch A, batch_pivots p) {}
void gpu_substitute_members(gpu *g, lane l, batch L, batch B) {}
void gpu_subtract_products(gpu *g, lane l, batch C, batch A, batch B, char **lists) {}
void gpu_solve_members(gpu *g, lane l, dlu_trans trans, batch LU, batch_pivots p, batch B, outcome out) {}

/* NOLINTEND(misc-unused-parameters) */
