/* The first thing that went wrong in a call. Later failures are its consequences, and are dropped. */
#ifndef DLU_BASE_FAILURE_H
#define DLU_BASE_FAILURE_H

#include <dlu.h>
#include <stdbool.h>

typedef struct failure {
    dlu_status status;
    char message[256];
} failure;

/* Returns false, so that a check can read `condition || fail(...)`. */
bool fail(failure *f, dlu_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));

static inline bool has_failed(const failure *f) { return f->status != DLU_OK; }

static inline void forget_failure(failure *f)
{
    f->status = DLU_OK;
    f->message[0] = '\0';
}

#endif
