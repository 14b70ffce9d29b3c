// L U = A for a square A, with no pivoting, in one kernel. A block takes a tile, a lane a row of it, and a
// warp a few columns. A tile below the diagonal is taken transposed, which makes its work that of a tile
// above.
//
// A block sums from zero the products of the tiles to its left and above it, as those are finished. Then it
// eliminates: by itself on the diagonal, and elsewhere with the factors of the diagonal tile.
//
// Tiles are taken by ticket, a row and a column at a time, so a block waits only for blocks that have
// started.
#include "kernels/common/mailbox.cuh"
#include "kernels/common/tensor.cuh"

namespace
{

constexpr int TILE = WARP, WARPS = 8, THREADS = WARPS * WARP, COLUMNS = TILE / WARPS;

// In the mailbox: the last finished tile in each column of U, and then in each row of L. Empty reads as -1.
struct Progress {
    unsigned *ticket, *finished, *lines;

    __device__ unsigned *of_line(int index) const { return lines + index; }
};

__device__ int acquire(const unsigned *line)
{
    int x;
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(x) : "l"(line) : "memory");
    return x;
}

// Returns how far the line has come.
__device__ int await_tile(const unsigned *line, int wanted)
{
    for (;;)
        if (const int reached = acquire(line); reached >= wanted) return reached;
}

__device__ void announce_tile(unsigned *line, int index)
{
    asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(line), "r"(index) : "memory");
}

template <class T> struct Tile {
    static constexpr int PITCH = TILE + (sizeof(T) == 16 ? 2 : 4);
    alignas(16) T x[TILE][PITCH];
};

// A thread's share of a tile of A on its way to or from shared memory, chosen so that a warp takes runs.
template <class T> class Share
{
  public:
    __device__ Share(View<T> A, int i, int j, Tile<T> &tile)
    {
        const bool down = A.by_columns();
        const int along = lane_index(), first = warp_index() * COLUMNS;
        const int row = i * TILE + (down ? along : first), column = j * TILE + (down ? first : along);
        count = !A.holds(row, column) ? 0 : down ? A.cols - column : A.rows - row;
        here = down ? &tile.x[along][first] : &tile.x[first][along], here_step = down ? 1 : tile.PITCH;
        there = &A(row, column), there_step = down ? A.col_step : A.row_step, to_below = TILE * A.row_step;
    }

    // Each call takes the tile below the last one's, which must be no shorter.
    __device__ void fetch()
    {
        STATIC_FOR (int c = 0; c < COLUMNS; c++) held[c] = c < count ? peek(there + c * there_step) : T{};
        there += to_below;
    }
    __device__ void fill() const
    {
        STATIC_FOR (int c = 0; c < COLUMNS; c++) here[c * here_step] = held[c];
    }
    __device__ void store() const
    {
        STATIC_FOR (int c = 0; c < COLUMNS; c++)
            if (c < count) there[c * there_step] = here[c * here_step];
    }

  private:
    T *here, *there, held[COLUMNS];
    int64_t there_step, to_below;
    int count, here_step;
};

// Two rows and two columns of a sum of products of tiles, negated. The left factors are transposed.
template <class T, bool = ON_TENSOR_CORES<T>> struct Sums {
    struct alignas(2 * sizeof(T) > 16 ? 16 : 2 * sizeof(T)) Pair {
        T x[2];
    };
    T sum[2][2] = {};

    __device__ static int first_row() { return int(threadIdx.x) / (TILE / 2) * 2; }
    __device__ static int first_column() { return int(threadIdx.x) % (TILE / 2) * 2; }
    __device__ static int row(int m) { return first_row() + m; }

    __device__ void subtract(const Tile<T> &left, const Tile<T> &above)
    {
        STATIC_FOR (int k = 0; k < TILE; k++) {
            const Pair l = reinterpret_cast<const Pair &>(left.x[k][first_row()]),
                       u = reinterpret_cast<const Pair &>(above.x[k][first_column()]);
            STATIC_FOR (int e = 0; e < 4; e++)
                sum[e / 2][e % 2] = minus_product(sum[e / 2][e % 2], l.x[e / 2], u.x[e % 2]);
        }
    }
};

