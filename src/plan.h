/* Where a call runs, and what workspace it needs. Pure functions. */
#ifndef DLU_PLAN_H
#define DLU_PLAN_H

#include "call.h"
#include "workspace.h"

typedef struct plan {
    dlu_mode mode;              /* never DLU_AUTO */
    bool staged[OPERAND_COUNT]; /* the work is done on a copy */
    size_t bytes[AREA_COUNT];

    /* Offsets into the areas. Copies lie in the host area for DLU_CPU, else in the device area. */
    size_t copy_at[OPERAND_COUNT], blas_at, row_map_at, verdict_at, operand_at,
        operand_bytes;                   /* device area */
    size_t info_at, panel_at, pivots_at; /* pinned area */
} plan;

dlu_mode choose_mode(const call *c, const memory_kind kinds[OPERAND_COUNT]);

/* `device` is not read for DLU_CPU. A frugal plan leaves out workspace that only buys speed. */
plan make_plan(const call *c, const memory_kind kinds[OPERAND_COUNT], dlu_mode mode, gpu_traits device,
               bool frugal);

/* The view of a staged operand's copy at `data`. */
matrix staged_copy(matrix A, void *data);

#endif
