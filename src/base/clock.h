#ifndef DLU_BASE_CLOCK_H
#define DLU_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1000000 * (int64_t)now.tv_sec + now.tv_nsec / 1000;
}

#endif
