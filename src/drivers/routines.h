/* The careful routines, once their arguments have passed their checks. Any failure is left in the handle. */
#ifndef DLU_DRIVERS_ROUTINES_H
#define DLU_DRIVERS_ROUTINES_H

#include "base/matrix.h"

/* op(A) X = B */
typedef struct equations {
    dlu_trans trans;
    matrix B, X;
    dlu_report *report; /* may be NULL */
} equations;

void solve_once(dlu_handle *handle, matrix A, equations e, const dlu_options *options);
dlu_factors *make_factors(dlu_handle *handle, matrix A, dlu_report *report, const dlu_options *options);
void solve_with_factors(dlu_handle *handle, dlu_factors *factors, equations e, const dlu_options *options);
void free_factors(dlu_handle *handle, dlu_factors *factors);
matrix matrix_of(const dlu_factors *factors);

void find_one_norm(dlu_handle *handle, matrix A, double *value, const dlu_options *options);
void find_rcond(dlu_handle *handle, matrix LU, dlu_norm norm, double anorm, double *rcond,
                const dlu_options *options);
void find_logdet(dlu_handle *handle, matrix LU, matrix ipiv, matrix sign, double *log_abs,
                 const dlu_options *options);
void invert(dlu_handle *handle, matrix LU, matrix ipiv, matrix info, const dlu_options *options);

#endif
