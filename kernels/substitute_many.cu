// B = T \ B for many columns, where the time goes to arithmetic.
//
// A warp takes its columns through all the rows, so no warp needs another's results. It keeps a tile of rows in
// registers, subtracts the products with the groups of 8 rows that it solved before, and then substitutes
// through the tile group by group. A quad holds whole columns, and each of its lanes two rows of every group.
//
// The warps of a block share only T, which comes through a ring in shared memory, 8 columns a step.
#include "triangle.cuh"

#include <cuda_pipeline.h>

namespace
{

constexpr int WARPS = 4, THREADS = WARPS * WARP;
#ifndef FLOATQ
#define FLOATQ 2
#endif

template <class T> struct Sizes {
    static constexpr int COLUMNS = sizeof(T) == 4 ? FLOATQ : 2; // of a quad
    static constexpr int GROUPS = sizeof(T) == 16 ? 4 : 8;      // of a tile
    static constexpr int STAGES = sizeof(T) == 16 ? 3 : 4;
static constexpr int TILE = GROUPS * GROUP, BLOCK_COLUMNS = WARPS * GROUP * COLUMNS;
};

// A lane's share of a group of X: two rows of each of its columns.
template <class T> using Share = T[Sizes<T>::COLUMNS][2];

// What a step needs: 8 columns of T, and the rows of X that they multiply if those lie above the tile.
template <class T> struct Stage {
    struct alignas(16) TwoRows {
        T t[2][GROUP];
        char off_the_bank[16];
    } rows[Sizes<T>::TILE / 2];
    T x[Sizes<T>::COLUMNS][2][THREADS];

    __device__ T &t(int i, int j) { return rows[i / 2].t[i % 2][j]; }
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

    // Rows and columns past the edge repeat the last one. They are never stored, and nothing real depends on them.
    __device__ explicit Columns(const System<T> &given) : system(given), last(given.B.rows - 1)
    {
        const int64_t first = int64_t(blockIdx.x) * Sizes<T>::BLOCK_COLUMNS + warp_index() * GROUP * COLUMNS + quad_index();
        UNROLL for (int c = 0; c < COLUMNS; c++) {
            is_real[c] = first + c * GROUP < system.B.cols;
            column[c] = &system.B(0, is_real[c] ? first + c * GROUP : system.B.cols - 1);
        }
    }

    // In the diagonal tile, the stage begins at the corner. A lane fetches only rows of X that it wrote itself,
    // at least a tile's steps earlier.
    __device__ void request(Step<T> step, Stage<T> &stage) const
    {
        static_assert(Sizes<T>::STAGES <= GROUPS);
        const bool down = system.triangle.by_columns();
        const int t = int(threadIdx.x), i0 = down ? t % TILE : t / GROUP, j0 = down ? t / TILE : t % GROUP;
        const int di = down ? 0 : THREADS / GROUP, dj = down ? THREADS / TILE : 0;
        UNROLL for (int k = 0; k < TILE * GROUP / THREADS; k++) {
            const int i = i0 + k * di, j = j0 + k * dj;
            fetch(stage.t(i, j), system.triangle.data + offset(max(step.top, step.left) + i, system.triangle.row_step) +
                                     offset(step.left + j, system.triangle.col_step));
        }
        if (step.left < step.top) each([&](int c, int e) { fetch(stage.x[c][e][t], &b(step.left, c, e)); });
        __pipeline_commit();
    }

    __device__ void load_tile(int top)
    {
        UNROLL for (int g = 0; g < GROUPS; g++)
            each([&](int c, int e) { sums[g][c][e] = b(top + g * GROUP, c, e); });
        if (IS_COMPLEX<T> && system.conjugated)
            UNROLL for (auto &sum : sums) each([&](int c, int e) { sum[c][e] = conjugate_if(true, sum[c][e]); });
    }

    __device__ void subtract_rows_above(Stage<T> &stage)
    {
        Share<T> x;
        each([&](int c, int e) { x[c][e] = conjugate_if(system.conjugated, stage.x[c][e][threadIdx.x]); });
        T all[COLUMNS][GROUP];
        if constexpr (!ON_TENSOR_CORES<T>)
            UNROLL for (int c = 0; c < COLUMNS; c++) spread(all[c], x[c]);
        UNROLL for (int g = 0; g < GROUPS; g++) subtract(sums[g], stage, g, x, all);
    }

    // Solves the first group, at row `top`, and moves the others up as it updates them. Only `more` of them matter.
    __device__ void substitute(Stage<T> &stage, int top, int more)
    {
        const auto t = [&](int i, int j) { return stage.t(i, j); };
        const T diagonal = t(quad_index(), quad_index()), inverse = system.unit ? T{} : reciprocal(diagonal);
        const bool safe = system.unit || __all_sync(ALL_LANES, has_safe_reciprocal<T>(magnitude(diagonal)));
        Share<T> x;
        T all[COLUMNS][GROUP];
        UNROLL for (int c = 0; c < COLUMNS; c++) spread(all[c], sums[0][c]);
        solve_corner(all, t, [&](int j) { return from_lane(inverse, j * QUAD, WARP); }, system.unit, safe);
        each([&](int c, int e) {
            x[c][e] = all[c][e];
            UNROLL for (int q = 1; q < QUAD; q++) x[c][e] = q == lane_in_quad() ? all[c][2 * q + e] : x[c][e];
            });
        each([&](int c, int e) {
            T &place = b(top, c, e);
            if (is_real[c] & (row(top, e) <= last)) place = conjugate_if(system.conjugated, x[c][e]);
        });
        UNROLL for (int g = 1; g < GROUPS; g++) {
            if (g == GROUPS / 2 && more < g) break;
            each([&](int c, int e) { sums[g - 1][c][e] = sums[g][c][e]; });
            subtract(sums[g - 1], stage, g, x, all);
        }
    }

  private:
    const System<T> &system;
    const int last;
T *column[COLUMNS];
bool is_real[COLUMNS];
Share<T> sums[GROUPS];

    __device__ static int row(int top, int e) { return top + 2 * lane_in_quad() + e; }
    __device__ int64_t offset(int index, int64_t step) const { return min(unsigned(index), unsigned(last)) * step; }
    __device__ T &b(int top, int c, int e) const { return column[c][offset(row(top, e), system.B.row_step)]; }
    __device__ static void fetch(T &to, const T *from) { __pipeline_memcpy_async(&to, from, sizeof(T)); }

    template <class F> __device__ static void each(F f)
    {
        UNROLL for (int k = 0; k < 2 * COLUMNS; k++) f(k / 2, k % 2);
    }

    __device__ static T from_lane(T x, int lane, int width)
    {
        return by_parts(x, [=](auto part) { return __shfl_sync(ALL_LANES, part, lane, width); });
    }

    // Every lane of a quad gets all 8 rows of a column.
    __device__ static void spread(T (&all)[GROUP], const T (&mine)[2])
    {
        UNROLL for (int i = 0; i < GROUP; i++) all[i] = from_lane(mine[i % 2], i / 2, QUAD);
    }

    // sum -= (group g of the stage) X, where X is given both as shares and spread. The tensor cores get the
    // transposed product, and take the even rows of X, then the odd ones.
    __device__ static void subtract(Share<T> &sum, Stage<T> &stage, int g, const Share<T> &x, const T (&all)[COLUMNS][GROUP])
    {
        if constexpr (ON_TENSOR_CORES<T>) {
            UNROLL for (int e = 0; e < 2; e++)
                tensor_subtract(sum, {x[0][e], x[1][e]}, stage.rows[g * QUAD + quad_index() / 2].t[quad_index() % 2][2 * lane_in_quad() + e]);
        } else {
            UNROLL for (int j = 0; j < GROUP; j++)
                each([&](int c, int e) { sum[c][e] = minus_product(sum[c][e], stage.rows[g * QUAD + lane_in_quad()].t[e][j], all[c][j]); });
        }
    }
};

template <class T> __global__ void __launch_bounds__(THREADS, 2) substitute_many(const __grid_constant__ System<T> system)
{
    constexpr int DEPTH = Sizes<T>::STAGES;
__shared__ Stage<T> ring[DEPTH];
    Columns<T> columns(system);
    Step<T> step, ahead;
    for (int k = 0; k < DEPTH - 1; k++, ahead.advance()) columns.request(ahead, ring[k]);

    for (unsigned k = 0; max(step.top, step.left) < system.B.rows; k++, step.advance(), ahead.advance()) {
        if (step.left == 0) columns.load_tile(step.top);
        __pipeline_wait_prior(DEPTH - 2);
        __syncthreads(); // this step's stage has come, and the last step's is free
        columns.request(ahead, ring[(k + DEPTH - 1) % DEPTH]);
        if (step.left < step.top)
            columns.subtract_rows_above(ring[k % DEPTH]);
        else
            columns.substitute(ring[k % DEPTH], step.left, (step.top + Sizes<T>::TILE - step.left) / GROUP - 1);
    }
    __pipeline_wait_prior(0);
}

} // namespace

cudaError_t launch_substitute_many(queue q, triangle given, matrix B)
{
    return with_type(B.type, [&](auto x) {
        using T = decltype(x);
        return launch(substitute_many<T>, pieces(B.cols, Sizes<T>::BLOCK_COLUMNS), THREADS, q, System<T>(given, B));
    });
}
