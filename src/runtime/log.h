/* With DLU_LOG=1, a line on stderr for each call. */
#ifndef DLU_RUNTIME_LOG_H
#define DLU_RUNTIME_LOG_H

#include "base/failure.h"
#include "base/matrix.h"

typedef struct call_log {
    const char *routine_name;
    int64_t start; /* in microseconds */
    char arrays[200];
    int64_t count; /* of a batch's members */
    dlu_mode mode; /* DLU_AUTO until the call is placed */
    bool has_emulated, is_mixed;
    failure why_not_gpu;
} call_log;

bool is_log_wanted(void);
call_log *start_log(call_log *log, const char *routine_name);
void log_array(call_log *log, const char *name, matrix A, memory_kind kind);
void write_log(const call_log *log, const failure *outcome);

#endif
