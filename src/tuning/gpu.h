/* The sizes that are chosen for the speed of getrf and getrs on the GPU. */
#ifndef DLU_TUNING_GPU_H
#define DLU_TUNING_GPU_H

#include "device.h"
#include "limits.h"

/* Whether to factor a column-major matrix in row-major storage, where interchanges cost less. */
bool pays_to_transpose(dlu_mode mode, matrix A);

/* Whether its panels are read so often that it pays to factor a column-major copy. */
bool is_very_tall(matrix A);

/* Columns in the first panel of `trailing`. In hybrid mode no later panel is wider. */
int64_t panel_width(device_profile device, dlu_arithmetic arithmetic, dlu_mode mode, int64_t block_size,
                    matrix trailing, bool no_pivoting);

/* Where a recursion cuts n > 1 rows or columns. */
int64_t split_point(int64_t n);

/* The most columns that gpu_factor_leaf takes at A's height, and how it spreads them over the device. */
int64_t leaf_width(device_profile device, matrix A, bool no_pivoting);
leaf_shape shape_of_leaf(device_profile device, dlu_arithmetic arithmetic, matrix A, stream_id id);

/* The most blocks for a leaf with no pivoting. */
int unpivoted_blocks(device_profile device, matrix A);

/* Which takes longer by far, a panel of this height or the update beside it. */
typedef enum bottleneck { THE_PANEL, NEITHER, THE_UPDATE } bottleneck;
bottleneck bottleneck_at(device_profile device, dlu_arithmetic arithmetic, matrix panel);

/* Whether work on this many rows of B is for the kernels for few rows and very many columns. */
bool is_short(int64_t rows, matrix B);

/* The most blocks for gpu_laswp. */
int laswp_blocks(device_profile device, matrix A, stream_id id);

/* Whether a solve is all launches, so that the batched kernel's single one is quicker. */
bool is_tiny_solve(matrix B);

/* The most rows that gpu_trsm takes at B's width. */
int64_t trsm_rows(matrix B);

/* The most columns of B for a block of the kernel for few columns, or 0 for the kernel for many. */
int trsm_width(device_profile device, matrix B);

/* Whether C -= A B is one for the thin product kernel. */
bool is_thin_gemm(matrix C, matrix A);

/* The most terms that cuBLAS sums in one chain. Their rounding errors grow as its square root, while
 * shallower products read C more often. */
int64_t deepest_native_gemm(matrix C);

/* Scratch for a copy of a product's operand, and whether a column-major C -= A B should use it for B. */
int64_t operand_copy_bytes(bool factors, matrix A, matrix B);
bool pays_to_copy_operand(matrix C, matrix A, matrix B, size_t scratch);

/* Of each stream's mailbox, for work on A and B. */
size_t mailbox_bytes(bool factors, matrix A, matrix B);

#endif
