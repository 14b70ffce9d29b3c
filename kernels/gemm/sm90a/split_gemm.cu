// C -= A B from split operands (split.cuh). A block takes a few tiles of C in turn, and each of its two
// consumer warpgroups holds half a tile.
//
// Tensor cores truncate as they add, so a sum of terms of one sign comes out too small: by 8 units of
// round-off over 128 terms, which a condition number then multiplies. The hi hi terms are therefore summed
// there only over one stage, and the stages are added with rounding. The other terms are too small to matter
// so.
#include "kernels/common/mailbox.cuh"
#include "split.cuh"

namespace
{

constexpr int SUMS = GROUP_ROWS * SPLIT_TILE / WARPGROUP;
using Stages = Pipeline<SPLIT_TILE, SPLIT_TILE>;

// d = a b, or d += a b, over two chunks of each line from the ones given.
template <Format F>
__device__ void multiply(float (&d)[SUMS], Stages::Tiles tiles, int a_chunk, int b_chunk, bool adds)
{
    const uint64_t a = tiles.a + a_chunk, b = tiles.b + b_chunk;
    if constexpr (F == Format::HALF)
        asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %66, 0;\n"
                     "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" FIRST_64_OPERANDS
                     "}, %64, %65, adds, 1, 1, 0, 0; }"
                     : SUMS_64("+f", d, 0)
                     : "l"(a), "l"(b), "r"(int(adds)));
    else
        asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %66, 0;\n"
                     "wgmma.mma_async.sync.aligned.m64n128k8.f32.tf32.tf32 {" FIRST_64_OPERANDS
                     "}, %64, %65, adds, 1, 1; }"
                     : SUMS_64("+f", d, 0)
                     : "l"(a), "l"(b), "r"(int(adds)));
}

// Truncation still takes 1 to 1.5 units from a stage's sum, on average, which are given back. With no low
// parts, as for small integers, the sum is likely to be exact, and stays as it is.
__device__ float combined(float high, float low)
{
    constexpr float MEAN_LOSS = 1.3F * 0x1p-24F;
    return low == 0 ? high : fma(fma(high, MEAN_LOSS * LOW_PART_SCALE, low), 1 / LOW_PART_SCALE, high);
}

// The tensor cores work on a stage's small terms while its hi hi terms are added to the sum.
template <Format F> __device__ void sum_products(Stages &stages, int steps, float (&sum)[SUMS])
{
    constexpr int LOW = CHUNKS / 2, UNROLLED = Packed::stages_in_step(Format::HALF);
    float run[SUMS], small[SUMS];
    STATIC_FOR (int i = 0; i < SUMS; i++) sum[i] = run[i] = small[i] = 0;
    ROLLED_FOR (int done = 0; done < steps * Packed::stages_in_step(F); done += UNROLLED)
        STATIC_FOR (int s = 0; s < UNROLLED; s++) {
            const Stages::Tiles tiles = stages.take();
            begin_products();
            STATIC_FOR (int c = 0; c < LOW; c += 2) multiply<F>(run, tiles, c, c, c > 0);
            commit_products();
            STATIC_FOR (int c = 0; c < LOW; c += 2) {
                multiply<F>(small, tiles, c, LOW + c, true);
                multiply<F>(small, tiles, LOW + c, c, true);
            }
            commit_products();
            await_products<1>();
            if (done + s > 0) stages.release(1);
            reread(run);
            STATIC_FOR (int i = 0; i < SUMS; i++) sum[i] += run[i];
            reread(run);
        }
    await_products<0>(), stages.release(0);
    reread(small);
    STATIC_FOR (int i = 0; i < SUMS; i++) sum[i] = combined(sum[i], small[i]);
}

__device__ void prefetch_tile(View<float> C, int2 tile)
{
    constexpr int CACHE_LINE = 128 / sizeof(float);
    const int64_t j = int64_t(tile.y) * SPLIT_TILE + threadIdx.x % WARPGROUP;
    const int64_t top = int64_t(tile.x) * SPLIT_TILE + threadIdx.x / WARPGROUP * GROUP_ROWS;
    STATIC_FOR (int i = 0; i < GROUP_ROWS; i += CACHE_LINE)
        if (C.holds(top + i, j)) asm volatile("prefetch.global.L2 [%0];" ::"l"(&C(top + i, j)));
}

