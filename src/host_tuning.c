#include "host_tuning.h"

bool pays_to_use_gpu(bool factors, matrix A, matrix B)
{
    const double k = (double)diagonal_length(A);
    const double depth = ((factors ? k / 3 : 0) + (double)B.cols) * (is_complex(A.type) ? 4 : 1);
    /* Each element that crosses to the GPU must take part in enough products, and there must be many. */
    return depth >= 32 && depth * (double)A.rows * (double)A.cols >= 4e6;
}

int64_t hybrid_panel_width(matrix trailing) { return diagonal_length(trailing) > 8192 ? 256 : 128; }
