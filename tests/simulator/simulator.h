/* A second implementation of gpu.h, on the CPU. It reports races, leaks and broken preconditions as test
 * failures. It says nothing about kernels. */
#ifndef SIMULATOR_SIMULATOR_H
#define SIMULATOR_SIMULATOR_H

#include "queues.h"

typedef struct simulator_state {
    /* For tests to set. The nth from now fails, counting from 1; 0 is never. */
    bool has_no_gpu, has_no_blas;
    int failing_allocation, failing_operation;
    size_t capacity; /* of the device, for what handles hold; 0 is unlimited */

    /* For tests to read. */
    int begins, allocations, host_waits, resets;
    int emulated_products; /* that a real GPU would have tried on tensor cores */
    size_t device_bytes;   /* that handles hold */
} simulator_state;

extern _Thread_local simulator_state simulator;
extern device_profile simulated_device;

/* With no multiprocessors if profiles.c has no such GPU. */
device_profile profile_named(const char *name);

/* As cudaDeviceReset does, but the tests' own memory stays. */
void reset_simulator(void);

/* What the simulator's files share. */
struct gpu {
    failure *failure;
    queue *streams[ALL_STREAMS];
    vector_clock end_of_last_call;
    bool has_started, has_begun;
    int live_allocations;
    int resets, emulated_products; /* the simulator's, at the latest gpu_begin */
};

bool is_in_call(const gpu *g, const char *function);
bool accepts_work(gpu *g, const char *function);

#define REQUIRES(condition) HOLDS(condition, "%s requires %s", __func__, #condition)

static inline use reads(matrix A) { return (use){A, false, ON_DEVICE}; }
static inline use writes(matrix A) { return (use){A, true, ON_DEVICE}; }
static inline use scratch_use(void *data, size_t bytes)
{
    return writes(words(data, (int64_t)(bytes / sizeof(int32_t))));
}
static inline matrix column_of(pivots p) { return words(p.data, p.count); }

static inline bool is_due(int *countdown)
{
    if (*countdown == 0) return false;
    return --*countdown == 0;
}

#endif
