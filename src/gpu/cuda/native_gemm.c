/* C -= A B in the type's own arithmetic, by cuBLAS. */
#include "device.h"
#include "tuning/gpu.h"

static cublasOperation_t reading(matrix input)
{
    return input.layout == DLU_COL_MAJOR ? CUBLAS_OP_N : input.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
}

static cublasStatus_t gemm(cublasHandle_t h, const void *operands)
{
    const matrix *given = operands, C = given[0], A = given[1], B = given[2];
    const cudaDataType type = blas_type(C.type);
    return cublasGemmEx_64(h, reading(A), reading(B), C.rows, C.cols, A.cols, blas_minus_one(C.type), A.data,
                           type, A.ld, B.data, type, B.ld, blas_one(C.type), C.data, type, C.ld,
                           blas_arithmetic(C.type), CUBLAS_GEMM_DEFAULT);
}

static void multiply(gpu *g, stream_id id, matrix C, matrix A, matrix B)
{
    call_blas(g, id, gemm, (matrix[]){C, A, B});
}

/* In double precision, cuBLAS loses a fifth of its speed unless C's sizes are even and every column starts at
 * a multiple of 16 bytes. */
static bool has_odd_start(matrix A) { return A.type == DLU_F64 && (uintptr_t)A.data % 16 != 0; }
static bool has_odd_pitch(matrix A) { return A.type == DLU_F64 && A.ld % 2 != 0; }

static matrix every_other_column(matrix A, int64_t first)
{
    A = beyond(A, first);
    A.cols = ceil_div(A.cols, 2);
    A.ld *= 2;
    return A;
}

/* For column-major operands. cuBLAS is fastest with a row-major B and with aligned columns, by more than it
 * costs to make such copies. */
static void multiply_by_copies(gpu *g, stream_id id, matrix C, matrix A, matrix B)
{
    enum { TILE = 128 }; /* of cuBLAS's kernels */
    const bool copies_a = has_odd_start(A) || has_odd_pitch(A);
    const int64_t ld_a = copies_a ? round_up(A.rows, TILE) : 0, ld_b = round_up(B.cols, TILE);
    const int64_t line_bytes = A.cols * element_bytes(A.type);

    if (has_odd_pitch(C)) {
        for (int first = 0; first < 2; first++)
            multiply_by_copies(g, id, every_other_column(C, first), A, every_other_column(B, first));
    } else if (has_odd_start(C) || (C.type == DLU_F64 && C.rows % 2 != 0)) {
        const int64_t odd = has_odd_start(C) ? 0 : C.rows - 1, rest = odd == 0 ? 1 : 0;
        multiply(g, id, block(C, odd, 0, 1, C.cols), block(A, odd, 0, 1, A.cols), B);
        multiply_by_copies(g, id, block(C, rest, 0, C.rows - 1, C.cols),
                           block(A, rest, 0, A.rows - 1, A.cols), B);
    } else if (C.type == DLU_F64 && C.cols % 2 != 0) {
        multiply(g, id, beyond(C, C.cols - 1), A, beyond(B, C.cols - 1));
        multiply_by_copies(g, id, left(C, C.cols - 1), A, left(B, C.cols - 1));
    } else if ((ld_a + ld_b) * line_bytes <= (int64_t)g->scratch.operand_bytes[id]) {
        const matrix B2 = {g->scratch.operand[id], B.rows, B.cols, ld_b, B.type, DLU_ROW_MAJOR, false};
        const matrix A2 = copies_a ? packed_like(A, B2.data + ld_b * line_bytes, TILE) : A;
        if (copies_a) cuda_ok(g, launch_copy_tiles(queue_of(g, id), A2, A), "copying");
        cuda_ok(g, launch_copy_tiles(queue_of(g, id), B2, B), "copying");
        multiply(g, id, C, A2, B2);
    } else if (ld_a > ld_b) {
        const int64_t half = round_up(C.rows / 2, TILE);
        multiply_by_copies(g, id, top(C, half), top(A, half), B);
        multiply_by_copies(g, id, below(C, half), below(A, half), B);
    } else {
        const int64_t half = round_up(C.cols / 2, TILE);
        multiply_by_copies(g, id, left(C, half), A, left(B, half));
        multiply_by_copies(g, id, beyond(C, half), A, beyond(B, half));
    }
}

void native_gemm(gpu *g, stream_id id, matrix C, matrix A, matrix B)
{
    const int64_t depth = even_part(A.cols, deepest_native_gemm(C), 2 * WARP);
    for (int64_t k = 0; k < A.cols; k += depth) {
        const matrix A1 = left(beyond(A, k), imin(depth, A.cols - k)), B1 = top(below(B, k), A1.cols);
        const bool copies =
            id == MAIN_STREAM && pays_to_copy_operand(C, A1, B1, g->scratch.operand_bytes[id]);
        (copies ? multiply_by_copies : multiply)(g, id, C, A1, B1);
    }
}
