// LAPACK's info, from the factors. One block reads the diagonal and the pivots.
#include "kernels/common/launch.cuh"

#include <climits>

namespace
{

constexpr int MAX_THREADS = 1024;

template <class T>
__global__ void __launch_bounds__(MAX_THREADS)
    find_info(View<T> LU, pivots p, int32_t *device_info, int32_t *info, int32_t *copy)
{
    __shared__ int first_zero;
    if (threadIdx.x == 0) first_zero = INT_MAX;
    __syncthreads();

    bool out_of_range = false;
    int zero = INT_MAX;
    BATCHED_FOR (int64_t i = threadIdx.x; i < min(LU.rows, LU.cols); i += blockDim.x) {
        if (i < p.count) out_of_range |= unsigned(p.data[i]) - 1 >= unsigned(LU.rows);
        if (is_zero(LU(i, i))) zero = min(zero, int(i));
    }
    if (zero != INT_MAX) atomicMin(&first_zero, zero);
    out_of_range = __syncthreads_or(out_of_range);

    if (threadIdx.x != 0) return;
    const int32_t result = out_of_range ? -1 : first_zero == INT_MAX ? 0 : first_zero + 1;
    *device_info = *info = result;
    if (copy) *copy = result;
}

} // namespace

cudaError_t launch_find_info(queue q, matrix LU, pivots p, int32_t *info, int32_t *copy)
{
    const int threads = int(imin(round_up(diagonal_length(LU) + 1, WARP), MAX_THREADS));
    return with_type(LU.type, [&](auto x) {
        using T = decltype(x);
        return launch(find_info<T>, 1, threads, q, View<T>(LU), p, q.device_info, info, copy);
    });
}
