/* A second implementation of gpu.h, on the CPU. It reports races, leaks and broken preconditions as test
 * failures. It says nothing about kernels. */
#ifndef SIMULATOR_SIMULATOR_H
#define SIMULATOR_SIMULATOR_H

#include "queues.h"

typedef struct simulator_state {
    /* For tests to set. The nth from now fails, counting from 1; 0 is never. */
    bool has_no_gpu;
    int failing_allocation, failing_operation;

    /* For tests to read. */
    int begins, allocations, host_waits;
    size_t device_bytes; /* that handles hold */
} simulator_state;

extern _Thread_local simulator_state simulator;
extern gpu_traits simulated_device;

/* What device.c and operations.c share. */
struct gpu {
    failure *failure;
    queue *lanes[LANE_COUNT];
    vector_clock end_of_last_call;
    bool has_begun;
    gpu_scratch scratch;
    bool has_inspected;
    int32_t verdict;
    int live_allocations;
};

bool is_in_call(const gpu *g, const char *function);

static inline bool is_due(int *countdown)
{
    if (*countdown == 0) return false;
    return --*countdown == 0;
}

#endif
