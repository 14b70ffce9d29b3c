/* Condition numbers, by LAPACK's estimator (Hager and Higham) over getrs. */
#ifndef DLU_ESTIMATE_H
#define DLU_ESTIMATE_H

#include "session.h"

/* Room for vectors of n elements, of the type or a narrower one. */
typedef struct estimator {
    void *x, *v, *at_home;
    int32_t *signs;
} estimator;

estimator take_estimator(room *r, dlu_type type, int64_t n);

/* 1 / (norm |op(A)^-1|_1), for P A = L U with no zero pivot and a finite norm above 0. It is 0 if a solve
 * gives NaN or Inf. */
double estimate_rcond(session *s, estimator e, bool transposes, matrix LU, matrix ipiv, double norm);

#endif
