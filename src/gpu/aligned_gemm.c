#include "aligned_gemm.h"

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

void aligned_gemm(const gemm_steps *s, matrix C, matrix A, matrix B)
{
    enum { TILE = 128 }; /* of cuBLAS's kernels */
    const bool copies_a = has_odd_start(A) || has_odd_pitch(A);
    const int64_t ld_a = copies_a ? round_up(A.rows, TILE) : 0, ld_b = round_up(B.cols, TILE);
    const int64_t line_bytes = A.cols * element_bytes(A.type);

    if (has_odd_pitch(C)) {
        for (int first = 0; first < 2; first++)
            aligned_gemm(s, every_other_column(C, first), A, every_other_column(B, first));
    } else if (has_odd_start(C) || (C.type == DLU_F64 && C.rows % 2 != 0)) {
        const int64_t odd = has_odd_start(C) ? 0 : C.rows - 1, rest = odd == 0 ? 1 : 0;
        s->multiply(s->context, block(C, odd, 0, 1, C.cols), block(A, odd, 0, 1, A.cols), B);
        aligned_gemm(s, block(C, rest, 0, C.rows - 1, C.cols), block(A, rest, 0, A.rows - 1, A.cols), B);
    } else if (C.type == DLU_F64 && C.cols % 2 != 0) {
        s->multiply(s->context, beyond(C, C.cols - 1), A, beyond(B, C.cols - 1));
        aligned_gemm(s, left(C, C.cols - 1), A, left(B, C.cols - 1));
    } else if ((ld_a + ld_b) * line_bytes <= s->scratch_bytes) {
        const matrix B2 = {s->scratch, B.rows, B.cols, ld_b, B.type, DLU_ROW_MAJOR, false};
        const matrix A2 = copies_a ? packed_like(A, B2.data + ld_b * line_bytes, TILE) : A;
        if (copies_a) s->copy(s->context, A2, A);
        s->copy(s->context, B2, B);
        s->multiply(s->context, C, A2, B2);
    } else if (ld_a > ld_b) {
        const int64_t half = round_up(C.rows / 2, TILE);
        aligned_gemm(s, top(C, half), top(A, half), B);
        aligned_gemm(s, below(C, half), below(A, half), B);
    } else {
        const int64_t half = round_up(C.cols / 2, TILE);
        aligned_gemm(s, left(C, half), A, left(B, half));
        aligned_gemm(s, beyond(C, half), A, beyond(B, half));
    }
}
