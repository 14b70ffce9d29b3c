// Substitution through one diagonal tile of 64 rows, by a block of 8 warps. Warp w brings the sums of group
// w, and the solution is left in shared memory.
#pragma once

#include "sums.cuh"

template <class T> class Diagonal
{
  public:
    static constexpr int TILE = TRSM_TILE, WARPS = TILE / GROUP;

    // Returns whether all the reciprocals are safe. Rows past the end are those of the identity.
    __device__ bool load(const System<T> &system, int top)
    {
        bool safe = true;
        BATCHED_FOR (int e = int(threadIdx.x); e < TILE * TILE; e += WARPS * WARP) {
            const bool down = system.triangle.by_columns();
            const int i = down ? e % TILE : e / TILE, j = down ? e / TILE : e % TILE;
            const bool is_given = top + i < system.B.rows && (j < i || (j == i && !system.unit));
            const T x = is_given ? system.triangle(top + i, top + j) : from_real<T>(i == j ? 1 : 0);
            if (i >= j) t[place(i, j)] = x;
        }
        __syncthreads();
        if (const int i = int(threadIdx.x); i < TILE) {
            inverse[i] = reciprocal(t[place(i, i)]);
            safe = has_safe_reciprocal<T>(magnitude(t[place(i, i)]));
        }
        return __syncthreads_and(safe);
    }

    template <int K> __device__ void substitute(Sums<T, K> &sums, RowOfX<T, K> *X, bool unit, bool safe) const
    {
        if constexpr (USES_TENSOR_CORES<T, K>) {
            by_groups(sums, X, unit, safe);
        } else {
            sums.store(X + warp_index() * GROUP);
            __syncthreads();
            const int i = 2 * lane_index();
            const T r[2] = {inverse[i], inverse[i + 1]};
            if (unit)
                by_pairs(X, [](T x, int) { return x; });
            else if (safe)
                by_pairs(X, [&](T x, int k) { return x * r[k]; });
            else
                by_pairs(X, [&](T x, int k) { return divide_slowly(x, t[place(i + k, i + k)]); });
        }
        __syncthreads();
    }

  private:
    alignas(16) T t[TILE * (TILE + 2) / 2];
    T inverse[TILE];

    // Columns 2 p and 2 p + 1 are kept from row 2 p down.
    __device__ static int place(unsigned i, unsigned j)
    {
        return int(j * (TILE - j / 2) - j % 2 * (j / 2) + i);
    }

    // The shortest chain. A warp takes whole columns, two rows to a lane. In turn, each lane solves its two
    // rows and shuffles them to the others. After its turn a lane goes on computing, on entries not its own,
    // to no effect. It sums its products from zero, as Sums does, until its turn is near.
    template <int K, class Divide> __device__ void by_pairs(RowOfX<T, K> *X, Divide divide) const
    {
        constexpr int COLUMNS = (K + WARPS - 1) / WARPS, NEAR = 8;
        struct alignas(sizeof(T) == 4 ? 8 : 16) Pair {
            T x[2];
        };
        const int i = 2 * lane_index(), left = warp_index() * COLUMNS;
        if (left >= K) return;
        const auto column = [&](int j) { return *reinterpret_cast<const Pair *>(t + place(i, j)); };
        const T between = t[place(i + 1, i)];
        T given[COLUMNS][2], b[COLUMNS][2] = {};
        STATIC_FOR (int e = 0; e < 2 * COLUMNS; e++) given[e / 2][e % 2] = X[i + e % 2].x[left + e / 2];
        const auto add_given = [&](int c, int turn) {
            if (turn % NEAR == 0 && lane_index() / NEAR == turn / NEAR)
                STATIC_FOR (int e = 0; e < 2; e++) b[c][e] = b[c][e] + given[c][e];
        };
        STATIC_FOR (int c = 0; c < COLUMNS; c++) add_given(c, 0);

        Pair next[2] = {column(0), column(1)};
        STATIC_FOR (int turn = 0; turn < WARP; turn++) {
            const Pair l[2] = {next[0], next[1]};
            if (turn + 1 < WARP) next[0] = column(2 * turn + 2), next[1] = column(2 * turn + 3);
            STATIC_FOR (int c = 0; c < COLUMNS; c++) {
                const T first = divide(b[c][0], 0),
                        second = divide(minus_product(b[c][1], between, first), 1);
                const T x[2] = {from_lane(first, turn), from_lane(second, turn)};
                add_given(c, turn + 1);
                STATIC_FOR (int e = 0; e < 4; e++)
                    b[c][e % 2] = minus_product(b[c][e % 2], l[e / 2].x[e % 2], x[e / 2]);
                if (lane_index() == turn) X[i].x[left + c] = first, X[i + 1].x[left + c] = second;
            }
            asm volatile(""); // else an inner loop of one pass merges with this one, which then stays rolled
        }
    }

    // Barrier w + 1 passes warp w's rows of X to the warps below it.
    __device__ static void announce_group(int w)
    {
        asm volatile("barrier.arrive %0, %1;" ::"r"(w + 1), "r"((WARPS - w) * WARP) : "memory");
    }
    __device__ static void await_group(int w)
    {
        asm volatile("barrier.sync %0, %1;" ::"r"(w + 1), "r"((WARPS - w) * WARP) : "memory");
    }

    // As quick for 32 columns as for 8. A warp keeps its group: it subtracts the products with each group
    // above as that is announced, then solves its own corner, a column to a lane.
    template <int K> __device__ void by_groups(Sums<T, K> &sums, RowOfX<T, K> *X, bool unit, bool safe) const
    {
        const int warp = warp_index(), top = warp * GROUP, lane = lane_index();
        T corner[GROUP][GROUP];
        STATIC_FOR (int j = 0; j < GROUP; j++)
            STATIC_FOR (int i = j + 1; i < GROUP; i++) corner[i][j] = t[place(top, top + j) + i];

        STATIC_FOR (int w = 0; w < WARPS - 1; w++) {
            if (w >= warp) break;
            const int row = top + quad_index(), j = w * GROUP + lane_in_quad();
            const T near = t[place(row, j)], far = t[place(row, j + QUAD)];
            await_group(w);
            sums.subtract(near, X + w * GROUP);
            sums.subtract(far, X + w * GROUP + QUAD);
        }
        sums.store(X + top);
        __syncwarp();
        if (lane < K) {
            T x[1][GROUP];
            STATIC_FOR (int i = 0; i < GROUP; i++) x[0][i] = X[top + i].x[lane];
            solve_corner(
                x, [&](int i, int j) { return i == j ? t[place(top + j, top + j)] : corner[i][j]; },
                [&](int j) { return inverse[top + j]; }, unit, safe);
            STATIC_FOR (int i = 0; i < GROUP; i++) X[top + i].x[lane] = x[0][i];
        }
        __syncwarp();
        if (warp < WARPS - 1) announce_group(warp);
    }
};
