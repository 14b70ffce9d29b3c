/* Batches: cuBLAS for the product, and kernels/batched for the rest. */
#include "tuning/batched.h"
#include "device.h"
#include "kernels/batched/launchers.h"

void gpu_copy_batched(gpu_stream s, batch to, batch from)
{
    LAUNCH("batched copy", s.gpu, to.shape, launch_copy_members(queue_of(s), to, from));
}

void gpu_send_list(gpu_stream s, char **to, char *const *from, int64_t count)
{
    LAUNCH("send list", s.gpu, words(NULL, count), launch_send_list(queue_of(s), to, from, count));
}

void gpu_getrf_batched(gpu_stream s, batch A, batch_pivots p, batch_info out)
{
    if (is_empty(A.shape)) A.shape.rows = A.shape.cols = 0;
    const bool is_small = imax(A.shape.rows, A.shape.cols) <= WARP;
    LAUNCH("batched panel", s.gpu, words(out.info, A.count),
           (is_small ? launch_factor_small : launch_factor_strips)(queue_of(s), A, p, out));
}

void gpu_laswp_batched(gpu_stream s, batch A, batch_pivots p)
{
    LAUNCH("batched laswp", s.gpu, A.shape,
           launch_laswp_batched(queue_of(s), swap_parts(s.gpu->profile, A), A, p));
}

void gpu_trsm_batched(gpu_stream s, batch L, batch B)
{
    LAUNCH("batched trsm", s.gpu, B.shape,
           launch_trsm_batched(queue_of(s), strip_parts(s.gpu->profile, B), L, B));
}

static cudaError_t launch_getrs(gpu_stream s, batch_system system)
{
    const solve_shape shape = shape_of_solve(s.gpu->profile, system.B);
    return shape.columns ? launch_solve_tiles(queue_of(s), shape, system)
                         : launch_solve_strips(queue_of(s), shape.parts, system);
}

void gpu_getrs_batched(gpu_stream s, dlu_trans trans, batch LU, batch_pivots p, batch B, batch_info out)
{
    const batch_system system = {trans, trans == DLU_NO_TRANS ? LU : each_transposed(LU), B, p, out};
    LAUNCH("batched getrs", s.gpu, LU.shape, launch_getrs(s, system));
}

/* Column-major. If there are lists, they are those of launch_list_members. */
typedef struct products {
    batch C, A, B;
    char **lists;
} products;

static int64_t elements_apart(batch A) { return A.stride / element_bytes(A.shape.type); }

static cublasStatus_t multiply_members(cublasHandle_t h, const void *context)
{
    const products *p = context;
    const matrix C = p->C.shape, A = p->A.shape, B = p->B.shape;
    const cudaDataType type = blas_type(C.type);
    const void *minus = blas_minus_one(C.type), *one = blas_one(C.type);
    const cublasComputeType_t precision = blas_arithmetic(C.type);
    const int64_t count = p->C.count;
    void *const *lists = (void *const *)p->lists;

    if (lists)
        return cublas()->gemm_listed(h, CUBLAS_OP_N, CUBLAS_OP_N, C.rows, C.cols, A.cols, minus,
                                     (const void *const *)lists + count, type, A.ld,
                                     (const void *const *)lists + 2 * count, type, B.ld, one, lists, type,
                                     C.ld, count, precision, CUBLAS_GEMM_DEFAULT);
    return cublas()->gemm_strided(
        h, CUBLAS_OP_N, CUBLAS_OP_N, C.rows, C.cols, A.cols, minus, member_of(p->A, 0).data, type, A.ld,
        elements_apart(p->A), member_of(p->B, 0).data, type, B.ld, elements_apart(p->B), one,
        member_of(p->C, 0).data, type, C.ld, elements_apart(p->C), count, precision, CUBLAS_GEMM_DEFAULT);
}

void gpu_gemm_batched(gpu_stream s, batch C, batch A, batch B, char **lists)
{
    if (!proceeds(s.gpu, C.shape)) return;
    products p = {C, A, B, C.list ? lists : NULL};
    if (C.shape.layout == DLU_ROW_MAJOR) /* C' -= B' A' */
        p = (products){each_transposed(C), each_transposed(B), each_transposed(A), p.lists};
    if (p.lists) cuda_ok(s.gpu, launch_list_members(queue_of(s), lists, p.C, p.A, p.B), "listing members");
    nvtxRangePushA("dlu batched gemm");
    call_blas(s, multiply_members, &p);
    nvtxRangePop();
}
