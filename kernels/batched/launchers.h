/* The launchers for the batched operations of src/gpu/gpu.h. Each takes at least one member. */
#ifndef DLU_KERNELS_BATCHED_LAUNCHERS_H
#define DLU_KERNELS_BATCHED_LAUNCHERS_H

#include "base/batch.h"
#include "kernels/common/launchers.h"
#include "tuning/limits.h"

#ifdef __cplusplus
extern "C" {
#endif

/* For members of at most WARP rows and columns, and for those of at most TALLEST_MEMBER rows. */
cudaError_t launch_factor_small(queue q, batch A, batch_pivots p, batch_info out);
cudaError_t launch_factor_strips(queue q, batch A, batch_pivots p, batch_info out);

/* M is LU, transposed unless trans is DLU_NO_TRANS. By strips, it has at most STRIP_THREADS rows. */
typedef struct batch_system {
    dlu_trans trans;
    batch M, B;
    batch_pivots p;
    batch_info out;
} batch_system;
cudaError_t launch_solve_tiles(queue q, solve_shape shape, batch_system s);
cudaError_t launch_solve_strips(queue q, int parts, batch_system s);

cudaError_t launch_trsm_batched(queue q, int parts, batch L, batch B);
cudaError_t launch_laswp_batched(queue q, int parts, batch A, batch_pivots p);
cudaError_t launch_send_list(queue q, char **to, char *const *from, int64_t count);
cudaError_t launch_copy_members(queue q, batch to, batch from);

/* The addresses of the members of C, then of A, then of B. */
cudaError_t launch_list_members(queue q, char **lists, batch C, batch A, batch B);

#ifdef __cplusplus
}
#endif
#endif
