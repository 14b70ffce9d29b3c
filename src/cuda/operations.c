/* The operations: cuBLAS for products, the runtime for copies, and kernels/ for the rest. */
#include "../tuning.h"
#include "device.h"

/* Whether an operation that writes `output` is to be queued. */
static bool proceeds(gpu *g, matrix output)
{
    if (has_failed(g->failure) || is_empty(output)) return false;
    g->has_queued = true;
    return true;
}

static queue queue_of(const gpu *g, lane l)
{
    return (queue){g->stream[l], g->scratch.mailbox[l], g->scratch.mailbox_bytes, g->scratch.row_map};
}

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
        error = cudaMemcpy2DAsync(to.data, to_pitch, from.data, from_pitch, run, runs, cudaMemcpyDefault, g->stream[l]);
    else
        for (int64_t j = 0; j < to.cols && !error; j++)
            error = cudaMemcpyAsync(element(to, 0, j), element(from, 0, j), run, cudaMemcpyDefault, g->stream[l]);
    cuda_ok(g, error, "copying");
}

void gpu_transpose(gpu *g, lane l, matrix A)
{
    if (proceeds(g, A)) cuda_ok(g, launch_transpose(queue_of(g, l), A), "transposing");
}

void gpu_factor_leaf(gpu *g, lane l, matrix A, pivots p)
{
    if (!proceeds(g, A)) return;
    const leaf_shape shape = shape_of_leaf(g->traits, A);
    cuda_ok(g, shape.rows_per_thread ? launch_panel(queue_of(g, l), shape, A, p) : launch_tall_panel(queue_of(g, l), A, p),
            "factoring a panel");
}

void gpu_swap_rows(gpu *g, lane l, matrix A, pivots p)
{
    if (p.count > 0 && proceeds(g, A)) cuda_ok(g, launch_swap_rows(queue_of(g, l), A, p), "swapping rows");
}

void gpu_permute_rows(gpu *g, lane l, matrix B, pivots p, direction d)
{
    if (proceeds(g, B)) cuda_ok(g, launch_permute_rows(queue_of(g, l), B, p, d), "permuting rows");
}

void gpu_substitute(gpu *g, lane l, triangle T, matrix B)
{
    if (proceeds(g, B)) cuda_ok(g, launch_substitute(queue_of(g, l), substitution_width(g->traits, B), T, B), "substituting");
}

void gpu_inspect(gpu *g, lane l, matrix LU, pivots p, int32_t *info, int32_t *copy)
{
    if (proceeds(g, words(info, 1))) cuda_ok(g, launch_inspect(queue_of(g, l), LU, p, info, copy), "inspecting the factors");
}

/* In this order, because setting the stream resets the workspace. */
static bool bind_blas(gpu *g, lane l)
{
    if (!g->blas_is_bound[l])
        g->blas_is_bound[l] = blas_ok(g, cublasSetStream(g->blas[l], g->stream[l]), "cublasSetStream") &&
                              blas_ok(g, cublasSetWorkspace(g->blas[l], g->scratch.blas[l], BLAS_SCRATCH_BYTES), "cublasSetWorkspace");
    return g->blas_is_bound[l];
}

static cublasOperation_t reading(matrix input)
{
    return input.layout == DLU_COL_MAJOR ? CUBLAS_OP_N : input.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
}

void gpu_subtract_product(gpu *g, lane l, matrix C, matrix A, matrix B)
{
    if (C.layout == DLU_ROW_MAJOR) { /* C' -= B' A' */
        gpu_subtract_product(g, l, transposed(C), transposed(B), transposed(A));
        return;
    }
    if (A.cols == 0 || !proceeds(g, C) || !bind_blas(g, l)) return;

    /* The real types read only the first half of each constant. */
    static const cuComplex c_minus = {-1, 0}, c_one = {1, 0};
    static const cuDoubleComplex z_minus = {-1, 0}, z_one = {1, 0};
    cublasHandle_t h = g->blas[l];
    const cublasOperation_t op_a = reading(A), op_b = reading(B);
    const int64_t m = C.rows, n = C.cols, k = A.cols;
    const void *a = A.data, *b = B.data;
    void *c = C.data;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    switch (C.type) {
    case DLU_F32: status = cublasSgemm_64(h, op_a, op_b, m, n, k, &c_minus.x, a, A.ld, b, B.ld, &c_one.x, c, C.ld); break;
    case DLU_F64: status = cublasDgemm_64(h, op_a, op_b, m, n, k, &z_minus.x, a, A.ld, b, B.ld, &z_one.x, c, C.ld); break;
    case DLU_COMPLEX_F32: status = cublasCgemm_64(h, op_a, op_b, m, n, k, &c_minus, a, A.ld, b, B.ld, &c_one, c, C.ld); break;
    case DLU_COMPLEX_F64: status = cublasZgemm_64(h, op_a, op_b, m, n, k, &z_minus, a, A.ld, b, B.ld, &z_one, c, C.ld); break;
    }
    blas_ok(g, status, "multiplying");
}
