/* A stream of the GPU, or the CPU. Schedules written on executors serve both. */
#ifndef DLU_LU_EXECUTOR_H
#define DLU_LU_EXECUTOR_H

#include "cpu/leaf.h"
#include "cpu/operations.h"
#include "cpu/plain.h"
#include "gpu/gpu.h"
#include "tuning/gpu.h"

typedef struct executor {
    gpu_stream stream;    /* with no gpu for the CPU */
    const cpu_team *team; /* takes the leaves, even a stream's; without one, the CPU goes column by column */
    cpu_threads threads;  /* for the CPU's solves */
    bool avoids_blas;     /* in the CPU's trsm */
} executor;

static const executor THE_CPU = {0};
static inline bool is_gpu(executor e) { return e.stream.gpu != NULL; }

/* `scratch` has an entry for each compute stream. */
static inline executor on_stream(gpu *g, stream_id id, const gpu_scratch *scratch)
{
    return (executor){.stream = {g, id, .scratch = &scratch[id]}};
}

static inline int64_t widest_leaf(executor e, matrix A, pivots p)
{
    if (e.team || !is_gpu(e)) return e.team ? e.team->leaf_width : 1;
    return leaf_width(gpu_profile(e.stream.gpu), A, p.no_pivoting);
}

/* gpu_factor_leaf by way of the CPU. The host waits for the stream. */
void hybrid_factor_leaf(gpu *g, stream_id id, const cpu_team *team, matrix A, pivots p);

static inline void factor_leaf(executor e, matrix A, pivots p)
{
    if (e.team)
        is_gpu(e) ? hybrid_factor_leaf(e.stream.gpu, e.stream.id, e.team, A, p)
                  : cpu_factor_leaf(e.team, A, p);
    else
        is_gpu(e) ? gpu_factor_leaf(e.stream, A, p) : cpu_getf2(A, p);
}

static inline void laswp(executor e, matrix A, pivots p)
{
    if (!p.no_pivoting) is_gpu(e) ? gpu_laswp(e.stream, A, p) : cpu_laswp(A, p);
}

static inline void permute_rows(executor e, matrix B, pivots p, direction d)
{
    is_gpu(e) ? gpu_permute_rows(e.stream, B, p, d) : cpu_permute_rows(B, p, d);
}

static inline bool is_trsm_leaf(executor e, triangle T, matrix B)
{
    return is_gpu(e) ? B.rows <= trsm_rows(B) : e.avoids_blas || cpu_takes_trsm(T, B);
}

static inline void trsm_leaf(executor e, triangle T, matrix B)
{
    if (is_gpu(e))
        gpu_trsm(e.stream, T, B);
    else
        e.avoids_blas ? cpu_plain_trsm(T, B) : cpu_trsm(e.threads, T, B);
}

static inline void gemm(executor e, matrix C, matrix A, matrix B)
{
    if (is_gpu(e))
        gpu_gemm(e.stream, C, A, B);
    else if (C.cols <= 2 && A.layout == DLU_COL_MAJOR) /* BLAS would copy all of A */
        for (int64_t j = 0; j < C.cols; j++) cpu_gemv(e.threads, beyond(C, j), A, beyond(B, j));
    else
        cpu_gemm(C, A, B);
}

#endif
