/* The operations other than the product: the runtime for copies, and kernels/ for the rest. */
#include "device.h"
#include "tuning/gpu.h"

void gpu_copy(gpu *g, stream_id id, matrix to, matrix from)
{
    if (!proceeds(g, to)) return;
    to = as_stored(to), from = as_stored(from);
    const size_t size = (size_t)element_bytes(to.type), run = (size_t)to.rows * size, runs = (size_t)to.cols;
    const size_t to_pitch = (size_t)to.ld * size, from_pitch = (size_t)from.ld * size;
    cudaError_t error = cudaSuccess;

    if (to_pitch == run && from_pitch == run)
        error = cudaMemcpyAsync(to.data, from.data, run * runs, cudaMemcpyDefault, g->stream[id]);
    else if (to_pitch <= INT32_MAX && from_pitch <= INT32_MAX) /* CUDA's limit on a pitch */
        error = cudaMemcpy2DAsync(to.data, to_pitch, from.data, from_pitch, run, runs, cudaMemcpyDefault,
                                  g->stream[id]);
    else
        for (int64_t j = 0; j < to.cols && !error; j++)
            error = cudaMemcpyAsync(element(to, 0, j), element(from, 0, j), run, cudaMemcpyDefault,
                                    g->stream[id]);
    cuda_ok(g, error, "copying");
}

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
    const leaf_shape shape = shape_of_leaf(s.gpu->profile, s.scratch->arithmetic, A, p.no_pivoting, s.id);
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
