// Transposition, by tiles that pass through shared memory so that both reads and writes go in runs.
#include "kernels/common/launch.cuh"

namespace
{

constexpr int WARPS = 8;

template <class T> struct Tile {
    T x[WARP][WARP + 1];

    // Of a column-major A, the tile in place (down, across).
    __device__ void read(View<T> A, int64_t down, int64_t across)
    {
        const int i = lane_index();
        STATIC_FOR (int j = warp_index(), k = 0; k < WARP / WARPS; k++, j += WARPS)
            if (A.holds(down * WARP + i, across * WARP + j)) x[j][i] = A(down * WARP + i, across * WARP + j);
    }

    __device__ void write(View<T> A, int64_t down, int64_t across, bool turned) const
    {
        const int i = lane_index();
        STATIC_FOR (int j = warp_index(), k = 0; k < WARP / WARPS; k++, j += WARPS)
            if (A.holds(down * WARP + i, across * WARP + j))
                A(down * WARP + i, across * WARP + j) = turned ? x[i][j] : x[j][i];
    }
};

// A block exchanges one tile with its mirror image.
template <class T> __global__ void __launch_bounds__(WARPS *WARP) transpose(View<T> A, unsigned tiles)
{
    __shared__ Tile<T> first, second;

    // Each tile is paired with those up to half the way round from it, which meets every pair once.
    const unsigned one = blockIdx.x % tiles, distance = blockIdx.x / tiles, other = (one + distance) % tiles;
    if (2 * distance == tiles && other < one) return;
    first.read(A, one, other), second.read(A, other, one);
    __syncthreads();
    first.write(A, other, one, true), second.write(A, one, other, true);
}

template <class T, bool TRANSPOSED>
__global__ void __launch_bounds__(WARPS *WARP) copy_tiles(View<T> to, View<T> from, unsigned tiles_down)
{
    __shared__ Tile<T> tile;
    const unsigned down = blockIdx.x % tiles_down, across = blockIdx.x / tiles_down;
    tile.read(from, down, across);
    __syncthreads();
    tile.write(to, TRANSPOSED ? across : down, TRANSPOSED ? down : across, TRANSPOSED);
}

} // namespace

cudaError_t launch_transpose(queue q, matrix A)
{
    const int64_t tiles = ceil_div(A.rows, WARP);
    return with_size(A.type, [&](auto x) {
        using T = decltype(x);
        return launch(transpose<T>, tiles * (tiles / 2 + 1), WARPS * WARP, q, View<T>(as_stored(A)),
                      unsigned(tiles));
    });
}

cudaError_t launch_copy_tiles(queue q, matrix to, matrix from)
{
    const bool turned = to.layout != from.layout;
    to = as_stored(to), from = as_stored(from);
    const int64_t tiles_down = ceil_div(from.rows, WARP);
    return with_size(to.type, [&](auto x) {
        using T = decltype(x);
        return launch(turned ? copy_tiles<T, true> : copy_tiles<T, false>,
                      tiles_down * ceil_div(from.cols, WARP), WARPS * WARP, q, View<T>(to), View<T>(from),
                      unsigned(tiles_down));
    });
}
