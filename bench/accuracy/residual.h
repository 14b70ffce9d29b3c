/* Residuals of a large host matrix times a few columns, in twice the precision of a double. */
#ifndef ACCURACY_RESIDUAL_H
#define ACCURACY_RESIDUAL_H

#include "base/matrix.h"

/* R -= A X and W += |A| |X|, where |x| is |Re x| + |Im x|. A is square, of any type and layout; with
 * `unit_lower` it stands for that triangle. R is double complex, and W is double. */
void subtract_accurately(matrix R, matrix W, matrix A, bool unit_lower, matrix X);

#endif
