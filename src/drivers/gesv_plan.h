/* How getrf, getrs or gesv is carried out, and in which buffers. */
#ifndef DLU_DRIVERS_GESV_PLAN_H
#define DLU_DRIVERS_GESV_PLAN_H

#include "cpu/leaf.h"
#include "lu_call.h"
#include "runtime/context.h"

typedef struct gesv_plan {
    arena memory;
    int64_t threads;

    /* The copy on which the work is done, or an empty matrix. B's holds the columns that go together. */
    matrix copies[OPERAND_COUNT];
    cpu_team team;
    int64_t block_threads; /* the most for getrf_by_blocks; 0 for the recursion */
    bool transposes_blocks;

    /* The rest is for the GPU. */
    gpu_scratch scratch[COMPUTE_STREAMS];
    int32_t *device_info, *pinned_info;
    enum {
        BY_TRSM,
        BY_ONE_KERNEL, /* the batched one, which also finds info */
        OUT_OF_CORE    /* the factors are not all on the device */
    } solver;
    int64_t rhs_cols;

    /* A passes through the device while that works, and has no copy. A factorization holds a slab of it. */
    bool is_pipelined;
    matrix slab;
    char *panel_buffers[2];
    int64_t panel_cols;
    char *slots, *transpose_buffers;
    int64_t slot_bytes;
} gesv_plan;

/* The fastest plan for c->mode within `budget` bytes of device memory, or the smallest if there is none. */
void plan_gesv(gesv_plan *p, const context *c, const lu_call *call, size_t budget);

#endif
