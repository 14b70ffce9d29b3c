/* C -= A B: chooses among the thin kernel, the two emulations and cuBLAS. */
#include "device.h"
#include "ranges.h"
#include "tuning/emulation.h"
#include "tuning/gpu.h"

static void subtract_column_major(gpu *g, lane l, matrix C, matrix A, matrix B)
{
    const bool pays = pays_to_emulate(g->traits, C, A.cols);
    if (pays && A.cols > deepest_emulation(C.type)) {
        const int64_t cut = round_up(A.cols / 2, deepest_emulation(C.type) / 2);
        subtract_column_major(g, l, C, left(A, cut), top(B, cut));
        subtract_column_major(g, l, C, beyond(A, cut), below(B, cut));
        return;
    }
    if (pays && (is_single(C.type) ? subtract_split_product : subtract_residue_product)(g, l, C, A, B))
        return;
    subtract_native_product(g, l, C, A, B);
}

void gpu_subtract_product(gpu *g, lane l, matrix C, matrix A, matrix B)
{
    RANGE("update");
    if (A.cols == 0 || !proceeds(g, C)) return;
    if (is_thin_product(C, A))
        cuda_ok(g, launch_thin_product(queue_of(g, l), C, A, B), "multiplying");
    else if (C.layout == DLU_ROW_MAJOR) /* C' -= B' A' */
        subtract_column_major(g, l, transposed(C), transposed(B), transposed(A));
    else
        subtract_column_major(g, l, C, A, B);
}
