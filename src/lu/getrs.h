/* Solves with triangles and with LU factors. */
#ifndef DLU_LU_GETRS_H
#define DLU_LU_GETRS_H

#include "executor.h"

void trsm(executor w, triangle T, matrix B);       /* B = T \ B */
void trsm_right(executor w, triangle T, matrix B); /* B = B / T */

/* The lower or the upper factor of op(L U). */
triangle factor_of(dlu_trans trans, matrix LU, bool upper);

/* The steps of getrs, with any solver of triangles. */
typedef void triangle_solver(void *context, executor w, triangle T, matrix B);
void getrs_by(triangle_solver *solve, void *context, executor w, dlu_trans trans, matrix LU, pivots p,
              matrix B);

/* B = op(A) \ B, where P A = L U */
void getrs(executor w, dlu_trans trans, matrix LU, pivots p, matrix B);

#endif
