/* P A = L U for every member of a batch on the device. */
#ifndef DLU_LU_GETRF_BATCHED_H
#define DLU_LU_GETRF_BATCHED_H

#include "gpu/gpu.h"

typedef struct batch_worker {
    gpu *gpu;
    lane lane;
    char **lists; /* for gpu_subtract_products */
} batch_worker;

/* Whether getrf_members takes products, and so needs scratch for BLAS. */
bool needs_products(batch A);

void getrf_members(batch_worker w, batch A, batch_pivots p, batch_info out);

#endif
