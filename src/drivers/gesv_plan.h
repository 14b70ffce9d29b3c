/* Where a call runs, and what workspace it needs. Pure functions. */
#ifndef DLU_DRIVERS_GESV_PLAN_H
#define DLU_DRIVERS_GESV_PLAN_H

#include "call.h"
#include "runtime/workspace.h"

typedef struct request {
    const call *call;
    const memory_kind *kinds; /* of each operand */
    dlu_mode mode;            /* never DLU_AUTO */
    device_profile device;    /* not read for DLU_CPU */
    bool blocks;
} request;

typedef struct plan {
    dlu_mode mode;
    bool streams;                /* A passes through the device in pieces, which the host sees to */
    bool staged[OPERAND_COUNT];  /* the work is done on a copy; not set for a streamed A */
    bool transposes;             /* the copy of A has the other layout */
    matrix slab;                 /* the shape of what the device holds of a streamed A, while factoring it */
    int64_t panel_cols;          /* 0 if the solve finds the factors on the device */
    int64_t rhs_cols;            /* of B, solved for at a time */
    int64_t slot_bytes, threads; /* 0 for no ring, and for no thread pool */
    int64_t leaf_width;          /* on the CPU */
    bool has_tiles;              /* for those leaves */
    int64_t operand_bytes[COMPUTE_STREAMS];
    dlu_arithmetic arithmetic; /* native, unless there is room to emulate */
    size_t bytes[AREA_COUNT];

    /* Offsets into the areas. Copies lie in the host area for DLU_CPU, else in the device area. */
    size_t copy_at[OPERAND_COUNT], panel_buffer_at[2], transpose_buffers_at, blas_at, row_map_at,
        device_info_at, operand_at[COMPUTE_STREAMS]; /* device area */
    size_t info_at, panel_at, pivots_at, slots_at;   /* pinned area */
    size_t leaf_at;                                  /* host area */
} plan;

dlu_mode choose_mode(const call *c, const memory_kind kinds[OPERAND_COUNT]);

/* The fastest plan within `budget` bytes of device memory, or the smallest if there is none. */
plan make_plan(const request *r, size_t budget);

/* Whether an operand is staged in this mode, the view of its copy at `data`, and the room for that. */
bool needs_copy(dlu_mode mode, matrix A, memory_kind kind);
matrix staged_copy(matrix A, void *data);
int64_t copy_bytes(matrix A);

#endif
