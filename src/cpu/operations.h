/* The operations of gpu.h on host memory, by blas.h. Leading dimensions must fit in an int. */
#ifndef DLU_CPU_OPERATIONS_H
#define DLU_CPU_OPERATIONS_H

#include "solve.h"

void cpu_copy(matrix to, matrix from);            /* any leading dimension */
void cpu_copy_past_cache(matrix to, matrix from); /* the same, without reading `to` into the cache first */
void cpu_laswp(matrix A, pivots p);

/* On the calling thread, with any leading dimension. The pivots must be in range. */
void cpu_permute_rows(matrix B, pivots p, direction d);

/* One of so many shares of the work of transposing a square in place. */
void cpu_transpose_share(matrix A, int share, int shares);

/* For any diagonal. A large triangle must be split if trsv would subtract its columns one by one, since small
 * terms would round away. */
bool cpu_takes_trsm(triangle T, matrix B);
void cpu_trsm(cpu_threads threads, triangle T, matrix B);

void cpu_gemm(matrix C, matrix A, matrix B);
int32_t cpu_find_info(matrix LU, pivots p);

#endif
