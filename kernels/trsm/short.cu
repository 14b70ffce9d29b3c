// B = T \ B for a few rows of very many columns. A thread takes a column, because the other kernels would
// leave most of a block idle.
#include "triangle.cuh"

namespace
{

constexpr int THREADS = 128;

template <class T>
__global__ void __launch_bounds__(THREADS) trsm_short(const __grid_constant__ System<T> system)
{
    __shared__ T t[SHORT_ROWS][SHORT_ROWS], inverse[SHORT_ROWS]; // padded with the identity
    if (is_nonzero(system.device_info)) return;
    const int n = system.B.rows, padded = (n + GROUP - 1) / GROUP * GROUP;
    bool safe = true;
    for (int e = int(threadIdx.x); e < padded * SHORT_ROWS; e += THREADS) {
        const int i = e / SHORT_ROWS, k = e % SHORT_ROWS;
        t[i][k] = i < n && k < i + !system.unit ? system.triangle(i, k) : from_real<T>(i == k);
        if (i == k) inverse[i] = reciprocal(t[i][i]), safe &= has_safe_reciprocal<T>(magnitude(t[i][i]));
    }
    safe = __syncthreads_and(safe);

    const int64_t j = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    for (int top = 0; top < n; top += GROUP) {
        T x[1][GROUP];
        STATIC_FOR (int i = 0; i < GROUP; i++) x[0][i] = system.b(top + i, j);
        BATCHED_FOR (int k = 0; k < top; k++) {
            const T above = system.b(k, j);
            STATIC_FOR (int i = 0; i < GROUP; i++) x[0][i] = minus_product(x[0][i], t[top + i][k], above);
        }
        solve_corner(
            x, [&](int i, int k) { return t[top + i][top + k]; }, [&](int k) { return inverse[top + k]; },
            system.unit, safe);
        STATIC_FOR (int i = 0; i < GROUP; i++) system.put_x(top + i, j, x[0][i]);
    }
}

} // namespace

cudaError_t launch_trsm_short(queue q, triangle given, matrix B)
{
    return with_type(B.type, [&](auto x) {
        using T = decltype(x);
        return launch(trsm_short<T>, ceil_div(B.cols, THREADS), THREADS, q, System<T>(q, given, B));
    });
}
