/* C -= A B in the type's own arithmetic, by cuBLAS. */
#include "device.h"
#include "gpu/aligned_gemm.h"
#include "tuning/gpu.h"

static cublasOperation_t reading(matrix input)
{
    return input.layout == DLU_COL_MAJOR ? CUBLAS_OP_N : input.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static cublasStatus_t gemm(cublasHandle_t h, const void *operands)
{
    const matrix *given = operands, C = given[0], A = given[1], B = given[2];
    const cudaDataType type = blas_type(C.type);
    return cublas()->gemm(h, reading(A), reading(B), C.rows, C.cols, A.cols, blas_minus_one(C.type), A.data,
                          type, A.ld, B.data, type, B.ld, blas_one(C.type), C.data, type, C.ld,
                          blas_arithmetic(C.type), CUBLAS_GEMM_DEFAULT);
}

static void multiply(const void *stream, matrix C, matrix A, matrix B)
{
    call_blas(*(const gpu_stream *)stream, gemm, (matrix[]){C, A, B});
}

static void copy(const void *stream, matrix to, matrix from)
{
    const gpu_stream s = *(const gpu_stream *)stream;
    cuda_ok(s.gpu, launch_copy_tiles(queue_of(s), to, from), "copying");
}

void native_gemm(gpu_stream s, matrix C, matrix A, matrix B)
{
    const gemm_steps steps = {multiply, copy, &s, s.scratch->operands, (int64_t)s.scratch->operand_bytes};
    const int64_t depth = even_part(A.cols, deepest_native_gemm(C), 2 * WARP);
    for (int64_t k = 0; k < A.cols; k += depth) {
        const matrix A1 = left(beyond(A, k), imin(depth, A.cols - k)), B1 = top(below(B, k), A1.cols);
        if (s.id == MAIN_STREAM && pays_to_copy_operand(C, A1, B1, s.scratch->operand_bytes))
            aligned_gemm(&steps, C, A1, B1);
        else
            multiply(&s, C, A1, B1);
    }
}
