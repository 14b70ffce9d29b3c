// The split product on any GPU from capability 8.0 on. A block has a tile of C, and each of its eight warps
// 32 rows and 64 columns of that.
//
// Stages come through three buffers in shared memory. The one barrier of a step says both that the next stage
// has arrived, and that every warp has read the buffer which is filled next. It stands before the step's last
// products, so that those hide the next step's first loads.
#include "split_sums.cuh"

#include <cuda_pipeline_primitives.h>

namespace
{

constexpr int THREADS = 256, BUFFERS = 3;
constexpr int STAGE_CHUNKS = Packed::STAGE_BYTES / CHUNK_BYTES;

#if __CUDA_ARCH__ >= 800
constexpr int LOW = CHUNKS / 2, ROW_GROUPS = 2, COLUMN_GROUPS = 8; // of 16 rows, and of 8 columns
using Sums = float[ROW_GROUPS][4 * COLUMN_GROUPS];

struct Stage {
    uint4 a[STAGE_CHUNKS], b[STAGE_CHUNKS];
};

// Lanes 8 i to 8 i + 7 name the chunks from which every lane gets word i.
__device__ uint4 load_fragment(const uint4 *chunks, int line, int chunk)
{
    uint4 x;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                 : "r"(unsigned(__cvta_generic_to_shared(chunks + chunk_place(line, chunk))))
                 : "memory");
    return x;
}

// d += a b, over two chunks of each line.
template <Format F> __device__ void multiply(float *d, uint4 a, unsigned b0, unsigned b1)
{
    if constexpr (F == Format::HALF)
        asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
            "{%0, %1, %2, %3};"
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
    else
        asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, "
            "%9}, "
            "{%0, %1, %2, %3};"
            : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

// Over a whole part of a stage.
template <Format F> __device__ void multiply(float *d, const uint4 (&a)[2], uint4 b)
{
    multiply<F>(d, a[0], b.x, b.y);
    multiply<F>(d, a[1], b.z, b.w);
}

struct Rows {
    uint4 high[ROW_GROUPS][2], low[ROW_GROUPS][2];
};

struct Columns {
    uint4 high, low;
};

__device__ Rows load_rows(const Stage &stage, int first)
{
    Rows a;
    STATIC_FOR (int i = 0; i < ROW_GROUPS; i++)
        STATIC_FOR (int k = 0; k < 2; k++) {
            const int line = first + 16 * i + lane_index() % 16, chunk = 2 * k + lane_index() / 16;
            a.high[i][k] = load_fragment(stage.a, line, chunk);
            a.low[i][k] = load_fragment(stage.a, line, LOW + chunk);
        }
    return a;
}

__device__ Columns load_columns(const Stage &stage, int first)
{
    const int line = first + lane_index() % 8, chunk = lane_index() / 8;
    return {load_fragment(stage.b, line, chunk), load_fragment(stage.b, line, LOW + chunk)};
}

template <Format F> __device__ void add_products(Sums &sum, Sums &small, int group, const Rows &a, Columns b)
{
    STATIC_FOR (int i = 0; i < ROW_GROUPS; i++) {
        float run[4] = {};
        multiply<F>(run, a.high[i], b.high);
        multiply<F>(&small[i][4 * group], a.low[i], b.high);
        multiply<F>(&small[i][4 * group], a.high[i], b.low);
        STATIC_FOR (int s = 0; s < 4; s++) sum[i][4 * group + s] += run[s];
    }
}

template <Format F> __device__ void subtract_tile(const SplitProduct &p, int2 tile)
{
    constexpr int PARTS_OF_STAGE = STAGE_CHUNKS / THREADS;
    extern __shared__ Stage buffers[];
    const int stages = p.a.steps * Packed::stages_in_step(F), row = warp_index() % 4 * 32,
              column = warp_index() / 4 * 64;
    const auto *from_a = reinterpret_cast<const uint4 *>(p.a.stage(F, tile.x, 0)) + threadIdx.x,
               *from_b = reinterpret_cast<const uint4 *>(p.b.stage(F, tile.y, 0)) + threadIdx.x;
    const auto request = [&](int s, int part) {
        Stage &to = buffers[s % BUFFERS];
        const int c = part * THREADS;
        if (s < stages)
            __pipeline_memcpy_async(&to.a[c + threadIdx.x], &from_a[s * STAGE_CHUNKS + c], CHUNK_BYTES);
        if (s < stages)
            __pipeline_memcpy_async(&to.b[c + threadIdx.x], &from_b[s * STAGE_CHUNKS + c], CHUNK_BYTES);
    };

    Sums sum = {}, small = {};
    STATIC_FOR (int s = 0; s < BUFFERS - 1; s++) {
        STATIC_FOR (int part = 0; part < PARTS_OF_STAGE; part++) request(s, part);
        __pipeline_commit();
    }
    prefetch_tile(p.C, tile);
    __pipeline_wait_prior(BUFFERS - 2);
    __syncthreads();
    Rows a = load_rows(buffers[0], row);
    Columns b = load_columns(buffers[0], column);
    const auto step = [&](int s) {
        STATIC_FOR (int j = 0; j < COLUMN_GROUPS - 1; j++) {
            const Columns next_b = load_columns(buffers[s % BUFFERS], column + 8 * (j + 1));
            if (j < PARTS_OF_STAGE) request(s + BUFFERS - 1, j);
            add_products<F>(sum, small, j, a, b);
            b = next_b;
        }
        __pipeline_commit();
        __pipeline_wait_prior(BUFFERS - 2);
        __syncthreads();
        const Rows next_a = load_rows(buffers[(s + 1) % BUFFERS], row);
        const Columns next_b = load_columns(buffers[(s + 1) % BUFFERS], column);
        add_products<F>(sum, small, COLUMN_GROUPS - 1, a, b);
        a = next_a, b = next_b;
    };
    ROLLED_FOR (int s = 0; s < stages; s += 2) step(s), step(s + 1); // two sets of registers take turns
    STATIC_FOR (int i = 0; i < ROW_GROUPS; i++) {
        STATIC_FOR (int s = 0; s < 4 * COLUMN_GROUPS; s++)
            sum[i][s] = combined(sum[i][s], small[i][s], p.truncation);
        subtract(p, tile, row + 16 * i, column, sum[i]);
    }
}
#endif

__global__ void __launch_bounds__(THREADS, 1) split_mma([[maybe_unused]] SplitProduct p)
{
#if __CUDA_ARCH__ >= 800
    const Format format = *p.format;
    const int2 tile = p.order.place_of(int(blockIdx.x));
    if (format == Format::HALF) subtract_tile<Format::HALF>(p, tile);
    if (format == Format::TF32) subtract_tile<Format::TF32>(p, tile);
#endif
}

} // namespace

cudaError_t launch_split_mma(queue q, SplitProduct p)
{
    return launch_with_shared(split_mma, int64_t(p.order.down) * p.order.across, THREADS,
                              BUFFERS * 2 * STAGE_CHUNKS * CHUNK_BYTES, q, p);
}
