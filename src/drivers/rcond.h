/* Condition numbers, by LAPACK's estimator (Hager and Higham) over getrs, or from the inverse itself. */
#ifndef DLU_DRIVERS_RCOND_H
#define DLU_DRIVERS_RCOND_H

#include "steps.h"

/* Buffers for work on factors like A, of its type or a narrower one. */
typedef struct estimator {
    void *x, *v;
    int32_t *signs;
    matrix B;        /* of a solve: one column, or all of them if the inverse is to be formed */
    extent *columns; /* of that inverse */
} estimator;

estimator take_estimator(context *c, matrix A, bool may_invert);

/* 1 / (norm |op(A)^-1|_1), for P A = L U with no zero pivot and a finite norm above 0. It is 0 if a solve
 * gives NaN or Inf. */
double estimate_rcond(const context *c, estimator e, bool transposes, matrix LU, matrix ipiv, double norm);

/* After estimate_rcond of an equilibrated matrix: the solution that showed the inverse's norm, as a column on
 * the compute side. */
matrix witness_of(const context *c, estimator e, matrix LU);

#endif
