/* The routines that are made of steps, once their arguments have passed their checks. */
#ifndef DLU_DRIVERS_ROUTINES_H
#define DLU_DRIVERS_ROUTINES_H

#include "runtime/context.h"

/* op(A) X = B */
typedef struct equations {
    dlu_trans trans;
    matrix B, X;
    dlu_report *report; /* may be NULL */
} equations;

void run_gesvx(context *c, matrix A, equations e);
dlu_factors *make_factors(context *c, matrix A, dlu_report *report);
void solve_with_factors(context *c, dlu_factors *factors, equations e);
void free_factors(context *c, dlu_factors *factors);
matrix matrix_of(const dlu_factors *factors);

void run_lange(context *c, matrix A, double *value);
void run_gecon(context *c, matrix LU, dlu_norm norm, double anorm, double *rcond);
void run_logdet(context *c, matrix LU, matrix ipiv, matrix sign, double *log_abs);
void run_getri(context *c, matrix LU, matrix ipiv, matrix info);

#endif
