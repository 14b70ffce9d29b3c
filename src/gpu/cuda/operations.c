/* The operations that are one kernel each. */
#include "device.h"
#include "tuning/gpu.h"

void gpu_change_layout(gpu *g, stream_id id, matrix to, matrix from)
{
    LAUNCH("change layout", g, to, launch_copy_tiles((queue){.stream = g->stream[id]}, to, from));
}

void gpu_transpose(gpu_stream s, matrix A)
{
    LAUNCH("transpose", s.gpu, A, launch_transpose(queue_of(s), A));
}

static cudaError_t launch_leaf(gpu_stream s, matrix A, pivots p)
{
    if (p.no_pivoting) return launch_unpivoted(queue_of(s), unpivoted_blocks(s.gpu->profile, A), A, p);
    const leaf_shape shape = shape_of_leaf(s.gpu->profile, s.scratch->arithmetic, A, s.id);
    return shape.rows_per_thread == 0 ? launch_tall_panel(queue_of(s), s.gpu->profile.multiprocessors, A, p)
                                      : launch_panel(queue_of(s), shape, A, p);
}

void gpu_factor_leaf(gpu_stream s, matrix A, pivots p) { LAUNCH("panel", s.gpu, A, launch_leaf(s, A, p)); }

void gpu_laswp(gpu_stream s, matrix A, pivots p)
{
    LAUNCH("laswp", s.gpu, top(A, p.count),
           launch_laswp(queue_of(s), laswp_blocks(s.gpu->profile, A, s.id), is_short(p.count, A), A, p));
}

void gpu_permute_rows(gpu_stream s, matrix B, pivots p, direction d)
{
    LAUNCH("permute", s.gpu, B, launch_permute_rows(queue_of(s), B, p, d));
}

static cudaError_t launch_trsm(gpu_stream s, triangle T, matrix B)
{
    if (is_short(B.rows, B)) return launch_trsm_short(queue_of(s), T, B);
    const int width = trsm_width(s.gpu->profile, B);
    return width ? launch_trsm_few(queue_of(s), width, T, B) : launch_trsm_many(queue_of(s), T, B);
}

void gpu_trsm(gpu_stream s, triangle T, matrix B) { LAUNCH("trsm", s.gpu, B, launch_trsm(s, T, B)); }

void gpu_find_info(gpu_stream s, matrix LU, pivots p, int32_t *info, int32_t *copy)
{
    LAUNCH("find info", s.gpu, words(info, 1), launch_find_info(queue_of(s), LU, p, info, copy));
}
