/* The errors of factors and of solutions, in units of round-off. |x| is |Re x| + |Im x|. */
#ifndef ACCURACY_ERRORS_H
#define ACCURACY_ERRORS_H

#include "base/matrix.h"

/* The backward error is the largest residual over its scale, entry by entry. Its signed mean is a column's
 * sum of residuals over its sum of scales, averaged over the columns; of complex data, that mean's modulus.
 * It shows a bias that is too small for any one entry to show. */
typedef enum measure { BACKWARD_ERROR, SIGNED_MEAN, FORWARD_ERROR, MEASURES } measure;
typedef struct errors {
    double of[MEASURES];
} errors;

/* `count` of n columns, in increasing order and for free(): the last ones, which have had the most updates,
 * and one from each equal stretch of the others. */
int64_t *sample_columns(int64_t n, int64_t count);

/* Of P A - L U over |L| |U|, in a sample of the columns. The scale is raised by what gradual underflow may
 * cost. NaN if any entry of LU, sampled or not, is NaN or Inf, or if a pivot is out of range. */
errors factor_errors(matrix A, matrix LU, const int32_t *ipiv, int64_t columns);

/* Of B - A X over |A| |X| + |B|. B becomes that residual, over the unit round-off. */
errors solution_errors(matrix A, matrix B, matrix X);

/* The worst max |D| / max |X| of a column. If A D is the residual above, that is X's forward error. */
double relative_size(matrix D, matrix X);

#endif
