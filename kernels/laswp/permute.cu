// Any list of interchanges applied to all the rows of B: first turned into a permutation, which then moves
// parts of B into the mailbox and back.
#include "kernels/common/mailbox.cuh"
#include "kernels/common/pivot.cuh"

namespace
{

constexpr int THREADS = 256, SMALL = 4096; // elements of B
static_assert((SMALL + 1) * sizeof(Complex<double>) <= PANEL_CONTROL_BYTES);

// The row that the interchanges bring to row `row`. A warp follows it back through them, looking at many
// steps at once for the latest that moves it.
__device__ int trace_back(pivots p, int row)
{
    constexpr int PER_LANE = 8;
    const int n = int(p.count);

    for (int end = n; end > 0; end -= PER_LANE * WARP) {
        int partner[PER_LANE];
        const auto step = [&](int k) { return end - 1 - k * WARP - lane_index(); };
        const int32_t *const last = p.data + step(0);
        bool is_named = unsigned(end - 1 - row) < PER_LANE * WARP;
        STATIC_FOR (int k = 0; k < PER_LANE; k++) {
            partner[k] = step(0) >= k * WARP ? last[-k * WARP] : 0;
            is_named |= partner[k] == row + 1;
        }
        if (!__any_sync(ALL_LANES, is_named)) continue;
        STATIC_FOR (int k = 0; k < PER_LANE; k++)
            partner[k] = unsigned(partner[k]) - 1 < unsigned(n) ? partner[k] - 1 : step(k);
        for (int before = end;;) {
            int latest = -1, other = 0;
            STATIC_FOR (int k = PER_LANE - 1; k >= 0; k--)
                if (step(k) < before && (step(k) == row || partner[k] == row))
                    latest = step(k), other = step(k) ^ partner[k] ^ row;
            before = warp_max(latest);
            if (before < 0) break;
            row = __shfl_sync(ALL_LANES, other, (end - 1 - before) % WARP);
        }
    }
    return row;
}

__device__ int64_t row_of_warp() { return int64_t(blockIdx.x) * (THREADS / WARP) + warp_index(); }

__global__ void __launch_bounds__(THREADS) trace_rows(pivots p, int32_t *source)
{
    if (row_of_warp() >= p.count) return;
    const int from = trace_back(p, int(row_of_warp()));
    if (lane_index() == 0) source[row_of_warp()] = from;
}

// All in one launch, for a small B: each warp moves its own row out, and the block that finishes last moves
// them all back.
template <class T>
__global__ void __launch_bounds__(THREADS)
    permute_small(View<T> B, pivots p, direction d, T *copy, const int32_t *device_info)
{
    if (is_nonzero(device_info)) return;
    if (const int row = int(row_of_warp()); row < B.rows) {
        const int source = trace_back(p, row), from = d == FORWARD ? source : row,
                  to = d == FORWARD ? row : source;
        for (int j = lane_index(); j < B.cols; j += WARP) copy[j * B.rows + to] = B(from, j);
    }
    if (!finishes_last(reinterpret_cast<unsigned *>(copy + SMALL))) return;
    BATCHED_FOR (int e = int(threadIdx.x); e < B.rows * B.cols; e += THREADS)
        B(e % B.rows, e / B.rows) = copy[e];
    for (int e = int(threadIdx.x); e < B.rows * B.cols; e += THREADS) empty(copy + e);
}

// A thread to an element of the copy, in the order of B's storage. `map`, unless NULL, applies to B's rows.
template <class T, bool OUT_OF_B>
__global__ void __launch_bounds__(THREADS)
    move_part(View<T> B, const int32_t *map, T *copy, const int32_t *device_info)
{
    const unsigned e = blockIdx.x * THREADS + threadIdx.x;
    const unsigned i = B.by_columns() ? e % B.rows : e / B.cols, j = B.by_columns() ? e / B.rows : e % B.cols;
    if (!B.holds(i, j) || is_nonzero(device_info)) return;
    T &b = B(map ? map[i] : i, j);
    if (OUT_OF_B) {
        copy[e] = b;
    } else {
        b = copy[e];
        empty(copy + e);
    }
}

} // namespace

cudaError_t launch_permute_rows(queue q, matrix B, pivots p, direction d)
{
    return with_size(B.type, [&](auto x) {
        using T = decltype(x);
        T *const copy = reinterpret_cast<T *>(q.mailbox);
        if (B.rows * B.cols <= SMALL)
            return launch(permute_small<T>, ceil_div(B.rows, THREADS / WARP), THREADS, q, View<T>(B), p, d,
                          copy, q.device_info);
        const int64_t width = int64_t(q.mailbox_bytes / sizeof(T)) / B.rows;
        cudaError_t error = launch(trace_rows, ceil_div(p.count, THREADS / WARP), THREADS, q, p, q.row_map);
        for (int64_t j = 0; j < B.cols && !error; j += width) {
            const matrix part = block(B, 0, j, B.rows, imin(width, B.cols - j));
            const int64_t blocks = ceil_div(part.rows * part.cols, THREADS);
            error = launch(move_part<T, true>, blocks, THREADS, q, View<T>(part),
                           d == FORWARD ? q.row_map : nullptr, copy, q.device_info);
            if (!error)
                error = launch(move_part<T, false>, blocks, THREADS, q, View<T>(part),
                               d == FORWARD ? nullptr : q.row_map, copy, q.device_info);
        }
        return error;
    });
}
