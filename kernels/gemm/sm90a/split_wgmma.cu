// The split product on Hopper. A block takes a few tiles of C in turn, and each of its two consumer
// warpgroups holds half a tile.
#include "kernels/gemm/split_sums.cuh"
#include "pipeline.cuh"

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

// The tensor cores work on a stage's small terms while its hi hi terms are added to the sum.
template <Format F>
__device__ void sum_products(Stages &stages, int steps, float truncation, float (&sum)[SUMS])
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
    STATIC_FOR (int i = 0; i < SUMS; i++) sum[i] = combined(sum[i], small[i], truncation);
}

// A pair takes two tiles, one above the other.
__device__ int2 tile_at(const SplitProduct &p, int t)
{
    const int2 place = p.order.place_of(t);
    return {PAIR * place.x + rank_in_pair(), place.y};
}

__global__ void __cluster_dims__(PAIR) __launch_bounds__(THREADS, 1)
    split_wgmma(SplitProduct p, int tiles_each)
{
    const Format format = *p.format;
    const int first = pair_index() * tiles_each, end = min(first + tiles_each, p.order.down * p.order.across);
    Stages stages;

    if (!is_consumer()) {
        give_up_registers();
        for (int t = first; t < end && is_producer(); t++) {
            const int2 tile = tile_at(p, t);
            for (int s = 0; s < p.a.steps * Packed::stages_in_step(format); s++)
                stages.feed(p.a.stage(format, min(tile.x, (p.C.rows - 1) / SPLIT_TILE), s),
                            p.b.stage(format, tile.y, s));
        }
    } else {
        take_registers();
        for (int t = first; t < end; t++) {
            const int2 tile = tile_at(p, t);
            float sum[SUMS];
            prefetch_tile(p.C, tile);
            format == Format::HALF ? sum_products<Format::HALF>(stages, p.a.steps, p.truncation, sum)
                                   : sum_products<Format::TF32>(stages, p.a.steps, p.truncation, sum);
            if (p.C.holds(tile.x * SPLIT_TILE, 0)) subtract(p, tile, warp_index() * 16, 0, sum);
        }
    }
}

} // namespace

cudaError_t launch_split_wgmma(queue q, int tiles_each, SplitProduct p)
{
    p.order.down = int(ceil_div(p.order.down, PAIR)), p.order.band /= PAIR;
    return launch_pipeline(split_wgmma, ceil_div(int64_t(p.order.down) * p.order.across, tiles_each), q, p,
                           tiles_each);
}
