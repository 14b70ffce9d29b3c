/* The choices that depend on the CPU and on the link to the GPU. */
#ifndef DLU_TUNING_HOST_H
#define DLU_TUNING_HOST_H

#include "base/matrix.h"

/* Roughly how many real products a call makes for each element of A. B is empty for getrf. */
double products_per_element(bool factors, matrix A, matrix B);

/* Whether host data is worth the trip to the GPU. */
bool pays_to_use_gpu(bool factors, matrix A, matrix B);

static inline bool prefers_gpu(bool factors, matrix A, memory_kind kind, matrix B)
{
    return !is_on_host(kind) || pays_to_use_gpu(factors, A, B);
}

/* The size of the thread pool, given the caller's option, and how many threads share a copy or a leaf. */
int64_t pool_threads(int64_t asked);
int64_t copy_threads(matrix A, int64_t available);
int64_t leaf_threads(matrix A, int64_t available); /* each has at least as many rows as a leaf has columns */

/* Of the leaves of A on the CPU; 1 if it is too tall for a copy of a wider one. */
int64_t cpu_leaf_width(dlu_mode mode, matrix A);

/* Of a leaf's tiles: a column of one fills two of the widest vectors. */
enum { CHUNK_BYTES = 128 };
static inline int64_t tile_rows(dlu_type type) { return CHUNK_BYTES / element_bytes(type); }

/* Whether the CPU has 32 vectors of 64 bytes. */
static inline bool has_wide_vectors(void)
{
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512f");
#else
    return false;
#endif
}

/* For DLU_CPU's getrf, where BLAS would use so many `cores`: whether it goes by blocks rather than by
 * recursion over BLAS, their width, and how many threads share them. */
bool pays_to_use_blocks(matrix A, int64_t cores);
int64_t block_width(matrix A, int64_t cores);
int64_t block_threads(matrix A, int64_t cores);
bool pays_to_transpose_blocks(matrix A, int64_t cores); /* in place, and back */

/* Whether plain loops are quicker than the leaf's tiles, and than BLAS. */
static inline bool is_tiny_leaf(matrix A)
{
    return A.rows <= (is_complex(A.type) ? (is_single(A.type) ? 12 : 20) : is_single(A.type) ? 22 : 30);
}
static inline bool is_tiny_trsm(matrix B) { return B.rows == 1 || (B.rows <= 16 && B.cols <= 2); }

/* A second column finds a small triangle in the cache. */
static inline bool pays_to_solve_by_columns(matrix B)
{
    return B.cols == 1 || (B.cols == 2 && B.rows <= 256);
}

/* Whether a triangular solve is left to BLAS, and how many threads share it if not. */
bool pays_to_solve_by_blas(matrix B);
int64_t solve_threads(matrix B);
int64_t gemv_threads(matrix A);
bool pays_to_share_solve(matrix LU, matrix B); /* and so to start the threads */

/* Whether a host matrix goes through the staging pipeline, and the size of a slot for it. */
bool pays_to_pipeline(matrix A);
int64_t slot_bytes(matrix A);

/* Of a slot's contents, the most that a thread copies at a time. That stays in its core's cache. */
int64_t portion_bytes(matrix slot, int threads);

/* Whether copies through slots of this size are written past the cache. */
bool pays_to_bypass_cache(int64_t slot);

/* Whether a pipelined A's slabs become row-major on the device. */
bool pays_to_transpose_slab(dlu_mode mode, matrix A, matrix slab);

/* Whether slabs of this width wait for the link more than for the products, and so need the memory. */
bool is_bound_by_link(dlu_type type, int64_t slab_cols);

enum { SLAB_STEP = 128 }; /* whole tiles of a product */

/* Of the first slab: the columns factored while the others arrive, and how many arrive at once. */
int64_t head_width(matrix slab);
int64_t arrival_width(matrix slab);

/* The fewest finished rows to download during a factorization. */
int64_t rows_worth_sending(matrix A);

/* Of the panels that pass a slab of this width. A power of two. */
int64_t panel_buffer_width(int64_t slab_cols);

#endif
