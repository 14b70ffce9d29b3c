// getrs for few right-hand sides, which is bound by reading the factors.
//
// They are read in tiles of at most 32 x 32. A warp copies a tile into shared memory along its runs, and each
// lane then takes a row of it, so either layout is read at full speed. A member of one tile has as many lanes
// as it needs, and shares its warp with others. A larger one has a block.
#include "systems.cuh"

#include <cuda_pipeline_primitives.h>

namespace
{

enum class Half { LOWER, UPPER, BOTH };

// For a group of `lanes` lanes, of which this is number i.
template <class T> class Tile
{
  public:
    __device__ Tile(View<T> M, int group_lanes)
        : lanes(group_lanes), i(int(threadIdx.x) & (lanes - 1)), by_columns(M.by_columns()),
          in_run(dynamic_shared<T>() + (threadIdx.x - i) * (lanes + 1) + i),
          in_row(by_columns ? in_run : in_run + i * lanes), step(by_columns ? lanes + 1 : 1)
    {
    }

    // Starts to copy the tile at M(top, left).
    __device__ void fetch(View<T> M, int top, int left, Half half) const
    {
        const int rows = min(lanes, M.rows - top), cols = min(lanes, M.cols - left);
        const int runs = i >= (by_columns ? rows : cols) ? 0 : by_columns ? cols : rows;
        const bool early_runs = (half == Half::LOWER) == by_columns;
        const int first = half == Half::BOTH || early_runs ? 0 : i;
        const int end = half == Half::BOTH || !early_runs ? runs : min(runs, i + 1);
        const int64_t ld = by_columns ? M.col_step : M.row_step;
        const T *from = &M(top, left) + i;
        const auto copy = [&](int run) {
            __pipeline_memcpy_async(in_run + run * (lanes + 1), from, sizeof(T));
        };
        __syncwarp();
        if (lanes == WARP) {
            const unsigned wanted = end > first ? (ALL_LANES >> (WARP - end)) >> first << first : 0;
            STATIC_FOR (int run = 0; run < WARP; run++, from += ld)
                if (wanted >> run & 1) copy(run);
        } else {
            BATCHED_FOR (int run = 0; run < (by_columns ? cols : rows); run++, from += ld)
                if (run >= first && run < end) copy(run);
        }
        __pipeline_commit();
    }

    __device__ static void await()
    {
        __pipeline_wait_prior(0);
        __syncwarp();
    }

    __device__ T operator[](int j) const { return in_row[j * step]; }

    // x = (a triangle of order n) \ x
    template <bool UPPER, int K> __device__ void substitute(T (&x)[K], int n, bool unit) const
    {
        const Divisor<T> diagonal = Divisor<T>::of((*this)[i]);
        const bool divides = !unit && i < n;
        if (__all_sync(ALL_LANES, !divides || diagonal.is_safe()))
            sweep<UPPER, 4>(x, n, divides, [&](T y) { return y * diagonal.inverse; });
        else
            sweep<UPPER, 1>(x, n, divides, [&](T y) { return diagonal.divide(y); });
    }

    const int lanes, i;

  private:
    const bool by_columns;
    T *const in_run;
    const T *const in_row;
    const int step;

    template <bool UPPER, int UNROLLED, int K, class Divide>
    __device__ void sweep(T (&x)[K], int n, bool divides, Divide divide) const
    {
        const int own = divides ? i : -1;
#pragma unroll UNROLLED
        for (int done = 0; done < n; done++) {
            const int j = UPPER ? n - 1 - done : done;
            const T t = (*this)[j];
            STATIC_FOR (T &y : x) {
                if (j == own) y = divide(y);
                subtract_if(UPPER ? i < j : i > j, y, t, from_lane(y, j, lanes));
            }
        }
    }
};

template <class T, int K> __global__ void solve_small(Systems<T> s, int lanes)
{
    const int64_t wanted = (int64_t(s.block_of_members()) * blockDim.x + threadIdx.x) >> (__ffs(lanes) - 1);
    const int64_t member = min(wanted, s.M.count - 1);
    const View<T> M = s.M[member], B = s.B[member];
    const Tile<T> tile(M, lanes);
    const int n = M.rows, i = tile.i;
    tile.fetch(M, 0, 0, Half::BOTH);

    const unsigned given = i < n ? unsigned(pivot_list(s.p, member)[i]) - 1 : 0;
    const bool is_bad = i < n && given >= unsigned(n);
    int source = i;
    for (int j = n - 1; j >= 0; j--)
        source = interchanged(source, j, from_lane(is_bad ? i : int(given), j, lanes));

    const bool has_row = i < n && wanted == member;
    T x[K];
    const auto read = [&](int64_t left) {
        STATIC_FOR (int c = 0; c < K; c++)
            x[c] = has_row && left + c < B.cols ? conjugate_if(s.conjugated, B(s.row_in(i, source), left + c))
                                                : T{};
    };
    read(s.part() * K);
    tile.await();

    const auto vote = [&](bool yes) {
        return __ballot_sync(ALL_LANES, yes) >> (lane_index() - i) & ALL_LANES >> (WARP - lanes);
    };
    const unsigned bad_pivots = vote(is_bad), zeros = vote(i < n && is_zero(tile[i]));
    const int info = bad_pivots ? -1 : __ffs(int(zeros));
    if (i == 0 && wanted == member && s.part() == 0) report(s.out, member, info);

    for (int64_t left = s.part() * K; left < B.cols; left += s.parts * K, read(left)) {
        tile.template substitute<false>(x, n, s.is_unit(false));
        tile.template substitute<true>(x, n, s.is_unit(true));
        __syncwarp();
        STATIC_FOR (int c = 0; c < K; c++)
            if (has_row && info == 0 && left + c < B.cols)
                B(s.row_out(i, source), left + c) = conjugate_if(s.conjugated, x[c]);
    }
}

// X = (a triangle of M) \ X, with X in shared memory. The warps take the rows of tiles in turn, so only one
// ever writes a row of X; the others read it after the barrier that follows its diagonal tile.
template <bool UPPER, class T, int K> __device__ void trsm(View<T> M, bool unit, T (*X)[K])
{
    const Tile<T> tile(M, WARP);
    const int tiles = (M.rows + WARP - 1) / WARP, warps = int(blockDim.x / WARP);
    const auto start_of = [&](int turn) { return (UPPER ? tiles - 1 - turn : turn) * WARP; };

    for (int turn = 0, next = warp_index(); turn < tiles; turn++) {
        const int left = start_of(turn), width = min(WARP, M.cols - left);
        const auto fetch = [&](int t) {
            if (t < tiles)
                tile.fetch(M, start_of(t), left, t > turn ? Half::BOTH : UPPER ? Half::UPPER : Half::LOWER);
        };
        T x[K];
        fetch(next);
        const bool owns_diagonal = next == turn;
        if (owns_diagonal) {
            STATIC_FOR (int c = 0; c < K; c++) x[c] = X[left + tile.i][c];
            tile.await();
            tile.template substitute<UPPER>(x, width, unit);
            STATIC_FOR (int c = 0; c < K; c++) X[left + tile.i][c] = x[c];
        }
        __syncthreads();
        if (owns_diagonal) fetch(next += warps);
        for (int t = next; t < tiles; fetch(t += warps)) {
            T(&mine)[K] = X[start_of(t) + tile.i];
            STATIC_FOR (T &y : x) y = T{};
            tile.await();
            BATCHED_FOR (int j = 0; j < width; j++)
                STATIC_FOR (int c = 0; c < K; c++) x[c] = minus_product(x[c], tile[j], X[left + j][c]);
            STATIC_FOR (int c = 0; c < K; c++) mine[c] = mine[c] + x[c];
        }
    }
}

template <class T, int K>
__global__ void __launch_bounds__(STRIP_THREADS) solve_large(Systems<T> s, int height)
{
    const View<T> M = s.M[s.block_of_members()], B = s.B[s.block_of_members()];
    auto *X = reinterpret_cast<T(*)[K]>(dynamic_shared<T>() + blockDim.x * (WARP + 1));
    auto *source = reinterpret_cast<uint16_t *>(X + height);
    if (!s.find_info(dynamic_shared<int>(), source)) return;

    for (int64_t left = s.part() * K; left < B.cols; left += s.parts * K) {
        for (int i = int(threadIdx.x); i < M.rows; i += int(blockDim.x))
            STATIC_FOR (int c = 0; c < K; c++)
                X[i][c] =
                    left + c < B.cols ? conjugate_if(s.conjugated, B(s.row_in(i, source[i]), left + c)) : T{};
        __syncthreads();
        trsm<false>(M, s.is_unit(false), X);
        trsm<true>(M, s.is_unit(true), X);
        for (int i = int(threadIdx.x); i < M.rows; i += int(blockDim.x))
            STATIC_FOR (int c = 0; c < K; c++)
                if (left + c < B.cols)
                    B(s.row_out(i, source[i]), left + c) = conjugate_if(s.conjugated, X[i][c]);
    }
}

template <class T, int K> cudaError_t launch_small(queue q, solve_shape shape, batch_system s)
{
    int lanes = 2;
    while (lanes < s.M.shape.rows) lanes *= 2;
    const int threads = int(imin(lanes <= 8 ? 256 : 2048 / lanes, round_up(s.M.count * lanes, WARP)));
    return launch_with_shared(solve_small<T, K>, ceil_div(s.M.count, threads / lanes) * shape.parts, threads,
                              sizeof(T) * threads * (lanes + 1), q, Systems<T>(s, shape.parts), lanes);
}

template <class T, int K> cudaError_t launch_large(queue q, solve_shape shape, batch_system s)
{
    int largest = 0;
    cudaError_t error = find_largest_shared(&largest);
    if (!error) error = allow_shared(solve_large<T, K>, largest);
    if (error) return error;

    const int height = int(round_up(s.M.shape.rows, WARP)), tile = int(sizeof(T)) * WARP * (WARP + 1);
    const int solution = height * int(K * sizeof(T) + sizeof(uint16_t));
    const int warps = int(imin(shape.warps, (largest - solution) / tile));
    return launch_allowed(solve_large<T, K>, s.M.count * shape.parts, warps * WARP,
                          size_t(warps) * tile + solution, q, Systems<T>(s, shape.parts), height);
}

} // namespace

cudaError_t launch_solve_tiles(queue q, solve_shape shape, batch_system s)
{
    return with_type(s.M.shape.type, [&](auto x) {
        using T = decltype(x);
        if (s.M.shape.rows <= WARP)
            return (shape.columns == 1 ? launch_small<T, 1> : launch_small<T, TILE_COLUMNS>)(q, shape, s);
        return (shape.columns == 1 ? launch_large<T, 1> : launch_large<T, TILE_COLUMNS>)(q, shape, s);
    });
}
