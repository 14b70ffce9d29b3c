#include "log.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool is_log_wanted(void)
{
    const char *value = getenv("DLU_LOG");
    return value && *value && strcmp(value, "0") != 0;
}

call_log *start_log(call_log *log, const char *routine_name)
{
    *log = (call_log){routine_name, .start = microseconds_now()};
    return log;
}

void log_array(call_log *log, const char *name, matrix A, memory_kind kind)
{
    static const char *const kinds[] = {"pageable", "pinned", "managed", "device", "other-device"};
    const size_t length = strlen(log->arrays);
    if (is_empty(A) || strcmp(name, "ipiv") == 0 || strcmp(name, "info") == 0) return;
    (void)snprintf(log->arrays + length, sizeof log->arrays - length, " %s=%c,%" PRId64 "x%" PRId64 ",%s",
                   name, "sdcz"[A.type - DLU_F32], A.rows, A.cols, kinds[kind]);
}

void write_log(const call_log *log, const failure *outcome)
{
    static const char *const modes[] = {"none", "native", "hybrid", "cpu"};
    const int64_t time = microseconds_now() - log->start;
    const char *arithmetic = log->is_mixed ? "mixed" : log->has_emulated ? "emulated" : "native";
    char count[32] = "";
    if (log->count > 0) (void)snprintf(count, sizeof count, " count=%" PRId64, log->count);
    (void)fprintf(stderr,
                  "libdlu: %s%s%s mode=%s arithmetic=%s time=%" PRId64 ".%03" PRId64 "ms status=%d%s%s%s%s\n",
                  log->routine_name, log->arrays, count, modes[log->mode], arithmetic, time / 1000,
                  time % 1000, outcome->status, has_failed(outcome) ? "; " : "", outcome->message,
                  has_failed(&log->why_not_gpu) ? "; not on the GPU: " : "", log->why_not_gpu.message);
}
