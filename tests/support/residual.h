/* Componentwise backward errors, NaN if a result is not finite.
 *
 * Small problems are measured in every column. Large ones are measured in a sample of columns and in a
 * random combination of them all, so that the cost stays in proportion to the number of elements. */
#ifndef TESTS_RESIDUAL_H
#define TESTS_RESIDUAL_H

#include "elements.h"

/* max |P A - L U| / (|L| |U|) */
double factor_error(matrix A, matrix LU, const int32_t *ipiv);

/* max |B - op(P' L U) X| / (op(P' |L| |U|) |X|) */
double solve_error(dlu_trans trans, matrix LU, const int32_t *ipiv, matrix B, matrix X);

#endif
