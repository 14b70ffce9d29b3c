/* The two ways to serve a request whose arguments are valid. */
#ifndef DLU_LAPACK_PATHS_H
#define DLU_LAPACK_PATHS_H

#include "libraries.h"
#include "request.h"

/* Succeeds with info = 0, or else leaves A and B as they were: for data on which OpenBLAS is not reliable. */
bool try_openblas(const openblas *blas, const request *r);

/* The solve, unguarded: singular factors give Inf or NaN. */
void solve_with_openblas(const openblas *blas, const request *r);

typedef struct outcome {
    dlu_status status;
    int32_t info;
    const char *cause; /* of a failure; valid until this thread's next call */
} outcome;

/* On this thread's handle. In a process forked after the first such call, the GPU modes give DLU_NO_GPU. */
outcome try_libdlu(const request *r, dlu_mode mode, int64_t block_size);

#endif