// Here a warp has 16 rows of 8 columns.
template <class T> struct Sums<T, true> {
    T sum[2][2] = {};

    __device__ static int row(int m) { return (warp_index() % 2 * 2 + m) * GROUP + quad_index(); }
    __device__ static int first_column() { return warp_index() / 2 * GROUP + 2 * lane_in_quad(); }

    __device__ void subtract(const Tile<T> &left, const Tile<T> &above)
    {
        STATIC_FOR (int k = lane_in_quad(), step = 0; step < TILE / QUAD; step++, k += QUAD) {
            const T l[2] = {left.x[k][row(0)], left.x[k][row(1)]};
            tensor_subtract(sum, l, above.x[k][warp_index() / 2 * GROUP + quad_index()]);
        }
    }
};

// One step of elimination, for the columns from FIRST on, with the multiplier l of this lane's row.
template <class T, class Divide>
__device__ void eliminate(T (&a)[COLUMNS], int first, int step, T l, Divide divide)
{
    STATIC_FOR (int c = 0; c < COLUMNS; c++) {
        if (c < first) continue;
        const T u = from_lane(divide(a[c]), step);
        if (lane_index() > step) a[c] = minus_product(a[c], l, u);
    }
}

// The columns of L are the rows of `multipliers`.
template <class T, class Divide>
__device__ void substitute(T (&a)[COLUMNS], const Tile<T> &multipliers, int first, int end, Divide divide)
{
    ROLLED_FOR (; first < end; first += COLUMNS)
        STATIC_FOR (int c = 0; c < COLUMNS; c++)
            eliminate(a, 0, first + c, multipliers.x[first + c][lane_index()], divide);
    STATIC_FOR (T &x : a) x = divide(x);
}

template <class T> __device__ void solve(T (&a)[COLUMNS], const Tile<T> &multipliers, bool unit)
{
    const T pivot = multipliers.x[lane_index()][lane_index()], inverse = reciprocal(pivot);
    if (unit)
        substitute(a, multipliers, 0, TILE, [](T x) { return x; });
    else if (__all_sync(ALL_LANES, has_safe_reciprocal<T>(magnitude(pivot))))
        substitute(a, multipliers, 0, TILE, [&](T x) { return x * inverse; });
    else
        substitute(a, multipliers, 0, TILE,
                   [divisor = ScaledDivisor<T>(pivot)](T x) { return divisor.divide(x); });
}

// The warps factor their columns in turn, and those to the right then apply them.
template <class T> __device__ void factor(T (&a)[COLUMNS], Tile<T> &multipliers, int steps)
{
    const auto unchanged = [](T x) { return x; };
    ROLLED_FOR (int first = 0; first < steps; first += COLUMNS) {
        if (first == warp_index() * COLUMNS)
            STATIC_FOR (int c = 0; c < COLUMNS; c++) {
                const T l = Divisor<T>::of(from_lane(a[c], first + c)).divide(a[c]);
                eliminate(a, c + 1, first + c, l, unchanged);
                if (lane_index() > first + c) a[c] = l;
                multipliers.x[first + c][lane_index()] = l;
            }
        __syncthreads();
        if (first < warp_index() * COLUMNS) substitute(a, multipliers, first, first + COLUMNS, unchanged);
    }
}

