/* A lane of the GPU, or the CPU. Schedules written on workers serve both. */
#ifndef DLU_LU_EXECUTOR_H
#define DLU_LU_EXECUTOR_H

#include "cpu/operations.h"
#include "cpu/plain.h"
#include "gpu/gpu.h"
#include "hybrid.h"
#include "tuning/gpu.h"

typedef struct worker {
    gpu *gpu; /* NULL for the CPU */
    lane lane;
    const cpu_team *team; /* takes the leaves, even a lane's; without one, the CPU goes column by column */
} worker;

static const worker THE_CPU = {0};
static inline worker on_lane(gpu *g, lane l) { return (worker){.gpu = g, .lane = l}; }

static inline int64_t widest_leaf(worker w, matrix A, pivots p)
{
    if (w.team || !w.gpu) return w.team ? w.team->leaf_width : 1;
    return p.fixed ? FIXED_LEAF_WIDEST : leaf_width(gpu_describe(w.gpu), A);
}

static inline void factor_leaf(worker w, matrix A, pivots p)
{
    if (w.team)
        w.gpu ? hybrid_factor_leaf(w.gpu, w.lane, w.team, A, p) : cpu_factor_leaf(w.team, A, p);
    else
        w.gpu ? gpu_factor_leaf(w.gpu, w.lane, A, p) : cpu_factor_plainly(A, p);
}

static inline void swap_rows(worker w, matrix A, pivots p)
{
    if (!p.fixed) w.gpu ? gpu_swap_rows(w.gpu, w.lane, A, p) : cpu_swap_rows(A, p);
}

static inline void permute_rows(worker w, matrix B, pivots p, direction d)
{
    w.gpu ? gpu_permute_rows(w.gpu, w.lane, B, p, d) : cpu_permute_rows(B, p, d);
}

static inline bool can_substitute(worker w, triangle T, matrix B)
{
    return w.gpu ? B.rows <= substitution_rows(B) : cpu_can_substitute(T, B);
}

static inline void substitute(worker w, triangle T, matrix B)
{
    w.gpu ? gpu_substitute(w.gpu, w.lane, T, B) : cpu_substitute(T, B);
}

static inline void subtract_product(worker w, matrix C, matrix A, matrix B)
{
    w.gpu ? gpu_subtract_product(w.gpu, w.lane, C, A, B) : cpu_subtract_product(C, A, B);
}

#endif
