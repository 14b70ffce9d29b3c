// A square matrix turned in place. A block exchanges one tile with its mirror image, through shared memory.
#include "launch.cuh"

namespace
{

constexpr int WARPS = 8;

template <class T> __global__ void __launch_bounds__(WARPS *WARP) transpose(View<T> A, unsigned tiles)
{
    __shared__ T tile[2][WARP][WARP + 1];

    // Each tile is paired with those up to half the way round from it, which meets every pair once.
    const unsigned one = blockIdx.x % tiles, distance = blockIdx.x / tiles, other = (one + distance) % tiles;
    if (2 * distance == tiles && other < one) return;
    const int64_t corner[2] = {int64_t(one) * WARP, int64_t(other) * WARP};
    const int i = lane_index();

    UNROLL for (int side = 0; side < 2; side++)
        UNROLL for (int j = warp_index(), k = 0; k < WARP / WARPS; k++, j += WARPS)
            if (A.holds(corner[side] + i, corner[1 - side] + j)) tile[side][j][i] = A(corner[side] + i, corner[1 - side] + j);
    __syncthreads();
    UNROLL for (int side = 0; side < 2; side++)
        UNROLL for (int j = warp_index(), k = 0; k < WARP / WARPS; k++, j += WARPS)
            if (A.holds(corner[side] + i, corner[1 - side] + j)) A(corner[side] + i, corner[1 - side] + j) = tile[1 - side][i][j];
}

} // namespace

cudaError_t launch_transpose(queue q, matrix A)
{
    const int64_t tiles = pieces(A.rows, WARP);
    return with_size(A.type, [&](auto x) {
        using T = decltype(x);
        return launch(transpose<T>, tiles * (tiles / 2 + 1), WARPS * WARP, q, View<T>(as_stored(A)), unsigned(tiles));
    });
}
