/* Every choice that the batched routines make for speed. B is empty for getrf. */
#ifndef DLU_TUNING_BATCHED_H
#define DLU_TUNING_BATCHED_H

#include "base/batch.h"
#include "device.h"
#include "limits.h"

/* Whether host members are worth the trip to the GPU. */
bool pays_to_send_batch(bool factors, batch A, matrix B);

/* Whether the CPU should share out members, rather than have OpenBLAS's threads work on each. If so, the most
 * threads that are worth waking, and how many should copy a batch. */
bool pays_to_share_members(batch A);
int64_t member_threads(bool factors, batch A, matrix B, int64_t asked);
int64_t packing_threads(batch A, int64_t available);

/* Whether the CPU solves for one member's B by plain loops. */
bool pays_to_avoid_blas(matrix B);

/* Whether the whole GPU should work on one member after another. */
bool pays_to_take_one_by_one(bool factors, batch A, matrix B);

/* How many members go through the device together, if each takes this much workspace. */
int64_t group_size(int64_t count, int64_t bytes_each, bool copies_matrices);

/* The most columns that one kernel factors at A's height, and the most rows of a trsm. */
int64_t member_leaf_width(batch A);
enum { MEMBER_TRSM_ROWS = 128 };

/* Among how many blocks each member's columns are shared. */
int swap_parts(device_profile device, batch A);
int strip_parts(device_profile device, batch B);

solve_shape shape_of_solve(device_profile device, batch B);

#endif
