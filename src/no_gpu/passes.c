/* passes.h for a build without CUDA, where none of it is ever called. */
#include "../passes.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

void gpu_measure(gpu *g, extent *columns, scaled S) {}
void gpu_convert(gpu *g, matrix to, conversion how, scaled from) {}
void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise) {}
void gpu_compare(gpu *g, backward_error *errors, matrix R, matrix W, const margin *margins) {}
void gpu_orthogonalize(gpu *g, matrix V, matrix Q, int64_t rows) {}
void gpu_overwrite(gpu *g, matrix A, blank pattern) {}

/* NOLINTEND(misc-unused-parameters) */
