// The planes' products (moduli.h), reduced to bytes before they leave the registers. A pair of blocks takes a
// few tiles in turn. The tensor cores' rows are C's columns, so that a thread's neighbouring sums are
// neighbours in memory. The bytes are unsigned, which draws less power than signed ones.
#include "kernels/gemm/residue.cuh"
#include "pipeline.cuh"

namespace
{

constexpr int COLUMNS = CONSUMERS * GROUP_ROWS, SUMS = GROUP_ROWS * RESIDUE_TILE / WARPGROUP;
using Stages = Pipeline<COLUMNS, RESIDUE_TILE>;

// d = a b, or d += a b, over two chunks of each line from the one given.
__device__ void multiply(int (&d)[SUMS], Stages::Tiles tiles, int chunk, bool adds)
{
    asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %130, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n256k32.s32.u8.u8 {" FIRST_64_OPERANDS ", "
                 "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, "
                 "%82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, "
                 "%100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, "
                 "%114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"
                 "}, %128, %129, adds; }"
                 : SUMS_64("+r", d, 0), SUMS_64("+r", d, 64)
                 : "l"(tiles.a + chunk), "l"(tiles.b + chunk), "r"(int(adds)));
}

__device__ void sum_products(Stages &stages, int steps, int (&sum)[SUMS])
{
    reread(sum);
    ROLLED_FOR (int s = 0; s < steps; s++) {
        const Stages::Tiles tiles = stages.take();
        begin_products();
        STATIC_FOR (int c = 0; c < CHUNKS; c += 2) multiply(sum, tiles, c, s + c > 0);
        commit_products();
        await_products<1>();
        if (s > 0) stages.release(1);
    }
    await_products<0>(), stages.release(0);
    reread(sum);
}

// A thread has two columns, eight apart, of two neighbouring rows in every eight.
__device__ void store_residues(char *corner, int64_t length, const int (&sum)[SUMS], const modulus &m)
{
    STATIC_FOR (int half = 0; half < 2; half++) {
        auto *chunks =
            reinterpret_cast<uint4 *>(corner + (warp_index() * 16 + lane_index() / 4 + 8 * half) * length);
        const auto word = [&](int w) {
            const int *x = sum + 8 * w + 2 * half;
            return low_bytes(residue_of_sum(x[0], m), residue_of_sum(x[1], m), residue_of_sum(x[4], m),
                             residue_of_sum(x[5], m));
        };
        STATIC_FOR (int w = 0; w < SUMS / 8; w += 4)
            __stcs(chunks + w + lane_index() % 4, {word(w), word(w + 1), word(w + 2), word(w + 3)});
    }
}

__device__ int first_column(int2 tile) { return (PAIR * tile.y + rank_in_pair()) * COLUMNS; }

__global__ void __cluster_dims__(PAIR) __launch_bounds__(THREADS, 1)
    multiply_planes(planes C, planes A, planes B, const __grid_constant__ moduli all, int parts,
                    TileOrder order, int tiles_each)
{
    const int in_plane = order.down * order.across, steps = int(A.length / RESIDUE_DEPTH_STEP);
    const int first = pair_index() * tiles_each, end = min(first + tiles_each, in_plane * all.count * parts);
    Stages stages;

    if (!is_consumer()) {
        for (int t = first; t < end && is_producer(); t++) {
            const int2 tile = order.place_of(t % in_plane);
            ROLLED_FOR (int64_t s = t / in_plane * steps, last = s + steps; s < last; s++)
                stages.feed(B.data + (s * B.lines + first_column(tile)) * LINE_BYTES,
                            A.data + (s * A.lines + tile.x * RESIDUE_TILE) * LINE_BYTES);
        }
    } else {
        int sum[SUMS] = {};
        for (int t = first; t < end; t++) {
            sum_products(stages, steps, sum);
            const int2 tile = order.place_of(t % in_plane);
            store_residues(C.data + (t / in_plane * C.lines + first_column(tile)) * C.length +
                               tile.x * RESIDUE_TILE,
                           C.length, sum, all.of[t / in_plane / parts]);
        }
    }
}

} // namespace

cudaError_t launch_multiply_planes(queue q, tiling shape, const moduli *m, int parts, planes C, planes A,
                                   planes B)
{
    const TileOrder order = {int(A.lines / RESIDUE_TILE), int(B.lines / (PAIR * COLUMNS)), shape.band};
    return launch_pipeline(multiply_planes,
                           ceil_div(int64_t(order.down) * order.across * m->count * parts, shape.tiles_each),
                           q, C, A, B, *m, parts, order, shape.tiles_each);
}
