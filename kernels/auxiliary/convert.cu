// Passes that write every entry. A block takes a square tile, which in a conversion goes through shared
// memory so that both reads and writes go in runs. A list of tiny conversions takes a single block, with a
// barrier after each.
#include "wide.cuh"

#include <algorithm>

namespace
{

constexpr int WARPS = 8, PER_THREAD = WARP / WARPS, LIST_THREADS = 512;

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

struct Assignments {
    assignment each[MAX_ASSIGNMENTS];
};

template <class T> __device__ T &entry_of(const matrix &A, int i, int j)
{
    return reinterpret_cast<T *>(A.data)[A.layout == DLU_COL_MAJOR ? i + j * A.ld : i * A.ld + j];
}

// W is the sources' type, in double.
template <class W> __global__ void __launch_bounds__(LIST_THREADS) convert_each(Assignments list, int count)
{
    constexpr dlu_type WIDE = IS_COMPLEX<W> ? DLU_COMPLEX_F64 : DLU_F64;
    ROLLED_FOR (int k = 0; k < count; k++) {
        const auto &[to, how, from] = list.each[k];
        const int rows = int(to.rows), entries = rows * int(to.cols);
        ROLLED_FOR (int e = int(threadIdx.x); e < entries; e += LIST_THREADS) {
            const int i = e % rows, j = e / rows, shift = shift_at(from.rows, i) + shift_at(from.cols, j);
            const W stored = from.A.type == WIDE ? entry_of<W>(from.A, i, j)
                                                 : rounded_to<W>(entry_of<Narrow<W>>(from.A, i, j));
            const W x = shifted(conjugate_if(from.A.conjugated, stored), shift);
            if (to.type == DLU_F64)
                store(entry_of<double>(to, i, j), how, x);
            else if (to.type == WIDE)
                store(entry_of<W>(to, i, j), how, x);
            else
                store(entry_of<Narrow<W>>(to, i, j), how, x);
        }
        __syncthreads();
    }
}

template <class T>
__global__ void __launch_bounds__(WARPS *WARP) gather_rows(View<T> to, View<T> from, const int32_t *rows)
{
    STATIC_FOR (int k = 0; k < PER_THREAD; k++)
        if (const Place p(to, k); to.holds(p.row, p.col)) to(p.row, p.col) = from(rows[p.row], p.col);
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

cudaError_t launch_convert_each(queue q, const assignment *list, int count)
{
    Assignments all = {};
    std::copy_n(list, count, all.each);
    return launch(is_complex(list->from.A.type) ? convert_each<Complex<double>> : convert_each<double>, 1,
                  LIST_THREADS, q, all, count);
}

cudaError_t launch_gather_rows(queue q, matrix to, matrix from, const int32_t *rows)
{
    return with_type(to.type, [&](auto x) {
        using T = Wide<decltype(x)>;
        return launch(gather_rows<T>, tiles_of(to), WARPS * WARP, q, View<T>(to), View<T>(from), rows);
    });
}

cudaError_t launch_overwrite(queue q, matrix A, blank pattern)
{
    return with_type(A.type, [&](auto x) {
        using T = decltype(x);
        return launch(overwrite<T>, tiles_of(A), WARPS * WARP, q, View<T>(A), pattern);
    });
}
