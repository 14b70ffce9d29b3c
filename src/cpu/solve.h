/* Work on few columns, for which BLAS would copy the matrix or wake its threads. The result does not depend
 * on the number of threads. */
#ifndef DLU_CPU_SOLVE_H
#define DLU_CPU_SOLVE_H

#include "base/matrix.h"
#include "base/thread_pool.h"

/* All zero for the calling thread alone. */
typedef struct cpu_threads {
    thread_pool *pool;
    int64_t asked; /* the caller's option */
} cpu_threads;

/* B = T \ B, for any diagonal. A zero there is passed over. */
void cpu_solve(cpu_threads threads, triangle T, matrix B);

/* c -= A b, for a column-major A and the first columns of c and b. The sums start from zero. */
void cpu_gemv(cpu_threads threads, matrix c, matrix A, matrix b);

#endif
