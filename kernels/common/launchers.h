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

/* Finds two of the device_facts, in the stream's context. Fails if the library holds no code that runs there.
 */
cudaError_t inspect_kernels(cudaStream_t stream, int *built_for, int *largest_cluster);

cudaError_t launch_panel(queue q, leaf_shape shape, matrix A, pivots p);
cudaError_t launch_tall_panel(queue q, int multiprocessors, matrix A, pivots p);
cudaError_t launch_unpivoted(queue q, int max_blocks, matrix A, pivots p);
cudaError_t launch_laswp(queue q, int max_blocks, bool is_short, matrix A, pivots p);
cudaError_t launch_permute_rows(queue q, matrix B, pivots p, direction d);
cudaError_t launch_trsm_few(queue q, int width, triangle T, matrix B);
cudaError_t launch_trsm_many(queue q, triangle given, matrix B);
cudaError_t launch_trsm_short(queue q, triangle given, matrix B);
cudaError_t launch_thin_gemm(queue q, matrix C, matrix A, matrix B);

/* For single precision and a column-major C, from capability 8.0 on. `scratch` holds SPLIT_HEADER_BYTES, and
 * split_bytes of A and of B. */
typedef struct tensor_cores {
    bool has_wgmma;
    float truncation;
} tensor_cores;
cudaError_t launch_split_gemm(queue q, tiling shape, tensor_cores cores, char *scratch, matrix C, matrix A,
                              matrix B);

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
