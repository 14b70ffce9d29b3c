// getf2 for a few columns of any height, left in memory: one launch a column, in Crout's order, so that a
// launch writes only two columns.
//
// Launch j scales column j - 1, updates column j and searches it. Each block posts its best row, and the
// block that finishes last picks the pivot, swaps, and completes row j of U. No block waits for another.
#include "kernels/common/mailbox.cuh"
#include "kernels/common/pivot.cuh"

namespace
{

constexpr int THREADS = 256, BLOCKS_AT_ONCE = 4, MAX_BLOCKS = 1024;

struct Poll {
    unsigned finished;
    Candidate best[MAX_BLOCKS];
};

template <class T> __device__ Candidate block_best(Candidate mine)
{
    __shared__ Candidate of_warp[THREADS / WARP];
    mine = warp_best<T>(mine);
    if (lane_index() == 0) of_warp[warp_index()] = mine;
    __syncthreads();
    return warp_best<T>(of_warp[lane_index() % (THREADS / WARP)]);
}

template <class T> __device__ Candidate sweep_rows(View<T> A, int j)
{
    __shared__ T u[TALL_PANEL_WIDTH];
    if (int(threadIdx.x) < j) u[threadIdx.x] = j < A.cols ? A(threadIdx.x, j) : T{};
    const T pivot = j > 0 ? A(j - 1, j - 1) : T{}, inverse = reciprocal(pivot);
    const bool safe = has_safe_reciprocal<T>(magnitude(pivot));

    __syncthreads();

    Candidate best = nobody();
    for (int64_t i = blockIdx.x * THREADS + threadIdx.x; i < A.rows; i += gridDim.x * THREADS) {
        if (i < j) continue;
        T l[TALL_PANEL_WIDTH - 2], newest = A(i, max(j - 1, 0)), x = j < A.cols ? A(i, j) : T{};
        STATIC_FOR (int k = 0; k < TALL_PANEL_WIDTH - 2; k++) l[k] = k < j - 1 && j < A.cols ? A(i, k) : T{};
        STATIC_FOR (int k = 0; k < TALL_PANEL_WIDTH - 2; k++) {
            if (k < j - 1) x = minus_product(x, l[k], u[k]);
        }
        if (j > 0) {
            A(i, j - 1) = newest = safe ? newest * inverse : divide_slowly(newest, pivot);
            x = minus_product(x, newest, u[j - 1]);
        }
        if (j > 0 && j < A.cols) A(i, j) = x;
        const Candidate here = {magnitude(x), int(i), 0};
        if (beats(here, best)) best = here;
    }
    return best;
}

// A thread to a column.
template <class T> __device__ void settle_pivot_row(View<T> A, int j, int pivot)
{
    const int c = int(threadIdx.x);
    T x = {};
    if (c < A.cols) {
        x = peek(&A(pivot, c));
        A(pivot, c) = peek(&A(j, c));
        A(j, c) = x;
    }
    __syncwarp();
    if (c <= j || c >= A.cols) return;
    for (int k = 0; k < j; k++) x = minus_product(x, A(j, k), A(k, c));
    A(j, c) = x;
}

template <class T>
__global__ void __launch_bounds__(THREADS, BLOCKS_AT_ONCE)
    factor_column(View<T> A, pivots p, int j, Poll *poll)
{
    const Candidate ours = block_best<T>(sweep_rows(A, j));
    if (j == A.cols) return;
    if (threadIdx.x == 0) poll->best[blockIdx.x] = ours;
    if (!finishes_last(&poll->finished)) return;

    Candidate best = nobody();
    for (unsigned b = threadIdx.x; b < gridDim.x; b += THREADS) {
        if (beats(poll->best[b], best)) best = poll->best[b];
        empty(poll->best + b);
    }
    const int pivot = block_best<T>(best).row;
    if (warp_index() == 0) settle_pivot_row(A, j, pivot);
    if (threadIdx.x == 0) p.data[j] = int32_t(p.first + pivot + 1);
}

} // namespace

cudaError_t launch_tall_panel(queue q, int multiprocessors, matrix A, pivots p)
{
    static_assert(sizeof(Poll) <= PANEL_CONTROL_BYTES);
    return with_type(A.type, [&](auto x) {
        using T = decltype(x);
        cudaError_t error = cudaSuccess;
        for (int j = 0; j <= A.cols && !error; j++)
            error = launch(factor_column<T>, imin(multiprocessors * BLOCKS_AT_ONCE, MAX_BLOCKS), THREADS, q,
                           View<T>(A), p, j, reinterpret_cast<Poll *>(q.mailbox));
        return error;
    });
}
