// B = T \ B for many columns, where the time goes to arithmetic. The rows must fill whole tiles.
//
// A warp takes its columns through all the rows, so no warp needs another's results. For a tile of rows, it
// sums in registers the products with the groups of 8 rows that it solved before, and then substitutes
// through the tile group by group. A group's rows of B are added last, so that small products do not round
// away against them. A quad holds whole columns, and each of its lanes two rows of every group.
//
// The warps of a block share only T, which comes through a ring in shared memory, 8 columns a step.
#include "triangle.cuh"

#include <cuda_pipeline.h>

namespace
{

constexpr int WARPS = 4, THREADS = WARPS * WARP;

template <class T> struct Sizes {
    static constexpr int COLUMNS = IS_COMPLEX<T> ? 1 : 2; // of a quad
    static constexpr int GROUPS = 8;                      // of a tile
    static constexpr int STAGES = sizeof(T) == 16 ? 3 : 4;
    static constexpr int TILE = GROUPS * GROUP, BLOCK_COLUMNS = WARPS * GROUP * COLUMNS;
};

// A lane's share of a group of X: two rows of each of its columns.
template <class T> using Share = T[Sizes<T>::COLUMNS][2];

// What a step needs: 8 columns of T, and the same rows of X, or of B if they lie in the tile.
template <class T> struct Stage {
    // After every two rows, 16 bytes of padding keep the lanes of a quad in different banks.
    static constexpr int TWO_ROWS = 2 * GROUP + 16 / sizeof(T);
    alignas(16) T entries[Sizes<T>::TILE / 2 * TWO_ROWS];
    T x[Sizes<T>::COLUMNS][2][THREADS];

    __device__ static int place(unsigned i, unsigned j) { return int(i / 2 * TWO_ROWS + i % 2 * GROUP + j); }
    __device__ T t(int i, int j) const { return entries[place(i, j)]; }
};

// Columns `left` to left + 7 of T, for the tile whose first row is `top`.
template <class T> struct Step {
    int top = 0, left = 0;

    __device__ void advance()
    {
        left += GROUP;
        if (left == top + Sizes<T>::TILE) top = left, left = 0;
    }
};

template <class T> class Columns
{
  public:
    static constexpr int COLUMNS = Sizes<T>::COLUMNS, GROUPS = Sizes<T>::GROUPS, TILE = Sizes<T>::TILE;

    // Columns past the edge repeat the last one, and are not stored.
    __device__ explicit Columns(const System<T> &given) : system(given)
    {
        const int64_t first =
            int64_t(blockIdx.x) * Sizes<T>::BLOCK_COLUMNS + warp_index() * GROUP * COLUMNS + quad_index();
        STATIC_FOR (int c = 0; c < COLUMNS; c++) {
            is_real[c] = first + c * GROUP < system.B.cols;
            column[c] = &system.B(2 * lane_in_quad(), is_real[c] ? first + c * GROUP : system.B.cols - 1);
        }
        const int t = int(threadIdx.x);
        const bool down = system.triangle.by_columns();
        const int i = down ? t % TILE : t / GROUP, j = down ? t / TILE : t % GROUP;
        const int di = down ? 0 : THREADS / GROUP, dj = down ? THREADS / TILE : 0;
        of_t = {&system.triangle(i, j),
                &system.triangle(di, dj) - system.triangle.data,
                Stage<T>::place(i, j),
                Stage<T>::place(di, dj),
                i,
                di};
    }

    // In the diagonal tile, the stage begins at the corner. A lane fetches only rows that it writes itself:
    // at least a tile's steps earlier, or else after their use.
    __device__ void request(Step<T> step, Stage<T> &stage) const
    {
        static_assert(Sizes<T>::STAGES <= GROUPS);
        const int top = max(step.top, step.left), rows = step.top < system.B.rows ? step.top + TILE - top : 0;
        const T *from = of_t.first + (&system.triangle(top, step.left) - system.triangle.data);
        STATIC_FOR (int k = 0; k < TILE * GROUP / THREADS; k++, from += of_t.stride)
            if (of_t.row + k * of_t.row_stride < rows)
                fetch(stage.entries[of_t.place + k * of_t.place_stride], from);
        each([&](int c, int e) { fetch(stage.x[c][e][threadIdx.x], &b(step.left, c, e)); });
        __pipeline_commit();
    }

    __device__ void clear_sums()
    {
        STATIC_FOR (auto &sum : sums) each([&](int c, int e) { sum[c][e] = T{}; });
    }

    __device__ void subtract_rows_above(Stage<T> &stage)
    {
        Share<T> x;
        each([&](int c, int e) { x[c][e] = fetched(stage, c, e); });
        T all[COLUMNS][GROUP]; // NOLINT(misc-const-correctness): the tensor cores do without
        if constexpr (!ON_TENSOR_CORES<T>)
            STATIC_FOR (int c = 0; c < COLUMNS; c++) spread(all[c], x[c]);
        STATIC_FOR (int g = 0; g < GROUPS; g++) subtract(sums[g], stage, g, x, all);
    }

    // Solves the first group, at row `top`, and moves the others up as it updates them. Only `more` of them
    // matter.
    __device__ void substitute(Stage<T> &stage, int top, int more)
    {
        const auto t = [&](int i, int j) { return stage.t(i, j); };
        const T diagonal = t(quad_index(), quad_index()), inverse = system.unit ? T{} : reciprocal(diagonal);
        const bool safe = system.unit || __all_sync(ALL_LANES, has_safe_reciprocal<T>(magnitude(diagonal)));
        Share<T> x;
        T all[COLUMNS][GROUP];
        each([&](int c, int e) { x[c][e] = fetched(stage, c, e) + sums[0][c][e]; });
        STATIC_FOR (int c = 0; c < COLUMNS; c++) spread(all[c], x[c]);
        solve_corner(
            all, t, [&](int j) { return from_lane(inverse, j * QUAD, WARP); }, system.unit, safe);
        each([&](int c, int e) {
            x[c][e] = all[c][e];
            STATIC_FOR (int q = 1; q < QUAD; q++) x[c][e] = q == lane_in_quad() ? all[c][2 * q + e] : x[c][e];
        });
        each([&](int c, int e) {
            T &place = b(top, c, e);
            if (is_real[c]) place = conjugate_if(system.conjugated, x[c][e]);
        });
        STATIC_FOR (int g = 1; g < GROUPS; g++) {
            if (g == GROUPS / 2 && more < g) break;
            each([&](int c, int e) { sums[g - 1][c][e] = sums[g][c][e]; });
            subtract(sums[g - 1], stage, g, x, all);
        }
    }

  private:
    const System<T> &system;
    T *column[COLUMNS]; // at the lane's first row
    bool is_real[COLUMNS];
    Share<T> sums[GROUPS];

    // The entries of T that this thread fetches, relative to the step's corner.
    struct {
        const T *first;
        int64_t stride;
        int place, place_stride, row, row_stride;
    } of_t;

    __device__ T &b(int top, int c, int e) const { return column[c][(top + e) * system.B.row_step]; }
    __device__ T fetched(const Stage<T> &stage, int c, int e) const
    {
        return conjugate_if(system.conjugated, stage.x[c][e][threadIdx.x]);
    }
    __device__ static void fetch(T &to, const T *from) { __pipeline_memcpy_async(&to, from, sizeof(T)); }

    template <class F> __device__ static void each(F f)
    {
        STATIC_FOR (int k = 0; k < 2 * COLUMNS; k++) f(k / 2, k % 2);
    }

    // Every lane of a quad gets all 8 rows of a column.
    __device__ static void spread(T (&all)[GROUP], const T (&mine)[2])
    {
        STATIC_FOR (int i = 0; i < GROUP; i++) all[i] = from_lane(mine[i % 2], i / 2, QUAD);
    }

    // sum -= (group g of the stage) X, where X is given both as shares and spread. The tensor cores get the
    // transposed product, and take the even rows of X, then the odd ones.
    __device__ static void subtract(Share<T> &sum, Stage<T> &stage, int g, const Share<T> &x,
                                    const T (&all)[COLUMNS][GROUP])
    {
        if constexpr (ON_TENSOR_CORES<T>) {
            STATIC_FOR (int e = 0; e < 2; e++) {
                T rows[COLUMNS];
                STATIC_FOR (int c = 0; c < COLUMNS; c++) rows[c] = x[c][e];
                tensor_subtract(sum, rows,
                                stage.entries[Stage<T>::place(quad_index(), 2 * lane_in_quad()) +
                                              Stage<T>::place(g * GROUP, e)]);
            }
        } else {
            STATIC_FOR (int j = 0; j < GROUP; j++)
                each([&](int c, int e) {
                    sum[c][e] = minus_product(sum[c][e],
                                              stage.entries[Stage<T>::place(2 * lane_in_quad(), 0) +
                                                            Stage<T>::place(g * GROUP + e, j)],
                                              all[c][j]);
                });
        }
    }
};

template <class T>
__global__ void __launch_bounds__(THREADS, sizeof(T) == 16  ? 2
                                           : sizeof(T) == 4 ? 4
                                                            : 3)
    trsm_many(const __grid_constant__ System<T> system)
{
    constexpr int DEPTH = Sizes<T>::STAGES;
    __shared__ Stage<T> ring[DEPTH];
    if (is_nonzero(system.device_info)) return;
    Columns<T> columns(system);
    Step<T> ahead;
    for (int k = 0; k < DEPTH - 1; k++, ahead.advance()) columns.request(ahead, ring[k]);

    unsigned taken = 0;
    const auto next_stage = [&]() -> Stage<T> & {
        __pipeline_wait_prior(DEPTH - 2);
        __syncthreads(); // this step's stage has come, and the last step's is free
        columns.request(ahead, ring[(taken + DEPTH - 1) % DEPTH]);
        ahead.advance();
        return ring[taken++ % DEPTH];
    };
    for (int top = 0; top < system.B.rows; top += Sizes<T>::TILE) {
        columns.clear_sums();
        ROLLED_FOR (int left = 0; left < top; left += GROUP) columns.subtract_rows_above(next_stage());
        ROLLED_FOR (int g = 0; g < Sizes<T>::GROUPS; g++)
            columns.substitute(next_stage(), top + g * GROUP, Sizes<T>::GROUPS - 1 - g);
    }
    __pipeline_wait_prior(0);
}

} // namespace

cudaError_t launch_trsm_many(queue q, triangle given, matrix B)
{
    return with_type(B.type, [&](auto x) {
        using T = decltype(x);
        return launch(trsm_many<T>, ceil_div(B.cols, Sizes<T>::BLOCK_COLUMNS), THREADS, q,
                      System<T>(q, given, B));
    });
}
