// How tensor cores want an operand: in lines (rows of A, or columns of B) of LINE_BYTES each.
#pragma once

constexpr int LINE_BYTES = 128, CHUNK_BYTES = 16, CHUNKS = LINE_BYTES / CHUNK_BYTES;

// Spreads a column of chunks over all the banks of shared memory.
__device__ inline int chunk_place(int line, int chunk) { return line * CHUNKS + (chunk ^ line % CHUNKS); }

// Tiles of C go in bands, down a band and then across, so that blocks that run together share operands.
struct TileOrder {
    int down, across, band;

    __device__ int2 place_of(int tile) const
    {
        const int top = tile / (band * across) * band, height = min(band, down - top);
        tile -= top * across;
        return {top + tile % height, tile / height};
    }
};
