/* C -= A B, by cuBLAS. */
#include "../tuning.h"
#include "device.h"

#include <ucontext.h>

typedef struct product {
    cublasHandle_t blas;
    matrix C, A, B;
    cublasStatus_t status;
} product;

static cublasOperation_t reading(matrix input)
{
    return input.layout == DLU_COL_MAJOR ? CUBLAS_OP_N : input.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static cublasStatus_t gemm(cublasHandle_t h, matrix C, matrix A, matrix B)
{
    /* The real types read only the first half of each constant. */
    static const cuComplex c_minus = {-1, 0}, c_one = {1, 0};
    static const cuDoubleComplex z_minus = {-1, 0}, z_one = {1, 0};
    const cublasOperation_t op_a = reading(A), op_b = reading(B);
    const int64_t m = C.rows, n = C.cols, k = A.cols;
    const void *a = A.data, *b = B.data;
    void *c = C.data;
    switch (C.type) {
    case DLU_F32:
        return cublasSgemm_64(h, op_a, op_b, m, n, k, &c_minus.x, a, A.ld, b, B.ld, &c_one.x, c, C.ld);
    case DLU_F64:
        return cublasDgemm_64(h, op_a, op_b, m, n, k, &z_minus.x, a, A.ld, b, B.ld, &z_one.x, c, C.ld);
    case DLU_COMPLEX_F32:
        return cublasCgemm_64(h, op_a, op_b, m, n, k, &c_minus, a, A.ld, b, B.ld, &c_one, c, C.ld);
    default: return cublasZgemm_64(h, op_a, op_b, m, n, k, &z_minus, a, A.ld, b, B.ld, &z_one, c, C.ld);
    }
}

/* In this order, because setting the stream resets the workspace. */
static bool bind_blas(gpu *g, lane l)
{
    if (!g->blas_is_bound[l])
        g->blas_is_bound[l] =
            blas_ok(g, cublasSetStream(g->blas[l], g->stream[l]), "cublasSetStream") &&
            blas_ok(g, cublasSetWorkspace(g->blas[l], g->scratch.blas[l], BLAS_SCRATCH_BYTES),
                    "cublasSetWorkspace");
    return g->blas_is_bound[l];
}

/* makecontext cannot pass a pointer. */
static _Thread_local product *pending;
static void run_pending(void) { pending->status = gemm(pending->blas, pending->C, pending->A, pending->B); }

/* On the handle's own stack, because cuBLAS overflows a thread's stack of 256 KiB. */
static void multiply(gpu *g, lane l, matrix C, matrix A, matrix B)
{
    if (!bind_blas(g, l)) return;
    product p = {g->blas[l], C, A, B, CUBLAS_STATUS_INTERNAL_ERROR};
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = g->blas_stack, .ss_size = BLAS_STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, run_pending, 0);
    pending = &p;
    swapcontext(&caller, &callee);
    pending = NULL;
    blas_ok(g, p.status, "multiplying");
}

/* cuBLAS is fastest with a row-major B, by more than it costs to make one. */
static void multiply_by_copy(gpu *g, lane l, matrix C, matrix A, matrix B)
{
    enum { STEP = 128 }; /* whole tiles of the product */
    const int64_t room = (int64_t)g->scratch.operand_bytes / element_bytes(B.type) / B.rows / STEP * STEP;
    const int64_t width = round_up(pieces(B.cols, pieces(B.cols, room)), STEP);
    for (int64_t j = 0; j < B.cols; j += width) {
        const int64_t cols = least(width, B.cols - j);
        const matrix copy = {g->scratch.operand, B.rows, cols, width, B.type, DLU_ROW_MAJOR, false};
        if (cuda_ok(g, launch_change_layout(queue_of(g, l), copy, block(B, 0, j, B.rows, cols)), "copying"))
            multiply(g, l, block(C, 0, j, C.rows, cols), A, copy);
    }
}

void gpu_subtract_product(gpu *g, lane l, matrix C, matrix A, matrix B)
{
    if (A.cols == 0 || !proceeds(g, C)) return;
    if (is_thin_product(C, A))
        cuda_ok(g, launch_thin_product(queue_of(g, l), C, A, B), "multiplying");
    else if (C.layout == DLU_ROW_MAJOR) /* C' -= B' A' */
        gpu_subtract_product(g, l, transposed(C), transposed(B), transposed(A));
    else if (l == MAIN_LANE && pays_to_copy_operand(C, A, B, g->scratch.operand_bytes))
        multiply_by_copy(g, l, C, A, B);
    else
        multiply(g, l, C, A, B);
}
