// Transposition, by tiles that pass through shared memory so that both reads and writes go in runs.
#include "launch.cuh"

namespace
{

constexpr int WARPS = 8;

template <class T> struct Tile {
    T x[WARP][WARP + 1];

    // Of a column-major A, the tile in place (down, across).
    __device__ void read(View<T> A, int64_t down, int64_t across)
    {
        STATIC_FOR (int i = lane_index(), j = warp_index(), k = 0; k < WARP / WARPS; k++, j += WARPS)
            if (A.holds(down * WARP + i, across * WARP + j)) x[j][i] = A(down * WARP + i, across * WARP + j);
    }

    __device__ void write_transposed(View<T> A, int64_t down, int64_t across) const
    {
        STATIC_FOR (int i = lane_index(), j = warp_index(), k = 0; k < WARP / WARPS; k++, j += WARPS)
            if (A.holds(down * WARP + i, across * WARP + j)) A(down * WARP + i, across * WARP + j) = x[i][j];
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
    first.write_transposed(A, other, one), second.write_transposed(A, one, other);
}

template <class T>
__global__ void __launch_bounds__(WARPS *WARP) transpose_into(View<T> to, View<T> from, unsigned tiles_down)
{
    __shared__ Tile<T> tile;
    tile.read(from, blockIdx.x % tiles_down, blockIdx.x / tiles_down);
    __syncthreads();
    tile.write_transposed(to, blockIdx.x / tiles_down, blockIdx.x % tiles_down);
}

} // namespace

cudaError_t launch_transpose(queue q, matrix A)
{
    const int64_t tiles = pieces(A.rows, WARP);
    return with_size(A.type, [&](auto x) {
        using T = decltype(x);
        return launch(transpose<T>, tiles * (tiles / 2 + 1), WARPS * WARP, q, View<T>(as_stored(A)),
                      unsigned(tiles));
    });
}

cudaError_t launch_change_layout(queue q, matrix to, matrix from)
{
    to = as_stored(to), from = as_stored(from);
    const int64_t tiles_down = pieces(from.rows, WARP);
    return with_size(to.type, [&](auto x) {
        using T = decltype(x);
        return launch(transpose_into<T>, tiles_down * pieces(from.cols, WARP), WARPS * WARP, q, View<T>(to),
                      View<T>(from), unsigned(tiles_down));
    });
}
