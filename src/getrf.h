/* P A = L U, in place. */
#ifndef DLU_GETRF_H
#define DLU_GETRF_H

#include "worker.h"

typedef struct getrf_setup {
    gpu *gpu;
    const failure *failure;
    dlu_mode mode;      /* native or hybrid */
    int64_t block_size; /* the caller's, or 0 */
    /* Hybrid mode: pinned room for the widest panel, and for all of ipiv. */
    void *host_panel;
    int32_t *host_pivots;
} getrf_setup;

/* Recursively, on one worker. */
void getrf_recursive(worker w, matrix A, pivots p);

/* By panels with look-ahead, on both lanes. It starts after the main lane's work, and ends on that lane. */
void getrf_on_gpu(const getrf_setup *s, matrix A, pivots p);

#endif
