/* The dimensions that the batched kernels are compiled for. No CUDA type appears here. */
#ifndef DLU_BATCHED_SHAPES_H
#define DLU_BATCHED_SHAPES_H

#include "../shapes.h"

enum {
    STRIP_THREADS = 512,                /* the most in a block that holds a strip */
    TALLEST_MEMBER = 4 * STRIP_THREADS, /* rows */
    WIDEST_STRIP = 32,                  /* columns */
    TILE_COLUMNS = 4,                   /* of B, that go through a tile together if there is more than one */
    TILE_SOLUTION_BYTES = 32 << 10,     /* the most that those columns may take */
};

/* How a solve is spread over the device. */
typedef struct solve_shape {
    int columns; /* of B, at a time: 1 or TILE_COLUMNS by tiles, or 0 by strips */
    int warps;   /* the most in a block, by tiles */
    int parts;   /* into which each member's B is cut, for different blocks */
} solve_shape;

#endif
