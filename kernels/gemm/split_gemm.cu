// C -= A B from split operands (split.cuh): packs them, and launches a kernel for each outcome of the facts.
#include "kernels/common/mailbox.cuh"
#include "split.cuh"

namespace
{

constexpr int SIDE = 16, EACH = 4, NATIVE_TILE = SIDE * EACH;

// The plain way, with SIDE x SIDE threads to a tile.
template <class T>
__device__ void subtract_tile(View<T> C, View<T> A, View<T> B, bool conjugates_a, bool conjugates_b,
                              int64_t top, int64_t left)
{
    __shared__ T a[SIDE][NATIVE_TILE], b[SIDE][NATIVE_TILE];
    const int x = int(threadIdx.x) % SIDE, y = int(threadIdx.x) / SIDE;
    T sum[EACH][EACH] = {};
    for (int first = 0; first < A.cols; first += SIDE) {
        STATIC_FOR (int i = x; i < NATIVE_TILE; i += SIDE) {
            a[y][i] = A.holds(top + i, first + y) ? conjugate_if(conjugates_a, A(top + i, first + y)) : T{};
            b[y][i] = B.holds(first + y, left + i) ? conjugate_if(conjugates_b, B(first + y, left + i)) : T{};
        }
        __syncthreads();
        STATIC_FOR (int k = 0; k < SIDE; k++)
            STATIC_FOR (int i = 0; i < EACH; i++)
                STATIC_FOR (int j = 0; j < EACH; j++)
                    sum[i][j] = minus_product(sum[i][j], a[k][x + i * SIDE], b[k][y * EACH + j]);
        __syncthreads();
    }
    STATIC_FOR (int i = 0; i < EACH; i++)
        STATIC_FOR (int j = 0; j < EACH; j++)
            if (const int64_t row = top + x + i * SIDE, column = left + y * EACH + j; C.holds(row, column))
                C(row, column) = C(row, column) + sum[i][j];
}

// cuBLAS cannot be made to depend on what the GPU has found. This kernel also empties the facts' place.
template <class T>
__global__ void __launch_bounds__(SIDE *SIDE)
    subtract_natively(View<T> C, View<T> A, View<T> B, bool conjugates_a, bool conjugates_b, unsigned *facts)
{
    const int64_t down = (int64_t(C.rows) + NATIVE_TILE - 1) / NATIVE_TILE;
    if (format_for(*facts) == Format::NATIVE)
        for (int64_t t = blockIdx.x; t / down * NATIVE_TILE < C.cols; t += gridDim.x)
            subtract_tile(C, A, B, conjugates_a, conjugates_b, t % down * NATIVE_TILE,
                          t / down * NATIVE_TILE);
    if (finishes_last(facts + 1) && threadIdx.x == 0) empty(facts);
}

template <class T>
cudaError_t launch_natively(queue q, int blocks, matrix C, matrix A, matrix B, unsigned *facts)
{
    return launch(subtract_natively<T>, blocks, SIDE * SIDE, q, View<T>(C), View<T>(A), View<T>(B),
                  A.conjugated, B.conjugated, facts);
}

Packed packed_at(char *scratch, int64_t lines, int64_t depth)
{
    const int64_t bytes = split_bytes(lines, depth),
                  scales = round_up(lines, SPLIT_TILE) * int64_t(sizeof(float));
    return {scratch, reinterpret_cast<float *>(scratch + bytes - scales),
            int(ceil_div(depth, SPLIT_DEPTH_STEP))};
}

} // namespace

cudaError_t launch_split_gemm(queue q, tiling shape, tensor_cores cores, char *scratch, matrix C, matrix A,
                              matrix B)
{
    const int64_t parts = is_complex(C.type) ? 2 : 1, depth = A.cols * parts;
    const matrix real_C = {C.data, C.rows * parts, C.cols, C.ld * parts, DLU_F32, DLU_COL_MAJOR, false};
    const Packed a = packed_at(scratch, real_C.rows, depth),
                 b = packed_at(scratch + split_bytes(real_C.rows, depth), C.cols, depth);
    const TileOrder order = {int(ceil_div(real_C.rows, SPLIT_TILE)), int(ceil_div(C.cols, SPLIT_TILE)),
                             shape.band};
    auto *const facts = reinterpret_cast<unsigned *>(q.mailbox);

    cudaError_t error = launch_split(q, shape.multiprocessors, A, transposed(B), a, b, facts);
    const SplitProduct p = {View<float>(real_C), a, b, order, cores.truncation, facts};
    if (!error) error = cores.has_wgmma ? launch_split_wgmma(q, shape.tiles_each, p) : launch_split_mma(q, p);
    return error ? error
                 : (parts == 2 ? launch_natively<Complex<float>>
                               : launch_natively<float>)(q, 2 * shape.multiprocessors, C, A, B, facts);
}
