/* Residuals in O(n^2) work: matrices are only ever multiplied by a random vector v. */
#ifndef BENCH_PROBE_H
#define BENCH_PROBE_H

#include "contender.h"

#include <complex.h>

typedef double complex number;

/* M v, for M in the machine's own memory. For free(). */
number *probe(const machine *on, matrix M);

/* |P^T L U v - A v| and |op(P^T L U) X v - B v|, each relative to the size that its terms have for a random
 * A; NaN for a pivot out of range. */
double factor_residual(const trial *t, const number *Av);
double solve_residual(const trial *t, const number *Bv);

/* What a sound factorization or solve stays well below. */
double residual_limit(problem p);

#endif
