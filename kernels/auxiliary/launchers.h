/* The launchers for the passes of src/gpu/gpu.h. A pass that sums gives each sum `sharers` threads, a power
 * of two. */
#ifndef DLU_KERNELS_AUXILIARY_LAUNCHERS_H
#define DLU_KERNELS_AUXILIARY_LAUNCHERS_H

#include "base/scaled.h"
#include "kernels/common/launchers.h"

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t launch_measure(queue q, int sharers, extent *columns, scaled S);
cudaError_t launch_subtract_with_sizes(queue q, int sharers, matrix R, matrix W, scaled S, matrix Y,
                                       bool is_precise);
cudaError_t launch_assess(queue q, int sharers, assessment out, matrix R, matrix W, matrix Y,
                          const margin *margins);
cudaError_t launch_orthogonalize(queue q, int sharers, matrix V, matrix Q, int64_t rows);
cudaError_t launch_convert(queue q, matrix to, conversion how, scaled from);
cudaError_t launch_convert_each(queue q, const assignment *list, int count);
cudaError_t launch_gather_rows(queue q, matrix to, matrix from, const int32_t *rows);
cudaError_t launch_overwrite(queue q, matrix A, blank pattern);

#ifdef __cplusplus
}
#endif
#endif
