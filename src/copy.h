#ifndef DLU_COPY_H
#define DLU_COPY_H

#include "matrix.h"

/* dlu_copy, once its arguments have passed their checks. Any failure is left in the handle. */
void copy_matrix(dlu_handle *handle, matrix B, matrix A, const dlu_options *options);

#endif
