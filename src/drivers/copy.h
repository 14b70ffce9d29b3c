#ifndef DLU_DRIVERS_COPY_H
#define DLU_DRIVERS_COPY_H

#include "gpu/gpu.h"

/* dlu_copy, once its arguments have passed their checks. Any failure is left in the handle. */
void copy_matrix(dlu_handle *handle, matrix B, matrix A, const dlu_options *options);

/* B = A, in order on the main stream of a call that has begun the GPU. */
void queue_copy(dlu_handle *handle, matrix B, memory_kind to, matrix A, memory_kind from, int64_t threads);

#endif
