// The split product on any GPU from capability 8.0 on. A block has a tile of C, and each of its eight warps
// 32 rows and 64 columns of that.
//
// Stages come through three buffers in shared memory. The one barrier of a step says both that its stage has
// arrived, and that every warp has left the buffer which is filled next.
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

template <Format F> __device__ void add_stage(const Stage &stage, int row, int column, Sums &sum, Sums &small)
{
    uint4 a_high[ROW_GROUPS][2], a_low[ROW_GROUPS][2];
    STATIC_FOR (int i = 0; i < ROW_GROUPS; i++)
        STATIC_FOR (int k = 0; k < 2; k++) {
            const int line = row + 16 * i + lane_index() % 16, chunk = 2 * k + lane_index() / 16;
            a_high[i][k] = load_fragment(stage.a, line, chunk),
            a_low[i][k] = load_fragment(stage.a, line, LOW + chunk);
        }
    STATIC_FOR (int j = 0; j < COLUMN_GROUPS; j++) {
        const int line = column + 8 * j + lane_index() % 8, chunk = lane_index() / 8;
        const uint4 b_high = load_fragment(stage.b, line, chunk),
                    b_low = load_fragment(stage.b, line, LOW + chunk);
        STATIC_FOR (int i = 0; i < ROW_GROUPS; i++) {
            float run[4] = {};
            multiply<F>(run, a_high[i], b_high);
            multiply<F>(&small[i][4 * j], a_low[i], b_high);
            multiply<F>(&small[i][4 * j], a_high[i], b_low);
            STATIC_FOR (int s = 0; s < 4; s++) sum[i][4 * j + s] += run[s];
        }
    }
}

template <Format F> __device__ void subtract_tile(const SplitProduct &p, int2 tile)
{
    extern __shared__ Stage buffers[];
    const int stages = p.a.steps * Packed::stages_in_step(F), row = warp_index() % 4 * 32,
              column = warp_index() / 4 * 64;
    const auto *a = reinterpret_cast<const uint4 *>(p.a.stage(F, tile.x, 0)) + threadIdx.x,
               *b = reinterpret_cast<const uint4 *>(p.b.stage(F, tile.y, 0)) + threadIdx.x;
    const auto request = [&](int s, Stage &to) {
        if (s < stages) {
            STATIC_FOR (int c = 0; c < STAGE_CHUNKS; c += THREADS) {
                __pipeline_memcpy_async(&to.a[c + threadIdx.x], &a[s * STAGE_CHUNKS + c], CHUNK_BYTES);
                __pipeline_memcpy_async(&to.b[c + threadIdx.x], &b[s * STAGE_CHUNKS + c], CHUNK_BYTES);
            }
        }
        __pipeline_commit();
    };

    Sums sum = {}, small = {};
    STATIC_FOR (int s = 0; s < BUFFERS - 1; s++) request(s, buffers[s]);
    prefetch_tile(p.C, tile);
    ROLLED_FOR (int s = 0; s < stages; s++) {
        __pipeline_wait_prior(BUFFERS - 2);
        __syncthreads();
        request(s + BUFFERS - 1, buffers[(s + BUFFERS - 1) % BUFFERS]);
        add_stage<F>(buffers[s % BUFFERS], row, column, sum, small);
    }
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
    const Format format = format_for(*p.facts);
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
