#ifndef DLU_LU_HYBRID_H
#define DLU_LU_HYBRID_H

#include "cpu/leaf.h"
#include "gpu/gpu.h"

/* gpu_factor_leaf by way of the CPU. The host waits for the stream. */
void hybrid_factor_leaf(gpu *g, stream_id id, const cpu_team *team, matrix A, pivots p);

#endif
