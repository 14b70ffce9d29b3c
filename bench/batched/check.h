#ifndef BENCH_BATCHED_CHECK_H
#define BENCH_BATCHED_CHECK_H

#include "base/matrix.h"

/* max |b - op(A) x| / (n eps max |a_ij x_j|), for the last columns of B and X. All are on the host. */
double scaled_residual(dlu_trans trans, matrix A, matrix B, matrix X);

#endif
