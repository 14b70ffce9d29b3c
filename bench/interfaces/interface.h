/* A way to reach LU. Matrices are square, double, column-major and in pageable memory, with one vector b. */
#ifndef BENCH_INTERFACE_H
#define BENCH_INTERFACE_H

#include "routine.h"

/* Each returns info, or a status: 0 for success. */
typedef int interface(routine r, int n, double *A, int *ipiv, double *b);
interface call_openblas, call_drop_in, call_c;
interface call_fortran, call_petsc; /* in modules, so that the program starts without their libraries */

/* Restarts the program with the drop-in preloaded, unless it has been. */
void preload_drop_in(char **argv);

#endif
