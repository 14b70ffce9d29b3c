/* The check of every timed result, in O(n^2) work: matrices are only multiplied by a random vector v. */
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

/* The same for |A X v - B v|, and for an inverse X: the smaller of |A X v - v| and |A^T X^T v - v|, since a
 * method bounds only one. X is the trial's B, and A is in the machine's own memory. */
double system_residual(const trial *t, matrix A, const number *Bv);
double inverse_residual(const trial *t, matrix A);

/* Whether it is NaN, or above a limit that a sound factorization or solve stays well below. */
bool is_wrong(problem p, double residual);

#endif
