/* The careful calls' choices for speed. */
#ifndef DLU_TUNING_CAREFUL_H
#define DLU_TUNING_CAREFUL_H

#include "device.h"
#include "limits.h"

/* How many of a block's SUMMING_THREADS share a column of A. */
int column_sharers(device_profile device, matrix A);

/* Whether a pass over A is so short that one block can make it, and read its shifts from pinned memory. */
bool is_tiny_pass(matrix A);

/* On the device, whether a pass over A takes less time than a wait for the pass before it. */
bool pays_to_measure_ahead(matrix A);

/* How many threads share a pass over A on the CPU. */
int64_t pass_threads(matrix A, int64_t available);

/* Whether to solve for nrhs columns from single-precision factors of a double-precision A on the GPU. */
bool pays_to_mix(device_profile device, const dlu_options *options, matrix A, int64_t nrhs);

/* The most columns of B that are refined together. */
int64_t refinement_width(bool on_device, int64_t n);

/* The columns of A in each product of a residual with `cols` columns, or 0 if one fused pass is faster. */
int64_t residual_depth(bool on_device, int64_t cols);

/* Whether DLU_AUTO solves on the CPU even for device data, because launches and waits would take longer. */
bool pays_to_solve_on_cpu(matrix A, matrix B);

/* On the device, whether one solve for the whole inverse is quicker than an estimate's five. */
bool pays_to_form_inverse(device_profile device, matrix A);

/* On the device, whether to invert by solving for the identity, and if not the width of the panels. */
bool pays_to_invert_by_getrs(matrix A);
int64_t inversion_width(bool on_device, matrix A);

#endif
