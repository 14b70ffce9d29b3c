// The interchanges of one matrix (laswp.cuh).
#include "laswp.cuh"

namespace
{

template <class T, bool BY_COLUMNS, int BATCH>
constexpr int COLUMNS = BY_COLUMNS &&BATCH == SWAP_BATCH ? 4
                        : BY_COLUMNS && sizeof(T) == 4   ? 16
                                                         : 128 / sizeof(T);

template <class T, bool BY_COLUMNS, int BATCH>
__global__ void __launch_bounds__(2 * BATCH, SWAP_THREADS / BATCH) laswp(View<T> A, pivots p)
{
    swap_share<T, BY_COLUMNS, COLUMNS<T, BY_COLUMNS, BATCH>, BATCH>(A, p, blockIdx.x, gridDim.x);
}

template <bool BY_COLUMNS, int BATCH> cudaError_t launch_batches(queue q, int max_blocks, matrix A, pivots p)
{
    return with_size(A.type, [&](auto x) {
        using T = decltype(x);
        const int64_t blocks = imin(ceil_div(A.cols, COLUMNS<T, BY_COLUMNS, BATCH>), max_blocks);
        return launch(laswp<T, BY_COLUMNS, BATCH>, blocks, 2 * BATCH, q, View<T>(A), p);
    });
}

} // namespace

cudaError_t launch_laswp(queue q, int max_blocks, bool is_short, matrix A, pivots p)
{
    const bool by_columns = A.layout == DLU_COL_MAJOR;
    if (is_short)
        return (by_columns ? launch_batches<true, SHORT_ROWS>
                           : launch_batches<false, SHORT_ROWS>)(q, max_blocks, A, p);
    return (by_columns ? launch_batches<true, SWAP_BATCH> : launch_batches<false, SWAP_BATCH>)(q, max_blocks,
                                                                                               A, p);
}
