/* Seeded square matrices that are hard on LU's rounding, each in its own way. */
#ifndef ACCURACY_FAMILIES_H
#define ACCURACY_FAMILIES_H

#include "base/matrix.h"

const char *family_name(int family); /* NULL after the last */

/* From 1 to 2. Times this, a matrix has other rounding errors for each seed, even if no entry is random. */
double factor_of_seed(int64_t seed);

void generate(int family, int64_t seed, matrix A);

#endif
