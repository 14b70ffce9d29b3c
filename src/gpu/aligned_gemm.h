/* cuBLAS is fastest with a row-major B and with aligned columns, by more than it costs to make such copies.
 * This cuts C -= A B into products of that kind. It has no CUDA in it, so that a CPU can test it. */
#ifndef DLU_GPU_ALIGNED_GEMM_H
#define DLU_GPU_ALIGNED_GEMM_H

#include "base/matrix.h"

typedef struct gemm_steps {
    void (*multiply)(const void *context, matrix C, matrix A, matrix B); /* C -= A B */
    void (*copy)(const void *context, matrix to, matrix from);           /* between any layouts */
    const void *context;
    char *scratch; /* for at least 256 lines as long as A's rows */
    int64_t scratch_bytes;
} gemm_steps;

/* For column-major operands. */
void aligned_gemm(const gemm_steps *s, matrix C, matrix A, matrix B);

#endif
