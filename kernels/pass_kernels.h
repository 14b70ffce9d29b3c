/* The launchers for src/passes.h. A pass that sums gives each sum `sharers` threads, a power of two. */
#ifndef DLU_PASS_KERNELS_H
#define DLU_PASS_KERNELS_H

#include "../src/passes.h"
#include "kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t launch_measure(queue q, int sharers, extent *columns, scaled S);
cudaError_t launch_subtract_with_sizes(queue q, int sharers, matrix R, matrix W, scaled S, matrix Y,
                                       bool is_precise);
cudaError_t launch_compare(queue q, int sharers, backward_error *errors, matrix R, matrix W,
                           const margin *margins);
cudaError_t launch_orthogonalize(queue q, int sharers, matrix V, matrix Q, int64_t rows);
cudaError_t launch_convert(queue q, matrix to, conversion how, scaled from);
cudaError_t launch_overwrite(queue q, matrix A, blank pattern);

#ifdef __cplusplus
}
#endif
#endif