// A thread has two rows, eight apart, of two neighbouring columns in every eight.
template <bool IS_WHOLE, class F> __device__ void for_each_place(View<float> C, int top, int left, F f)
{
    float *column = C.data + top + left * C.col_step;
    STATIC_FOR (int j = 0; j < SPLIT_TILE; j += 8, column += 8 * C.col_step)
        STATIC_FOR (int s = 0; s < 4; s++)
            if (IS_WHOLE || (s / 2 * 8 < C.rows - top && j + s % 2 < C.cols - left))
                f(j / 2 + s, column + s % 2 * C.col_step + s / 2 * 8);
}

template <bool IS_WHOLE>
__device__ void subtract(View<float> C, int2 tile, const float (&sum)[SUMS], const float *of_row,
                         const float *of_column)
{
    const int top = tile.x * SPLIT_TILE + warp_index() * 16 + lane_index() / 4,
              left = tile.y * SPLIT_TILE + lane_index() % 4 * 2;
    float c[SUMS] = {};
    for_each_place<IS_WHOLE>(C, top, left, [&](int s, const float *place) { c[s] = __ldcs(place); });
    STATIC_FOR (int s = 0; s < SUMS; s++) { // not by __ldg, which would be put off until each store
        const float2 pair = *reinterpret_cast<const float2 *>(of_column + left + s / 4 * 8);
        c[s] = fma(-sum[s], of_row[top + s / 2 % 2 * 8] * (s % 2 ? pair.y : pair.x), c[s]);
    }
    for_each_place<IS_WHOLE>(C, top, left, [&](int s, float *place) { __stcs(place, c[s]); });
}

__global__ void __launch_bounds__(PIPELINE_THREADS, 1)
    split_gemm(View<float> C, Packed a, Packed b, TileOrder order, int tiles_each, const unsigned *facts)
{
    const Format format = format_for(*facts);
    if (format == Format::NATIVE) return;
    const int first = int(blockIdx.x) * tiles_each, end = min(first + tiles_each, order.down * order.across);
    Stages stages;

    if (is_producer()) {
        give_up_registers();
        for (int t = first; t < end && threadIdx.x % WARPGROUP == 0; t++) {
            const int2 tile = order.place_of(t);
            for (int s = 0; s < a.steps * Packed::stages_in_step(format); s++)
                stages.feed(a.stage(format, tile.x, s), b.stage(format, tile.y, s));
        }
    } else {
        take_registers();
        for (int t = first; t < end; t++) {
            const int2 tile = order.place_of(t);
            float sum[SUMS];
            prefetch_tile(C, tile);
            format == Format::HALF ? sum_products<Format::HALF>(stages, a.steps, sum)
                                   : sum_products<Format::TF32>(stages, a.steps, sum);
            if (tile.x < C.rows / SPLIT_TILE && tile.y < C.cols / SPLIT_TILE)
                subtract<true>(C, tile, sum, a.unscale, b.unscale);
            else
                subtract<false>(C, tile, sum, a.unscale, b.unscale);
        }
    }
}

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

cudaError_t launch_split_gemm(queue q, tiling shape, char *scratch, matrix C, matrix A, matrix B)
{
    const int64_t parts = is_complex(C.type) ? 2 : 1, depth = A.cols * parts;
    const matrix real_C = {C.data, C.rows * parts, C.cols, C.ld * parts, DLU_F32, DLU_COL_MAJOR, false};
    const Packed a = packed_at(scratch, real_C.rows, depth),
                 b = packed_at(scratch + split_bytes(real_C.rows, depth), C.cols, depth);
    const TileOrder order = {int(ceil_div(real_C.rows, SPLIT_TILE)), int(ceil_div(C.cols, SPLIT_TILE)),
                             shape.band};
    auto *const facts = reinterpret_cast<unsigned *>(q.mailbox);

    cudaError_t error = launch_split(q, shape.multiprocessors, A, transposed(B), a, b, facts);
    if (!error)
        error = launch_pipeline(split_gemm, ceil_div(int64_t(order.down) * order.across, shape.tiles_each), q,
                                View<float>(real_C), a, b, order, shape.tiles_each, facts);
    return error ? error
                 : (parts == 2 ? launch_natively<Complex<float>>
                               : launch_natively<float>)(q, 2 * shape.multiprocessors, C, A, B, facts);
}
