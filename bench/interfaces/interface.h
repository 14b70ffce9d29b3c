/* A way to reach LU. Matrices are square, double, column-major and in pageable memory, with one vector b. */
#ifndef BENCH_INTERFACE_H
#define BENCH_INTERFACE_H

#include <stdbool.h>

typedef enum routine { GETRF, GETRS, GESV, ROUTINE_COUNT } routine;

/* Each returns info, or a status: 0 for success. */
typedef int interface(routine r, int n, double *A, int *ipiv, double *b);
interface call_openblas, call_drop_in, call_c, call_fortran, call_petsc;

#endif
