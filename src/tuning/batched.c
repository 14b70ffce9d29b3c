#include "batched.h"

#include "host.h"

static double products_in(bool factors, batch A, matrix B)
{
    return products_per_element(factors, A.shape, B) * (double)A.shape.rows * (double)A.shape.cols *
           (double)A.count;
}

bool pays_to_send_batch(bool factors, batch A, matrix B)
{
    const double bytes = (double)packed_bytes(A.shape) * (double)A.count;
    return pays_to_use_gpu(factors, A.shape, B) || (factors && bytes >= 16 * MIB) ||
           (products_per_element(factors, A.shape, B) >= 16 && products_in(factors, A, B) >= 2e7);
}

bool pays_to_share_members(batch A)
{
    return imax(A.shape.rows, A.shape.cols) <= (A.count >= 4 ? 1024 : 256);
}

int64_t member_threads(bool factors, batch A, matrix B, int64_t asked)
{
    const double products_for_calling = 2000;
    const double work = products_in(factors, A, B) + products_for_calling * (double)A.count;
    return work < 5e5 || A.count == 1 ? 1 : pool_threads(asked);
}

/* BLAS takes a lock in every call, for which the threads would queue. */
bool pays_to_avoid_blas(matrix B)
{
    return B.rows * B.rows * B.cols * (is_complex(B.type) ? 4 : 1) <= 1 << 15;
}

int64_t packing_threads(batch A, int64_t available)
{
    return imin(copy_threads(as_column(packed_batch(A, NULL)), available), A.count);
}

/* One member takes the batched kernels about as long as these counts take the loop. */
bool pays_to_take_one_by_one(bool factors, batch A, matrix B)
{
    const int64_t m = A.shape.rows, size = imax(m, A.shape.cols);
    if (size <= WARP) return false;
    if (!factors) return (m > STRIP_THREADS && B.cols > 256) || (m > 64 && A.count <= 1 + m / 300);
    const int64_t for_real = size <= 64 ? 1 : size <= 256 ? 2 : size <= 1024 ? 3 : 4;
    return A.count <= for_real + (is_complex(A.shape.type) && size > 64);
}

int64_t group_size(int64_t count, int64_t bytes_each, bool copies_matrices)
{
    const int64_t max_members = imin(256 * MIB / imax(bytes_each, 16), count);
    if (!copies_matrices) return imax(max_members, 1);

    /* Several groups let the copies overlap, but each must still keep the kernels busy. */
    const int64_t wanted = imax(imin(count / 4, 16 * MIB / bytes_each), imax(MIB / bytes_each, 16));
    return imax(imin(wanted, max_members), 1);
}

int64_t member_leaf_width(batch A)
{
    const int64_t rows = A.shape.rows;
    if (rows <= 160) return 160;
    return rows <= STRIP_THREADS ? 128 : rows <= 2 * STRIP_THREADS ? 64 : 32;
}

/* As many as there are pieces, but no more than it takes to fill the device this many times. */
static int parts_to_fill(device_profile device, batch A, int64_t piece, int64_t times)
{
    return (int)imax(imin(ceil_div(A.shape.cols, piece), ceil_div(times * device.multiprocessors, A.count)),
                     1);
}

int swap_parts(device_profile device, batch A) { return parts_to_fill(device, A, 16, 2); }
int strip_parts(device_profile device, batch B) { return parts_to_fill(device, B, WIDEST_STRIP, 256); }

solve_shape shape_of_solve(device_profile device, batch B)
{
    const int64_t n = B.shape.rows, nrhs = B.shape.cols;
    const bool leaves_device_idle = n <= WARP && B.count * nrhs <= 16 * device.multiprocessors;
    if (n > WARP / 2 && n <= STRIP_THREADS && nrhs > 2 * TILE_COLUMNS && !leaves_device_idle)
        return (solve_shape){.parts = strip_parts(device, B)};

    const bool copies_to_shared = n * TILE_COLUMNS * element_bytes(B.shape.type) <= TILE_SOLUTION_BYTES;
    const int columns = nrhs > 1 && copies_to_shared ? TILE_COLUMNS : 1;
    const int parts = parts_to_fill(device, B, columns, 64);

    /* Warps wait for each other, so a member has many only if the device has nothing else for them to do. */
    const int64_t tiles = ceil_div(n, WARP), spare = 8 * device.multiprocessors / (B.count * parts);
    const int64_t warps = imin(imax(spare, ceil_div(tiles, 4)), imin(tiles, STRIP_THREADS / WARP));
    return (solve_shape){columns, (int)warps, parts};
}
