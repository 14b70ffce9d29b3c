/* Seeded square matrices that are hard on LU's rounding, each in its own way. */
#ifndef ACCURACY_FAMILIES_H
#define ACCURACY_FAMILIES_H

#include "matrix.h"

const char *family_name(int family); /* NULL after the last */
void generate(int family, int64_t seed, matrix A);

#endif
