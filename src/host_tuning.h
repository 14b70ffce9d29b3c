/* The choices that depend on the CPU and on the link to the GPU. Those of the GPU itself are in tuning.h. */
#ifndef DLU_HOST_TUNING_H
#define DLU_HOST_TUNING_H

#include "matrix.h"

/* Whether host data is worth the trip to the GPU. B is empty for getrf. */
bool pays_to_use_gpu(bool factors, matrix A, matrix B);

/* Never wider for a smaller matrix. */
int64_t hybrid_panel_width(matrix trailing);

#endif
