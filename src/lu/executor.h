/* A stream of the GPU, or the CPU. Schedules written on executors serve both. */
#ifndef DLU_LU_EXECUTOR_H
#define DLU_LU_EXECUTOR_H

#include "cpu/operations.h"
#include "cpu/plain.h"
#include "gpu/gpu.h"
#include "hybrid.h"
#include "tuning/gpu.h"

typedef struct executor {
    gpu *gpu; /* NULL for the CPU */
    stream_id stream_id;
    const cpu_team *team; /* takes the leaves, even a stream's; without one, the CPU goes column by column */
} executor;

static const executor THE_CPU = {0};
static inline executor on_stream(gpu *g, stream_id id) { return (executor){.gpu = g, .stream_id = id}; }

static inline int64_t widest_leaf(executor w, matrix A, pivots p)
{
    if (w.team || !w.gpu) return w.team ? w.team->leaf_width : 1;
    return p.no_pivoting ? UNPIVOTED_LEAF_WIDEST : leaf_width(gpu_profile(w.gpu), A);
}

static inline void factor_leaf(executor w, matrix A, pivots p)
{
    if (w.team)
        w.gpu ? hybrid_factor_leaf(w.gpu, w.stream_id, w.team, A, p) : cpu_factor_leaf(w.team, A, p);
    else
        w.gpu ? gpu_factor_leaf(w.gpu, w.stream_id, A, p) : cpu_getf2(A, p);
}

static inline void laswp(executor w, matrix A, pivots p)
{
    if (!p.no_pivoting) w.gpu ? gpu_laswp(w.gpu, w.stream_id, A, p) : cpu_laswp(A, p);
}

static inline void permute_rows(executor w, matrix B, pivots p, direction d)
{
    w.gpu ? gpu_permute_rows(w.gpu, w.stream_id, B, p, d) : cpu_permute_rows(B, p, d);
}

static inline bool is_trsm_leaf(executor w, triangle T, matrix B)
{
    return w.gpu ? B.rows <= trsm_rows(B) : cpu_takes_trsm(T, B);
}

static inline void trsm_leaf(executor w, triangle T, matrix B)
{
    w.gpu ? gpu_trsm(w.gpu, w.stream_id, T, B) : cpu_trsm(T, B);
}

static inline void gemm(executor w, matrix C, matrix A, matrix B)
{
    w.gpu ? gpu_gemm(w.gpu, w.stream_id, C, A, B) : cpu_gemm(C, A, B);
}

#endif
