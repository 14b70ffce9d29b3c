#ifndef DLU_HYBRID_H
#define DLU_HYBRID_H

#include "cpu_leaf.h"
#include "gpu.h"

/* gpu_factor_leaf by way of the CPU. The host waits for the lane. */
void hybrid_factor_leaf(gpu *g, lane l, const cpu_team *team, matrix A, pivots p);

#endif
