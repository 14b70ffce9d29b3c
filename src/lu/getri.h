/* The inverse from the factors. As in LAPACK, each row x of it solves x L U = e, which bounds X A - I. */
#ifndef DLU_LU_GETRI_H
#define DLU_LU_GETRI_H

#include "executor.h"
#include "runtime/context.h"

/* In place, on the compute side. `buffer` holds a panel of `width` columns, with both sizes made even. */
void getri(const context *c, executor e, matrix LU, pivots p, matrix buffer, int64_t width);

#endif
