#include "batch_tuning.h"

#include "host_tuning.h"

#include <stdlib.h>
static int64_t knob(const char *name, int64_t otherwise)
{
    return getenv(name) ? atoll(getenv(name)) : otherwise;
}

enum { KIB = 1 << 10, MIB = 1 << 20 };

/* Real products for each element of A, and for the whole batch. */
static double depth_of(bool factors, matrix A, matrix B)
{
    return ((factors ? (double)diagonal_length(A) / 3 : 0) + (double)B.cols) * (is_complex(A.type) ? 4 : 1);
}

static double products_in(bool factors, batch A, matrix B)
{
    return depth_of(factors, A.shape, B) * (double)A.shape.rows * (double)A.shape.cols * (double)A.count;
}

bool pays_to_send_batch(bool factors, batch A, matrix B)
{
    return pays_to_use_gpu(factors, A.shape, B) ||
           (depth_of(factors, A.shape, B) >= 16 && products_in(factors, A, B) >= 2e7);
}

bool pays_to_share_members(batch A)
{
    return most(A.shape.rows, A.shape.cols) <= (A.count >= 4 ? 1024 : 256);
}

int64_t member_threads(bool factors, batch A, matrix B, int64_t asked)
{
    const double products_for_calling = 2000;
    const double work = products_in(factors, A, B) + products_for_calling * (double)A.count;
    return work < 5e5 || A.count == 1 ? 1 : crew_threads(asked);
}

int64_t packing_threads(batch A, int64_t available)
{
    return least(copy_threads(as_column(packed_batch(A, NULL)), available), A.count);
}

bool pays_to_take_one_by_one(bool factors, batch A, matrix B)
{
    const int64_t n = diagonal_length(A.shape);
    if (knob("NOLOOP", 0)) return false;
    if (factors) return n > 64 && A.count <= 2;
    return n > STRIP_THREADS ? B.cols > 64 || A.count <= 2 : n > 128 && A.count == 1;
}

int64_t group_size(int64_t count, int64_t bytes_each, bool copies_matrices)
{
    const int64_t most_members = least(256 * MIB / most(bytes_each, 16), count);
    if (!copies_matrices) return most(most_members, 1);

    /* Several groups let the copies overlap, but each must still keep the kernels busy. */
    const int64_t wanted = most(least(count / 4, 16 * MIB / bytes_each), most(MIB / bytes_each, 16));
    return most(least(wanted, most_members), 1);
}

int64_t member_leaf_width(batch A)
{
    const int64_t rows = A.shape.rows;
    return rows <= 192                 ? knob("L0", 192)
           : rows <= 256               ? knob("L1", 128)
           : rows <= STRIP_THREADS     ? knob("L2", 128)
           : rows <= 2 * STRIP_THREADS ? knob("L3", 64)
                                       : knob("L4", 32);
}

int64_t member_triangle_rows(void) { return knob("TRI", 128); }

/* As many as there are pieces, but no more than it takes to fill the device this many times. */
static int parts_to_fill(gpu_traits device, batch A, int64_t piece, int64_t times)
{
    return (int)most(least(pieces(A.shape.cols, piece), pieces(times * device.multiprocessors, A.count)), 1);
}

int swap_parts(gpu_traits device, batch A) { return parts_to_fill(device, A, 16, knob("SWAP", 8)); }
int strip_parts(gpu_traits device, batch B) { return parts_to_fill(device, B, WIDEST_STRIP, 256); }

solve_shape shape_of_solve(gpu_traits device, batch B)
{
    const int64_t n = B.shape.rows, nrhs = B.shape.cols;
    if (n > WARP / 2 && n <= STRIP_THREADS && nrhs > knob("MANY", 2 * TILE_COLUMNS))
        return (solve_shape){.parts = strip_parts(device, B)};

    const bool has_room = n * TILE_COLUMNS * element_bytes(B.shape.type) <= TILE_SOLUTION_BYTES;
    const int columns = nrhs > 1 && has_room ? TILE_COLUMNS : 1;
    const int64_t tiles = pieces(n, WARP);
    return (solve_shape){.columns = columns,
                         .warps = (int)least(pieces(tiles, knob("TPW", 1)), STRIP_THREADS / WARP),
                         .parts = parts_to_fill(device, B, columns, 64)};
}
