#ifndef ACCURACY_BACKWARD_ERROR_H
#define ACCURACY_BACKWARD_ERROR_H

#include "matrix.h"

/* max |PA - LU| / (|L||U|) in units of round-off, over a seeded sample of the columns of a square matrix.
 * |x| is |Re x| + |Im x|, and |L||U| is raised by what gradual underflow may cost. The result is NaN if any
 * entry of LU, sampled or not, is NaN or Inf, or if a pivot is out of range. */
double backward_error(matrix A, matrix LU, const int32_t *ipiv, int64_t columns);

#endif
