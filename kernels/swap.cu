// A factorization's interchanges, all at once rather than one after another.
//
// A block takes a few columns, and the pivots in batches. A batch touches at most two rows for each pivot. A
// thread traces one of them back through the batch, to the row whose content ends up there; then the block
// reads all those rows, and only after a barrier writes them.
#include "launch.cuh"

namespace
{

constexpr int BATCH = 256, THREADS = 2 * BATCH;

struct Move {
    int to, from;
};

// Rows count from the top of the batch. pivot[] is -1 past the batch's end.
__device__ Move trace_back(const int (&pivot)[BATCH], int count)
{
    const int i = int(threadIdx.x) % BATCH;
    const bool on_top = threadIdx.x < BATCH;
    if (i >= count || (!on_top && pivot[i] < count)) return {0, 0};

    // Row i is final after step i. Going back from there, the row that we follow is always below the step's
    // own row, so it can only be the step's pivot.
    const int steps = on_top ? i : count;
    int from = pivot[i];
    for (int s = (steps - 1) & ~3; s >= 0; s -= 4) {
        const int4 four = *reinterpret_cast<const int4 *>(pivot + s);
        if (from == four.w && s + 3 < steps) from = s + 3;
        if (from == four.z && s + 2 < steps) from = s + 2;
        if (from == four.y && s + 1 < steps) from = s + 1;
        if (from == four.x) from = s;
    }
    return {on_top ? i : pivot[i], from};
}

template <class T, bool BY_COLUMNS> constexpr int COLUMNS = BY_COLUMNS ? 4 : sizeof(T) == 16 ? 8 : 16;

template <class T, bool BY_COLUMNS>
__global__ void __launch_bounds__(THREADS, 2) swap_rows(View<T> A, pivots p)
{
    constexpr int WIDTH = COLUMNS<T, BY_COLUMNS>;
    alignas(16) __shared__ int pivot[BATCH];
    __shared__ volatile int64_t from[THREADS], to[THREADS]; // offsets, or -1; volatile, to spare registers
    const int t = int(threadIdx.x);

    for (int64_t top = 0; top < p.count; top += BATCH) {
        const int count = int(min(p.count - top, int64_t(BATCH)));
        if (t < BATCH) pivot[t] = t < count ? int(p.data[top + t] - 1 - p.first - top) : -1;
        __syncthreads();
        const Move move = trace_back(pivot, count);
        from[t] = (top + move.from) * A.row_step;
        to[t] = move.to == move.from ? -1 : (top + move.to) * A.row_step;
        __syncthreads();

        // Neighbouring threads take neighbouring elements. Past the edge, they read the last column again.
        for (int64_t left = int64_t(blockIdx.x) * WIDTH; left < A.cols; left += int64_t(gridDim.x) * WIDTH) {
            const auto row = [&](int k) { return BY_COLUMNS ? t : t / WIDTH + k * (THREADS / WIDTH); };
            const auto column = [&](int k) { return left + (BY_COLUMNS ? k : t % WIDTH); };
            T held[WIDTH];
            STATIC_FOR (int k = 0; k < WIDTH; k++)
                held[k] = (&A(0, min(column(k), int64_t(A.cols - 1))))[from[row(k)]];
            __syncthreads();
            STATIC_FOR (int k = 0; k < WIDTH; k++)
                if (const int64_t offset = to[row(k)]; offset >= 0 && column(k) < A.cols)
                    (&A(0, column(k)))[offset] = held[k];
        }
    }
}

} // namespace

cudaError_t launch_swap_rows(queue q, int most_blocks, matrix A, pivots p)
{
    return with_size(A.type, [&](auto x) {
        using T = decltype(x);
        const bool by_columns = A.layout == DLU_COL_MAJOR;
        const int64_t blocks = pieces(A.cols, by_columns ? COLUMNS<T, true> : COLUMNS<T, false>);
        return launch(by_columns ? swap_rows<T, true> : swap_rows<T, false>, least(blocks, most_blocks),
                      THREADS, q, View<T>(A), p);
    });
}