template <class T> class Work
{
  public:
    __device__ Work(View<T> whole, int2 place, Progress progress, int across)
        : is_below(place.x > place.y), i(min(place.x, place.y)), j(max(place.x, place.y)),
          A(is_below ? whole.transposed() : whole), own_line(progress.of_line(is_below ? across + j : j)),
          crossing(progress.of_line(is_below ? i : across + i)), diagonal(progress.of_line(i))
    {
    }

    __device__ void finish_tile(Tile<T> &left, Tile<T> &above)
    {
        Share<T> given(A, i, j, above), factors(A.transposed(), i, i, left);
        given.fetch();
        const Sums<T> sums = sum_products(left, above);
        given.fill();
        __syncthreads();
        STATIC_FOR (int e = 0; e < 4; e++) {
            T &entry = above.x[sums.row(e / 2)][sums.first_column() + e % 2];
            entry = entry + sums.sum[e / 2][e % 2];
        }
        if (i != j) {
            if (threadIdx.x == 0) await_tile(diagonal, i);
            __syncthreads();
            factors.fetch(), factors.fill();
        }
        __syncthreads();

        T a[COLUMNS], *const mine = above.x[lane_index()] + warp_index() * COLUMNS;
        STATIC_FOR (int c = 0; c < COLUMNS; c++) a[c] = mine[c];
        i == j ? factor(a, left, min(TILE, A.cols - i * TILE)) : solve(a, left, !is_below);
        STATIC_FOR (int c = 0; c < COLUMNS; c++) mine[c] = a[c];
        __syncthreads();
        Share<T>(A, i, j, above).store();
        __syncthreads();
        if (threadIdx.x == 0) announce_tile(own_line, i);
    }

  private:
    const bool is_below;
    const int i, j;
    const View<T> A;
    unsigned *const own_line, *const crossing, *const diagonal;

    // In runs of the tiles that are known to be finished, each fetched while the one before is multiplied.
    __device__ Sums<T> sum_products(Tile<T> &left, Tile<T> &above) const
    {
        __shared__ int reached;
        Sums<T> sums;
        Share<T> l(A.transposed(), 0, i, left), u(A, 0, j, above);
        for (int k = 0; k < i;) {
            if (threadIdx.x == 0) reached = min(await_tile(own_line, k), await_tile(crossing, k));
            __syncthreads();
            const int end = min(reached + 1, i);
            for (l.fetch(), u.fetch(); k < end; __syncthreads()) {
                l.fill(), u.fill();
                __syncthreads();
                if (++k < end) l.fetch(), u.fetch();
                sums.subtract(left, above);
            }
        }
        return sums;
    }
};

// The diagonal tile, those right of it and those below it; and then the same in what is left. After the last
// comes a column past the edge.
__device__ int2 take_tile(unsigned *ticket, int across)
{
    __shared__ int taken;
    if (threadIdx.x == 0) taken = int(take_ticket(ticket));
    __syncthreads();
    int k = 0, t = taken;
    if (t >= across * across) return {0, across};
    for (; t >= 2 * (across - k) - 1; k++) t -= 2 * (across - k) - 1;
    return t < across - k ? int2{k, k + t} : int2{t - across + 2 * k + 1, k};
}

template <class T>
__global__ void __launch_bounds__(THREADS, 2)
    factor_unpivoted(View<T> A, pivots p, Progress progress, int across)
{
    __shared__ Tile<T> left, above;
    for (int2 place; place = take_tile(progress.ticket, across), place.y < across;)
        Work<T>(A, place, progress, across).finish_tile(left, above);

    if (!finishes_last(progress.finished)) return;
    for (int e = int(threadIdx.x); e < A.cols; e += THREADS) p.data[e] = int32_t(p.first + e + 1);
    for (int e = int(threadIdx.x); e < 2 * across; e += THREADS) empty(progress.of_line(e));
    if (threadIdx.x == 0) empty(progress.ticket);
}

} // namespace

cudaError_t launch_unpivoted(queue q, int max_blocks, matrix A, pivots p)
{
    static_assert((2 + 2 * UNPIVOTED_LEAF_WIDEST / TILE) * sizeof(unsigned) <= PANEL_CONTROL_BYTES);
    auto *const words = reinterpret_cast<unsigned *>(q.mailbox);
    const int across = int(ceil_div(A.cols, TILE));
    return with_type(A.type, [&](auto x) {
        using T = decltype(x);
        return launch(factor_unpivoted<T>, imin(across * across, max_blocks), THREADS, q, View<T>(A), p,
                      Progress{words, words + 1, words + 2}, across);
    });
}
