// A single-precision product on tensor cores. Each line of an operand (a row of A or a column of B) is scaled
// by a power of two, and each entry is split into two numbers of 11 bits, x = hi + lo / 2^11. Then
// a b = hi hi + (hi lo + lo hi) / 2^11, to about a unit of round-off. A complex product is a real one of
// twice the height and depth.
//
// The parts are FP16 where its range is enough, or else TF32 at half the speed. What neither can hold takes
// native arithmetic. The GPU decides, from facts that packing finds, so the host never waits.
#pragma once

#include "kernels/common/launch.cuh"
#include "tile.cuh"

enum class Format { HALF, TF32, NATIVE };

// Each holds of all the lines, after scaling, and of each part of a complex entry that is not zero. They live
// in an empty place of the mailbox, and are struck out.
enum Fact : unsigned {
    FITS_HALF = 1, // all are finite and below 2^15
    EVEN = 2, // three quarters of a line's real parts are 2 or more, unless all are 0; imaginary ones too
    NONE_FAINT = 4, // no entry lies between 0 and 2^-14
    FITS_TF32 = 8,  // all are finite and below 2^56
    MODEST = 16,    // the scale is 2^13 or more, which lifts the subnormal numbers into TF32's reach
    NONE_TINY = 32, // no entry lies between 0 and 2^-63, so no product underflows
};

// In FP16 a faint entry has an error of 2^-36, and so adds 2^-21 to the error of a dot product. If both lines
// are even, at most half of the terms have one, and at least half are 4 or more: 2^-23 of the sum of |a| |b|.
__device__ inline Format format_for(unsigned facts)
{
    if ((facts & FITS_HALF) && (facts & (EVEN | NONE_FAINT))) return Format::HALF;
    return (facts & FITS_TF32) && (facts & (MODEST | NONE_TINY)) ? Format::TF32 : Format::NATIVE;
}

constexpr float LOW_PART_SCALE = 2048;

// Tiles of SPLIT_TILE lines, each tile's stages together. A stage's line is four chunks of hi, then four of
// lo.
struct Packed {
    char *tiles;
    float *unscale; // for each line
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
                         unsigned *facts);

// C -= A B in real numbers, unless the facts ask for native arithmetic.
struct SplitProduct {
    View<float> C;
    Packed a, b;
    TileOrder order;
    float truncation;
    const unsigned *facts;
};
cudaError_t launch_split_mma(queue q, SplitProduct p);
cudaError_t launch_split_wgmma(queue q, int tiles_each, SplitProduct p);
