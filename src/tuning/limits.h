/* The dimensions that the kernels are compiled for, which tuning must respect. No CUDA type appears here. */
#ifndef DLU_TUNING_LIMITS_H
#define DLU_TUNING_LIMITS_H

#include "base/matrix.h"

enum {
    WARP = 32,

    PANEL_THREADS = 256,           /* the most in a block of the fused panel kernel */
    PANEL_THREAD_BYTES = 512,      /* of the panel, in one thread's registers */
    PANEL_LARGEST_TEAM = 160,      /* blocks */
    PANEL_LARGEST_CLUSTER = 16,    /* blocks */
    PANEL_MAX_BOARDS = 16,         /* teams that are neither one block nor a cluster */
    PANEL_WIDEST = 1024,           /* columns */
    PANEL_CONTROL_BYTES = 1 << 19, /* of the mailbox; the panel's columns follow */

    UNPIVOTED_LEAF_WIDEST = 2048, /* with no pivoting */
    TALL_PANEL_WIDTH = 8,
    THIN_GEMM_WIDEST = 8, /* columns, of both factors */

    SHORT_ROWS = 32,
    TRSM_TILE = 64,   /* rows of a block */
    TRSM_WIDEST = 32, /* columns of a block */

    STRIP_THREADS = 512,                /* the most in a block that holds a strip */
    TALLEST_MEMBER = 4 * STRIP_THREADS, /* rows */
    WIDEST_STRIP = 32,                  /* columns */
    TILE_COLUMNS = 4,                   /* of B, that go through a tile together if there is more than one */
    TILE_SOLUTION_BYTES = 32 << 10,     /* the most that those columns may take */

    SUMMING_THREADS = 512, /* in a block of the kernels that sum down columns */

    /* In real numbers. */
    SPLIT_TILE = 128, /* rows or columns of C */
    SPLIT_DEPTH_STEP = 128,
    SPLIT_DEEPEST = 2048,
    SPLIT_HEADER_BYTES = 256,
};

/* Of one packed operand of a split product: two parts of up to four bytes for each number, and the scales. */
static inline int64_t split_bytes(int64_t lines, int64_t depth)
{
    return round_up(lines, SPLIT_TILE) * (round_up(depth, SPLIT_DEPTH_STEP) * 8 + 4);
}

typedef struct tiling {
    int multiprocessors;
    int tiles_each; /* of C, for a block */
    int band;       /* tiles down */
} tiling;

/* How the fused panel kernel is spread: teams of blocks, each team holding every row of a few columns.
 * rows_per_thread is 1, 2 or 4 in a team of one block. In a cluster it is 4, 2 in a complex type, or 8 except
 * in double complex. Otherwise it is 4, 8 or, except in double complex, 16. */
typedef struct leaf_shape {
    int rows_per_thread; /* 0 if the rows do not fit on the device: the tall kernel takes them */
    int threads, team_blocks, teams;
    int clustered; /* a team is a cluster, of even size; else a team of several blocks needs a cooperative
                      launch */
    int copies_to_shared; /* shared memory can hold a copy of a block's registers; local memory is a little
                             slower */
} leaf_shape;

/* How a batched solve is spread over the device. */
typedef struct solve_shape {
    int columns; /* of B, at a time: 1 or TILE_COLUMNS by tiles, or 0 by strips */
    int warps;   /* the most in a block, by tiles */
    int parts;   /* into which each member's B is cut, for different blocks */
} solve_shape;

#endif
