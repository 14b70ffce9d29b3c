// C -= A B for a very tall A of few columns and a tiny B, which cuBLAS does at a third of the memory's speed.
// A thread takes a row.
#include "kernels/common/launch.cuh"

namespace
{

constexpr int THREADS = 256, MAX_COUNT = THIN_GEMM_WIDEST;

template <class T>
__global__ void __launch_bounds__(THREADS) subtract_thin_product(View<T> C, View<T> A, View<T> B)
{
    __shared__ T b[MAX_COUNT][MAX_COUNT];
    if (const int k = int(threadIdx.x) / MAX_COUNT, j = int(threadIdx.x) % MAX_COUNT; k < MAX_COUNT)
        b[k][j] = B.holds(k, j) ? B(k, j) : T{};

    const int64_t i = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    T a[MAX_COUNT], c[MAX_COUNT];
    STATIC_FOR (int k = 0; k < MAX_COUNT; k++)
        a[k] = A.holds(i, k) ? A(i, k) : T{}, c[k] = C.holds(i, k) ? C(i, k) : T{};
    __syncthreads();
    STATIC_FOR (int j = 0; j < MAX_COUNT; j++) {
        T sum = {};
        STATIC_FOR (int k = 0; k < MAX_COUNT; k++) sum = minus_product(sum, a[k], b[k][j]);
        if (C.holds(i, j)) C(i, j) = c[j] + sum;
    }
}

} // namespace

cudaError_t launch_thin_gemm(queue q, matrix C, matrix A, matrix B)
{
    return with_type(C.type, [&](auto x) {
        using T = decltype(x);
        return launch(subtract_thin_product<T>, ceil_div(C.rows, THREADS), THREADS, q, View<T>(C), View<T>(A),
                      View<T>(B));
    });
}
