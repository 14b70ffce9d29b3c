/* C -= A B: chooses among the thin kernel, the two emulations and cuBLAS. */
#include "device.h"
#include "ranges.h"
#include "tuning/emulation.h"
#include "tuning/gpu.h"

static void gemm_column_major(gpu *g, stream_id id, matrix C, matrix A, matrix B)
{
    const bool pays = pays_to_emulate(g->profile, C, A.cols);
    if (pays && A.cols > deepest_emulation(C.type)) {
        const int64_t cut = round_up(A.cols / 2, deepest_emulation(C.type) / 2);
        gemm_column_major(g, id, C, left(A, cut), top(B, cut));
        gemm_column_major(g, id, C, beyond(A, cut), below(B, cut));
        return;
    }
    if (pays && (is_single(C.type) ? split_gemm : residue_gemm)(g, id, C, A, B)) return;
    native_gemm(g, id, C, A, B);
}

void gpu_gemm(gpu *g, stream_id id, matrix C, matrix A, matrix B)
{
    RANGE("update");
    if (A.cols == 0 || !proceeds(g, C)) return;
    if (is_thin_gemm(C, A))
        cuda_ok(g, launch_thin_gemm(queue_of(g, id), C, A, B), "multiplying");
    else if (C.layout == DLU_ROW_MAJOR) /* C' -= B' A' */
        gemm_column_major(g, id, transposed(C), transposed(B), transposed(A));
    else
        gemm_column_major(g, id, C, A, B);
}
