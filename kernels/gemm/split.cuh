// A single-precision product on tensor cores. Each line of an operand (a row of A or a column of B) is scaled
// by a power of two, and each entry is split into two numbers of 11 bits, x = hi + lo / 2^11. Then
// a b = hi hi + (hi lo + lo hi) / 2^11, to about a unit of round-off. A complex product is a real one of
// twice the height and depth.
//
// The parts are FP16 where its range is enough, or else TF32 at half the speed. The GPU decides, from facts
// that packing finds, so the host never waits. NaN and Inf do not count for a scale, and make their
// results NaN or Inf in either format.
#pragma once

#include "kernels/common/launch.cuh"
#include "tile.cuh"

enum class Format { HALF, TF32 };

constexpr float LOW_PART_SCALE = 2048;

// Tiles of SPLIT_TILE lines, each tile's stages together. A stage's line is four chunks of hi, then four of
// lo.
struct Packed {
    char *tiles;
    float *unscale; // for each line: the square root of that, so that two multiply to a float
    int steps;      // of SPLIT_DEPTH_STEP real numbers

    static constexpr int STAGE_BYTES = SPLIT_TILE * LINE_BYTES;
    __device__ static constexpr int stages_in_step(Format f) { return f == Format::HALF ? 4 : 8; }
    __device__ char *stage(Format f, int64_t tile, int index) const
    {
        return tiles + (tile * steps * stages_in_step(f) + index) * STAGE_BYTES;
    }
};

// B is given transposed, so that its lines are rows too.
cudaError_t launch_split(queue q, int multiprocessors, matrix A, matrix B, Packed a, Packed b,
                         Format *chosen);

// C -= A B in real numbers.
struct SplitProduct {
    View<float> C;
    Packed a, b;
    TileOrder order;
    float truncation;
    const Format *format;
};
cudaError_t launch_split_mma(queue q, SplitProduct p);
cudaError_t launch_split_wgmma(queue q, int tiles_each, SplitProduct p);
