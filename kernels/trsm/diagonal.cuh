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
            if (unit)
                by_columns(X, [](T x, int) { return x; });
            else if (safe)
                by_columns(X, [&](T x, int i) { return x * inverse[i]; });
            else
                by_columns(X, [&](T x, int i) { return divide_slowly(x, t[place(i, i)]); });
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

    // The shortest chain. A warp takes a column, and a lane a row in each half of the tile. Shuffles are
    // slow, so all lanes get a few rows at once, and each solves for them. A lane sums its products from
    // zero, as Sums does. After its turn it goes on computing, on entries not its own, to no effect.
    template <int K, class Divide> __device__ void by_columns(RowOfX<T, K> *X, Divide divide) const
    {
        constexpr int AT_ONCE = 4;
        const int lane = lane_index();
        ROLLED_FOR (int c = warp_index(); c < K; c += WARPS) {
            const T given[2] = {X[lane].x[c], X[WARP + lane].x[c]};
            T sum[2] = {};
            __syncwarp();
            STATIC_FOR (int top = 0; top < TILE; top += AT_ONCE) {
                const T mine = given[top / WARP] + sum[top / WARP];
                T x[AT_ONCE];
                STATIC_FOR (int i = 0; i < AT_ONCE; i++) x[i] = from_lane(mine, (top + i) % WARP);
                STATIC_FOR (int j = 0; j < AT_ONCE; j++) {
                    x[j] = divide(x[j], top + j);
                    STATIC_FOR (int i = j + 1; i < AT_ONCE; i++)
                        x[i] = minus_product(x[i], t[place(top + i, top + j)], x[j]);
                    STATIC_FOR (int half = (top + AT_ONCE) / WARP; half < 2; half++)
                        sum[half] = minus_product(sum[half], t[place(half * WARP + lane, top + j)], x[j]);
                }
                if (lane == 0)
                    STATIC_FOR (int i = 0; i < AT_ONCE; i++) X[top + i].x[c] = x[i];
            }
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
