// The interchanges of one matrix (swap.cuh).
#include "swap.cuh"

namespace
{

template <class T, bool BY_COLUMNS> constexpr int COLUMNS = BY_COLUMNS ? 4 : sizeof(T) == 16 ? 8 : 16;

template <class T, bool BY_COLUMNS>
__global__ void __launch_bounds__(SWAP_THREADS, 2) swap_rows(View<T> A, pivots p)
{
    swap_share<T, BY_COLUMNS, COLUMNS<T, BY_COLUMNS>>(A, p, blockIdx.x, gridDim.x);
}

} // namespace

cudaError_t launch_swap_rows(queue q, int most_blocks, matrix A, pivots p)
{
    return with_size(A.type, [&](auto x) {
        using T = decltype(x);
        const bool by_columns = A.layout == DLU_COL_MAJOR;
        const int64_t blocks = pieces(A.cols, by_columns ? COLUMNS<T, true> : COLUMNS<T, false>);
        return launch(by_columns ? swap_rows<T, true> : swap_rows<T, false>, least(blocks, most_blocks),
                      SWAP_THREADS, q, View<T>(A), p);
    });
}
