// Passes that write every entry. A block takes a square tile, which in a conversion goes through shared
// memory so that both reads and writes go in runs.
#include "wide.cuh"

namespace
{

constexpr int WARPS = 8, PER_THREAD = WARP / WARPS;

// A thread's kth entry of its block's tile, such that a warp covers a run of A.
struct Place {
    int i, j;         // in the tile
    int64_t row, col; // in A

    template <class T> __device__ Place(View<T> A, int k)
    {
        const unsigned tiles_down = (unsigned(A.rows) + WARP - 1) / WARP;
        const int run = warp_index() + k * WARPS;
        i = A.by_columns() ? lane_index() : run, j = A.by_columns() ? run : lane_index();
        row = int64_t(blockIdx.x % tiles_down) * WARP + i, col = int64_t(blockIdx.x / tiles_down) * WARP + j;
    }
};

template <class To, class W> __device__ void store(To &to, conversion how, W x)
{
    if (how == ASSIGN) {
        to = rounded_to<To>(x);
    } else if (how == ASSIGN_MINUS_SIZE) {
        to = from_real<To>(Real<To>(-size_of(x)));
    } else if constexpr (IS_COMPLEX<To> == IS_COMPLEX<W>) {
        if (how == ASSIGN_MINUS_PARTS)
            STATIC_FOR (int p = 0; p < PARTS<W>; p++) part_of(to, p) = Real<To>(-fabs(part_of(x, p)));
        if (how != ASSIGN_MINUS_PARTS)
            to = rounded_to<To>(minus_product(rounded_to<W>(to), from_real<W>(how == ADD ? -1 : 1), x));
    }
}

template <class To, class From>
__global__ void __launch_bounds__(WARPS *WARP) convert(View<To> to, conversion how, ScaledView<From> from)
{
    __shared__ Wide<From> tile[WARP][WARP + 1];
    Fetched<From> fetched[PER_THREAD] = {};
    STATIC_FOR (int k = 0; k < PER_THREAD; k++)
        if (const Place p(from.A, k); from.A.holds(p.row, p.col))
            fetched[k] = from.fetch(p.row, p.col, shift_at(from.cols, p.col));
    STATIC_FOR (int k = 0; k < PER_THREAD; k++) {
        const Place p(from.A, k);
        tile[p.i][p.j] = fetched[k].value();
    }
    __syncthreads();
    STATIC_FOR (int k = 0; k < PER_THREAD; k++)
        if (const Place p(to, k); to.holds(p.row, p.col)) store(to(p.row, p.col), how, tile[p.i][p.j]);
}

template <class T> __global__ void __launch_bounds__(WARPS *WARP) overwrite(View<T> A, blank pattern)
{
    STATIC_FOR (int k = 0; k < PER_THREAD; k++)
        if (const Place p(A, k);
            A.holds(p.row, p.col) && pattern != (p.row > p.col ? ZERO_UPPER_PART : ZERO_BELOW_DIAGONAL))
            A(p.row, p.col) = from_real<T>(pattern == IDENTITY && p.row == p.col ? 1 : 0);
}

int64_t tiles_of(matrix A) { return ceil_div(A.rows, WARP) * ceil_div(A.cols, WARP); }

template <class To, class From> cudaError_t launch_typed(queue q, matrix to, conversion how, scaled from)
{
    return launch(convert<To, From>, tiles_of(to), WARPS * WARP, q, View<To>(to), how,
                  ScaledView<From>(from));
}

} // namespace

cudaError_t launch_convert(queue q, matrix to, conversion how, scaled from)
{
    if (from.A.layout == DLU_ROW_MAJOR) to = transposed(to), from = flipped(from); // blocks follow the runs
    return with_type(from.A.type, [&](auto x) {
        using T = decltype(x);
        if (to.type == DLU_F64) return launch_typed<double, T>(q, to, how, from);
        return to.type == DLU_COMPLEX_F64 ? launch_typed<Wide<T>, T>(q, to, how, from)
                                          : launch_typed<Narrow<T>, T>(q, to, how, from);
    });
}

cudaError_t launch_overwrite(queue q, matrix A, blank pattern)
{
    return with_type(A.type, [&](auto x) {
        using T = decltype(x);
        return launch(overwrite<T>, tiles_of(A), WARPS * WARP, q, View<T>(A), pattern);
    });
}
