/* Generators of matrices that more than one file of cases uses. */
#ifndef TESTS_ENTRIES_H
#define TESTS_ENTRIES_H

#include "problem.h"

generator random_entries;

/* L and U so well conditioned that a wrong solution cannot hide in single precision. */
generator mild_factors;

/* Ties at every step, and exact arithmetic in any order. The context, if any, is a power of two to scale by.
 * Square ones are singular as a rule. */
generator tied_entries;

/* Random, but for a column of zeros. */
generator singular_entries;

#endif
