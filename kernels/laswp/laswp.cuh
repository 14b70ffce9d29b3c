// A factorization's interchanges, all at once rather than one after another.
//
// A block takes a few columns, and the pivots in batches. A batch touches at most two rows for each pivot. A
// thread traces one of them back through the batch, to the row whose content ends up there; then the block
// reads all those rows, and only after a barrier writes them.
#pragma once

#include "kernels/common/launch.cuh"

constexpr int SWAP_BATCH = 256, SWAP_THREADS = 2 * SWAP_BATCH;

struct Move {
    int to, from;
};

// Rows count from the top of the batch. pivot[] is -1 past the batch's end.
template <int BATCH> __device__ Move trace_back(const int (&pivot)[BATCH], int count)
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

// For block number `part` of the `parts` that share A, each taking WIDTH columns at a time.
template <class T, bool BY_COLUMNS, int WIDTH, int BATCH = SWAP_BATCH>
__device__ void swap_share(View<T> A, pivots p, unsigned part, unsigned parts)
{
    // NOLINTBEGIN(bugprone-dynamic-static-initializers): shared memory is not initialized at all
    constexpr int THREADS = 2 * BATCH;
    alignas(16) __shared__ int pivot[BATCH];
    __shared__ volatile int64_t from[THREADS],
        to[THREADS]; // offsets, or -1; volatile, to spare registers
    // NOLINTEND(bugprone-dynamic-static-initializers)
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
        for (int64_t left = int64_t(part) * WIDTH; left < A.cols; left += int64_t(parts) * WIDTH) {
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
