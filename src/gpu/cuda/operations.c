/* The operations other than the product: the runtime for copies, and kernels/ for the rest. */
#include "device.h"
#include "ranges.h"
#include "tuning/gpu.h"

void gpu_copy(gpu *g, lane l, matrix to, matrix from)
{
    if (!proceeds(g, to)) return;
    to = as_stored(to), from = as_stored(from);
    const size_t size = (size_t)element_bytes(to.type), run = (size_t)to.rows * size, runs = (size_t)to.cols;
    const size_t to_pitch = (size_t)to.ld * size, from_pitch = (size_t)from.ld * size;
    cudaError_t error = cudaSuccess;

    if (to_pitch == run && from_pitch == run)
        error = cudaMemcpyAsync(to.data, from.data, run * runs, cudaMemcpyDefault, g->stream[l]);
    else if (to_pitch <= INT32_MAX && from_pitch <= INT32_MAX) /* CUDA's limit on a pitch */
        error = cudaMemcpy2DAsync(to.data, to_pitch, from.data, from_pitch, run, runs, cudaMemcpyDefault,
                                  g->stream[l]);
    else
        for (int64_t j = 0; j < to.cols && !error; j++)
            error =
                cudaMemcpyAsync(element(to, 0, j), element(from, 0, j), run, cudaMemcpyDefault, g->stream[l]);
    cuda_ok(g, error, "copying");
}

void gpu_change_layout(gpu *g, lane l, matrix to, matrix from)
{
    if (proceeds(g, to))
        cuda_ok(g, launch_copy_tiles((queue){.stream = g->stream[l]}, to, from), "changing a layout");
}

void gpu_transpose(gpu *g, lane l, matrix A)
{
    RANGE("transpose");
    if (proceeds(g, A)) cuda_ok(g, launch_transpose(queue_of(g, l), A), "transposing");
}

void gpu_factor_leaf(gpu *g, lane l, matrix A, pivots p)
{
    RANGE("panel");
    if (!proceeds(g, A)) return;
    const leaf_shape shape = shape_of_leaf(g->traits, A, p.fixed, l);
    cuda_ok(g,
            shape.rows_per_thread == 0 ? launch_tall_panel(queue_of(g, l), g->traits.multiprocessors, A, p)
                                       : launch_panel(queue_of(g, l), shape, A, p),
            "factoring a panel");
}

void gpu_swap_rows(gpu *g, lane l, matrix A, pivots p)
{
    RANGE("swap");
    if (p.count > 0 && proceeds(g, A))
        cuda_ok(g, launch_swap_rows(queue_of(g, l), swap_blocks(g->traits, A, l), is_short(p.count, A), A, p),
                "swapping rows");
}

void gpu_permute_rows(gpu *g, lane l, matrix B, pivots p, direction d)
{
    RANGE("permute");
    if (proceeds(g, B)) cuda_ok(g, launch_permute_rows(queue_of(g, l), B, p, d), "permuting rows");
}

void gpu_substitute(gpu *g, lane l, triangle T, matrix B)
{
    RANGE("substitute");
    if (!proceeds(g, B)) return;
    const int width = substitution_width(g->traits, B);
    const queue q = queue_of(g, l);
    cuda_ok(g,
            is_short(B.rows, B) ? launch_substitute_short(q, T, B)
            : width             ? launch_substitute_few(q, width, T, B)
                                : launch_substitute_many(q, T, B),
            "substituting");
}

void gpu_inspect(gpu *g, lane l, matrix LU, pivots p, int32_t *info, int32_t *copy)
{
    g->has_inspected = true;
    if (proceeds(g, words(info, 1)))
        cuda_ok(g, launch_inspect(queue_of(g, l), LU, p, info, copy), "inspecting the factors");
}
