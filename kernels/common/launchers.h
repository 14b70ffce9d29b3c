/* The launchers, for the operations of src/gpu/gpu.h. No operand is empty. */
#ifndef DLU_KERNELS_COMMON_LAUNCHERS_H
#define DLU_KERNELS_COMMON_LAUNCHERS_H

#include "base/matrix.h"
#include "base/moduli.h"
#include "tuning/limits.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A stream, with the scratch that gpu.h describes. */
typedef struct queue {
    cudaStream_t stream;
    char *mailbox;
    size_t mailbox_bytes;
    int32_t *row_map;
    int32_t *device_info;
} queue;

/* Also fails if the library holds no code that the current device can run. */
cudaError_t find_largest_cluster(int *blocks);

cudaError_t launch_panel(queue q, leaf_shape shape, matrix A, pivots p);
cudaError_t launch_tall_panel(queue q, int multiprocessors, matrix A, pivots p);
cudaError_t launch_laswp(queue q, int max_blocks, bool is_short, matrix A, pivots p);
cudaError_t launch_permute_rows(queue q, matrix B, pivots p, direction d);
cudaError_t launch_trsm_few(queue q, int width, triangle T, matrix B);
cudaError_t launch_trsm_many(queue q, triangle given, matrix B);
cudaError_t launch_trsm_short(queue q, triangle given, matrix B);
cudaError_t launch_thin_gemm(queue q, matrix C, matrix A, matrix B);
/* Hopper only, for single precision and a column-major C. `scratch` holds split_bytes of A and of B. */
cudaError_t launch_split_gemm(queue q, tiling shape, char *scratch, matrix C, matrix A, matrix B);

/* The steps of a product from residues. The rows of `lines` are the lines. *worst only grows. */
cudaError_t launch_survey(queue q, matrix lines, float *log_norms, unevenness *worst);
cudaError_t launch_pack_residues(queue q, const moduli *m, planes to, matrix lines, const float *log_norms);
cudaError_t launch_multiply_planes(queue q, tiling shape, const moduli *m, int parts, planes C, planes A,
                                   planes B); /* Hopper only */
cudaError_t launch_combine_residues(queue q, const moduli *m, matrix C, planes from, const float *of_rows,
                                    const float *of_columns);

cudaError_t launch_transpose(queue q, matrix A);

/* `to` and `from` have one shape, and any layouts and leading dimensions. */
cudaError_t launch_copy_tiles(queue q, matrix to, matrix from);
cudaError_t launch_find_info(queue q, matrix LU, pivots p, int32_t *info, int32_t *copy);

#ifdef __cplusplus
}
#endif
#endif
