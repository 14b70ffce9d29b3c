/* Solves with triangles and with LU factors. */
#ifndef DLU_LU_GETRS_H
#define DLU_LU_GETRS_H

#include "executor.h"

void trsm(executor e, triangle T, matrix B);       /* B = T \ B */
void trsm_right(executor e, triangle T, matrix B); /* B = B / T */

/* The lower or the upper factor of op(L U). */
triangle factor_of(dlu_trans trans, matrix LU, bool upper);

/* The steps of getrs, with any solver of triangles. */
typedef void triangle_solver(void *state, executor e, triangle T, matrix B);
void getrs_by(triangle_solver *solve, void *state, executor e, dlu_trans trans, matrix LU, pivots p,
              matrix B);

/* As getrs, but the interchanges apply only to B's first `permuted` columns. */
void getrs_partly_permuted(executor e, dlu_trans trans, matrix LU, pivots p, matrix B, int64_t permuted);

/* B = op(A) \ B, where P A = L U */
void getrs(executor e, dlu_trans trans, matrix LU, pivots p, matrix B);

#endif
