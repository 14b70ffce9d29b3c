#include "host.h"

#include "gpu.h"

#include <math.h>

enum { POOL_THREADS = 16, WIDEST_LEAF = 256, LARGEST_LEAF_BYTES = 256 * MIB };

static int64_t clamp(int64_t x, int64_t low, int64_t high) { return imax(low, imin(x, high)); }

double products_per_element(bool factors, matrix A, matrix B)
{
    return ((factors ? (double)diagonal_length(A) / 3 : 0) + (double)B.cols) * (is_complex(A.type) ? 4 : 1);
}

/* There must be many products, and each element that crosses to the GPU must take part in enough of them. But
 * the link also reads a large matrix faster than one core works through it. */
bool pays_to_use_gpu(bool factors, matrix A, matrix B)
{
    const double depth = products_per_element(factors, A, B);
    const double products = depth * (double)A.rows * (double)A.cols;
    if (!factors)
        return (B.cols >= 4 && A.rows >= 16 && products >= (B.cols < 16 ? 1e6 : 3e5)) ||
               (B.cols > 0 && packed_bytes(A) >= 8 * MIB);
    return (depth >= 32 && products >= (is_complex(A.type) ? 1.4e6 : 1e6)) ||
           (A.rows > A.cols && packed_bytes(A) >= MIB);
}

/* Each core copies only a few GB/s. */
int64_t pool_threads(int64_t asked) { return asked > 0 ? asked : POOL_THREADS; }
int64_t copy_threads(matrix A, int64_t available)
{
    return clamp(packed_bytes(A) / (64 * KIB), 1, available);
}

/* A thread that loses its CPU holds up all the others, so a large thread pool leaves some CPUs free. */
int64_t leaf_threads(matrix A, int64_t available)
{
    const int64_t size = imin(available, WIDEST_LEAF);
    return clamp(A.rows / WIDEST_LEAF, 1, imin(size, imax(12, size * 3 / 4)));
}

int64_t cpu_leaf_width(dlu_mode mode, matrix A)
{
    /* Past a small matrix, the wider products are for the GPU or for OpenBLAS's threads. */
    const int64_t width = mode == DLU_HYBRID ? 64 : A.rows <= WIDEST_LEAF ? WIDEST_LEAF : 32;
    const int64_t fits = LARGEST_LEAF_BYTES / (imax(A.rows, 1) * element_bytes(A.type));
    return fits < 8 ? 1 : clamp(diagonal_length(A), 1, imin(width, fits)); /* tiles are at least 8 wide */
}

bool pays_to_use_blocks(matrix A, int64_t cores)
{
    const int64_t k = diagonal_length(A);
    const int64_t smallest = cores == 1 ? WIDEST_LEAF + 1 : is_complex(A.type) ? 128 : 192;
    /* A block is for one thread, so a tall matrix has too few; and a wide one has too many to search. */
    if (cores == 0 || k < smallest || imax(A.rows, A.cols) > 4 * k) return false;
    /* Large products are left to OpenBLAS if it has many more threads than the pool, or the faster kernel. */
    if (cores > POOL_THREADS * 3 / 2) return k <= 3072;
    return has_wide_vectors() || k <= 768 * (cores - 1);
}

/* In a row-major A, neighbouring blocks meet in every row, so their threads contend for cache lines. */
bool pays_to_transpose_blocks(matrix A, int64_t cores)
{
    return A.layout == DLU_ROW_MAJOR && A.rows == A.cols && cores >= 8;
}

/* Deep products are efficient, but the chain of panels must not outlast the updates. Blocks that stay
 * row-major are wider, and so meet less often. */
int64_t block_width(matrix A, int64_t cores)
{
    const int64_t k = diagonal_length(A),
                  widening = A.layout == DLU_ROW_MAJOR && !pays_to_transpose_blocks(A, cores) ? 2 : 1;
    const int64_t narrowest = widening * (is_complex(A.type) ? 16 : 32);
    const int64_t efficient = imin(widening * clamp((int64_t)(2.5 * sqrt((double)k)), 64, 192), WIDEST_LEAF);
    return round_up(clamp(k / (4 * imin(cores, POOL_THREADS)), narrowest, efficient), tile_rows(A.type));
}

int64_t block_threads(matrix A, int64_t cores) { return clamp(diagonal_length(A) / 32, 1, cores); }

/* Single columns take no threads there. Many columns repay BLAS's copy of the triangle, and its threads. */
bool pays_to_solve_by_blas(matrix B)
{
    /* OpenBLAS keeps such a B to one thread too, and its kernel makes better use of narrow vectors. */
    if (!has_wide_vectors() && !is_complex(B.type) && B.rows * B.cols < 1024) return true;
    const bool is_small = B.rows <= (has_wide_vectors() ? 1536 : 128);
    return pays_to_solve_by_columns(B) || B.cols > (is_small ? 256 : 32);
}

/* Each group of columns reads the triangle, and has a chain of pieces that only a few threads can share. */
int64_t solve_threads(matrix B)
{
    const int64_t groups = ceil_div(B.cols, tile_rows(B.type));
    return imax(1, groups * B.rows / 128 * imin(B.rows * element_bytes(B.type), 4 * KIB) / (4 * KIB));
}

int64_t gemv_threads(matrix A) { return imax(1, packed_bytes(A) / MIB); }

bool pays_to_share_solve(matrix LU, matrix B)
{
    if (B.cols == 1) return gemv_threads(block(LU, 0, 0, B.rows / 2, B.rows / 2)) > 1;
    return B.cols > 1 && !pays_to_solve_by_blas(B) && solve_threads(B) > 1;
}

bool pays_to_pipeline(matrix A) { return packed_bytes(A) >= MIB; }

int64_t slot_bytes(matrix A)
{
    const int64_t small = clamp(packed_bytes(A) / 4, 1, 2 * MIB);
    return round_up(clamp(packed_bytes(A) / 16, small, 16 * MIB), 4 * KIB);
}

int64_t portion_bytes(matrix slot, int threads)
{
    return clamp(packed_bytes(slot) / (4 * threads), 32 * KIB, 256 * KIB);
}

/* Smaller slots would then stay in the cores' caches, where the device writes slowly. */
bool pays_to_bypass_cache(int64_t slot) { return slot >= 8 * MIB; }

bool pays_to_transpose_slab(dlu_mode mode, matrix A, matrix slab)
{
    const int64_t k = diagonal_length(A);
    const bool is_part = slab.cols < A.cols; /* and so has the interchanges of other slabs to take as well */
    return !is_empty(slab) && (is_part ? mode == DLU_NATIVE : pays_to_transpose(mode, block(A, 0, 0, k, k)));
}

bool is_bound_by_link(dlu_type type, int64_t slab_cols)
{
    return slab_cols < (type == DLU_F64 ? 16384 : 4096);
}

int64_t head_width(matrix slab)
{
    /* From about 4096 real columns on, applying them to a column takes as long as its upload. */
    const int64_t k = diagonal_length(slab), deep_enough = 4096 / (is_complex(slab.type) ? 2 : 1);
    return k < 2048 ? k : imin(round_up(k / 3, 2 * SLAB_STEP), deep_enough);
}

int64_t arrival_width(matrix slab) { return imax(head_width(slab), slab.cols / 16); }

int64_t rows_worth_sending(matrix A) { return clamp(A.rows / 4, 32, imax(1024, A.rows / 16)); }

int64_t panel_buffer_width(int64_t slab_cols)
{
    return imin(power_at_most(slab_cols / (slab_cols < 1024 ? 3 : 6)), 2048);
}
