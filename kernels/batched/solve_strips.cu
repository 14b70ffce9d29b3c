// getrs for many right-hand sides, and getrf's U12 = L11 \ A12.
//
// A block holds a strip of B in its registers, a row to a thread (rows.cuh), and takes it through a whole
// triangle. For an upper one, the positions count from the bottom.
#include "rows.cuh"
#include "systems.cuh"

namespace
{

template <class T> using Strip = Rows<T, 1>;

template <class T>
__device__ void trsm(Strip<T> &s, typename Strip<T>::Exchange &exchange, View<T> M, int width, bool upper,
                     bool unit)
{
    const int n = M.rows, i = s.row(0);
    const int position = s.position[0] = i >= n ? -1 : upper ? n - 1 - i : i;
    const Divisor<T> diagonal = Divisor<T>::of(!unit && i < n ? M(i, i) : from_real<T>(1));
    for (int j = 0; j < n; j += s.STEP) {
        s.read(s.l[0], &M(i, upper ? n - 1 - j : j), upper ? -M.col_step : M.col_step, position - j);
        s.apply(exchange, j, width, unit, diagonal);
    }
}

// With `lower_only`, the pivots and the batch_info are not used.
template <class T>
__global__ void __launch_bounds__(STRIP_THREADS) solve_strips(Systems<T> all, bool lower_only)
{
    __shared__ typename Strip<T>::Exchange shared;
    auto &exchange = held(shared);
    __shared__ int work[STRIP_THREADS + 1];
    __shared__ uint16_t sources[STRIP_THREADS];
    if (!lower_only && !all.find_info(work, sources)) return;

    const View<T> M = all.M[all.block_of_members()], B = all.B[all.block_of_members()];
    Strip<T> s;
    const int i = s.row(0), source = lower_only || i >= M.rows ? i : sources[i];
    for (int64_t left = all.part() * s.WIDTH; left < B.cols; left += all.parts * s.WIDTH) {
        const int width = int(min(int64_t(s.WIDTH), B.cols - left)), count = i < M.rows ? width : 0;
        s.read(s.a[0], &B(all.row_in(i, source), left), B.col_step, count);
        STATIC_FOR (T &x : s.a[0]) x = conjugate_if(all.conjugated, x);
        ROLLED_FOR (int upper = 0; upper <= int(!lower_only); upper++)
            trsm(s, exchange, M, width, upper, all.is_unit(upper));
        STATIC_FOR (T &x : s.a[0]) x = conjugate_if(all.conjugated, x);
        s.write(s.a[0], &B(all.row_out(i, source), left), B.col_step, count);
    }
}

cudaError_t launch_strips(queue q, int parts, batch_system s, bool lower_only)
{
    return with_type(s.M.shape.type, [&](auto x) {
        using T = decltype(x);
        return launch(solve_strips<T>, s.M.count * parts, int(round_up(s.M.shape.rows, WARP)), q,
                      Systems<T>(s, parts), lower_only);
    });
}

} // namespace

cudaError_t launch_solve_strips(queue q, int parts, batch_system s)
{
    return launch_strips(q, parts, s, false);
}

cudaError_t launch_trsm_batched(queue q, int parts, batch L, batch B)
{
    return launch_strips(q, parts, {DLU_NO_TRANS, L, B, {}, {}}, true);
}
