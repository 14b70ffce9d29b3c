/* C -= A B: chooses among the thin kernel, the two emulations and cuBLAS. */
#include "device.h"
#include "tuning/emulation.h"
#include "tuning/gpu.h"

static void gemm_column_major(gpu_stream s, matrix C, matrix A, matrix B)
{
    const bool pays = pays_to_emulate(s.gpu->profile, s.scratch->arithmetic, C, A.cols);
    if (pays && A.cols > deepest_emulation(C.type)) {
        const int64_t cut = round_up(A.cols / 2, deepest_emulation(C.type) / 2);
        gemm_column_major(s, C, left(A, cut), top(B, cut));
        gemm_column_major(s, C, beyond(A, cut), below(B, cut));
        return;
    }
    if (pays && (is_single(C.type) ? split_gemm : residue_gemm)(s, C, A, B))
        s.gpu->has_emulated = true;
    else
        native_gemm(s, C, A, B);
}

void gpu_gemm(gpu_stream s, matrix C, matrix A, matrix B)
{
    if (A.cols == 0 || !proceeds(s.gpu, C)) return;
    nvtxRangePushA("dlu gemm");
    if (is_thin_gemm(C, A))
        cuda_ok(s.gpu, launch_thin_gemm(queue_of(s), C, A, B), "gemm");
    else if (C.layout == DLU_ROW_MAJOR) /* C' -= B' A' */
        gemm_column_major(s, transposed(C), transposed(B), transposed(A));
    else
        gemm_column_major(s, C, A, B);
    nvtxRangePop();
}
