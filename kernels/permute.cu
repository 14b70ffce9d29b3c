// Any list of interchanges applied to all the rows of B: first turned into a permutation, which then moves
// slabs of B into the mailbox and back.
#include "mailbox.cuh"
#include "pivot.cuh"

namespace
{

constexpr int THREADS = 256;

// source[i] is the row that the interchanges bring to row i. A warp follows one row back through them, looking
// at many steps at once for the latest that moves it.
__global__ void __launch_bounds__(THREADS) trace_rows(pivots p, int32_t *source)
{
    constexpr int PER_LANE = 8;
    const int n = int(p.count);
    const int64_t start = int64_t(blockIdx.x) * (THREADS / WARP) + warp_index();
    if (start >= n) return;

    int row = int(start);
    for (int end = n; end > 0; end -= PER_LANE * WARP) {
        int partner[PER_LANE];
        const auto step = [&](int k) { return end - 1 - k * WARP - lane_index(); };
        UNROLL for (int k = 0; k < PER_LANE; k++) {
            const unsigned given = step(k) >= 0 ? unsigned(p.data[step(k)]) - 1 : ~0U;
            partner[k] = given < unsigned(n) ? int(given) : step(k);
        }
        for (int before = end;;) {
            int latest = -1, other = 0;
            UNROLL for (int k = PER_LANE - 1; k >= 0; k--)
                if (step(k) < before && (step(k) == row || partner[k] == row)) latest = step(k), other = step(k) ^ partner[k] ^ row;
            before = warp_max(latest);
            if (before < 0) break;
            row = __shfl_sync(ALL_LANES, other, (end - 1 - before) % WARP);
        }
    }
    if (lane_index() == 0) source[start] = row;
}

// A thread to an element of the slab, in the order of B's storage. `map`, unless NULL, applies to B's rows.
template <class T, bool OUT_OF_B> __global__ void __launch_bounds__(THREADS) move_slab(View<T> B, const int32_t *map, T *slab)
{
    const unsigned e = blockIdx.x * THREADS + threadIdx.x;
    const unsigned i = B.by_columns() ? e % B.rows : e / B.cols, j = B.by_columns() ? e / B.rows : e % B.cols;
    if (!B.holds(i, j)) return;
    T &b = B(map ? map[i] : i, j);
    if (OUT_OF_B) {
        slab[e] = b;
    } else {
        b = slab[e];
        empty(slab + e);
    }
}

} // namespace

cudaError_t launch_permute_rows(queue q, matrix B, pivots p, direction d)
{
    return with_size(B.type, [&](auto x) {
        using T = decltype(x);
        T *const slab = reinterpret_cast<T *>(q.mailbox);
        const int64_t width = int64_t(q.mailbox_bytes / sizeof(T)) / B.rows;
        cudaError_t error = launch(trace_rows, pieces(p.count, THREADS / WARP), THREADS, q, p, q.row_map);
        for (int64_t j = 0; j < B.cols && !error; j += width) {
            const matrix part = block(B, 0, j, B.rows, least(width, B.cols - j));
            const int64_t blocks = pieces(part.rows * part.cols, THREADS);
            error = launch(move_slab<T, true>, blocks, THREADS, q, View<T>(part), d == FORWARD ? q.row_map : nullptr, slab);
            if (!error)
                error = launch(move_slab<T, false>, blocks, THREADS, q, View<T>(part), d == FORWARD ? nullptr : q.row_map, slab);
        }
        return error;
    });
}
