/* P A = L U for every member of a batch on the device. */
#ifndef DLU_LU_GETRF_BATCHED_H
#define DLU_LU_GETRF_BATCHED_H

#include "gpu/gpu.h"

typedef struct batch_executor {
    gpu_stream stream;
    char **lists; /* for gpu_gemm_batched */
} batch_executor;

/* Whether getrf_batched takes products, and so needs scratch for BLAS. */
bool needs_products(batch A);

void getrf_batched(batch_executor e, batch A, batch_pivots p, batch_info out);

#endif
