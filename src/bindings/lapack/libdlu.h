/* libdlu, loaded on first use. Most processes that inherit the preload never need it. */
#ifndef DLU_LAPACK_LIBDLU_H
#define DLU_LAPACK_LIBDLU_H

#include "request.h"

typedef struct outcome {
    dlu_status status;
    int32_t info;
    const char *cause; /* of a failure; valid until this thread's next call */
} outcome;

/* For a request whose arguments are valid. It writes ipiv, and leaves info to the caller. */
outcome try_libdlu(const request *r, dlu_mode mode, int64_t block_size);

#endif
