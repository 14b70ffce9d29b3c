/* A test is a function of a problem. The runner calls it for each mode, type and layout in its scope, with
 * a shared handle, and with the arrays on the device in the GPU modes and pageable in the others. */
#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "entries.h"
#include "verify.h"

#define COUNT(list) ((int)(sizeof(list) / sizeof(list)[0]))

enum scope {
    /* With a GPU, real or simulated. */
    AUTO = 1U << DLU_AUTO,
    NATIVE = 1U << DLU_NATIVE,
    HYBRID = 1U << DLU_HYBRID,
    CPU = 1U << DLU_CPU,
    CPU_ALONE = 1U << 4U, /* DLU_CPU with no GPU */
    ONCE = 1U << 5U,      /* only in double, column-major */
    REAL_GPU =
        1U << 6U, /* too large for the simulator, or about the kernels' own arithmetic: skipped there */

    GPU_MODES = NATIVE | HYBRID,
    EACH_PATH = GPU_MODES | CPU_ALONE,
    WITH_GPU = AUTO | GPU_MODES | CPU,
    EVERYWHERE = WITH_GPU | CPU_ALONE
};

typedef struct test {
    const char *name;
    void (*run)(problem p);
    unsigned scope;
} test;

/* Adds an array of tests to every program that the file is linked into. */
void register_tests(const test *list, int count);
#define REGISTER(list)                                                                                       \
    __attribute__((constructor)) static void register_list(void) { register_tests(list, COUNT(list)); }

/* For the backends that have no GPU, or can pretend so. */
void works_without_gpu(problem p);

/* How long the tests go on that can go on for ever. From the command line. */
typedef struct test_effort {
    uint64_t seed, count; /* of the first random case; of them all */
    double seconds;
} test_effort;
extern test_effort effort;
double seconds_now(void);

/* Every routine on each of eight threads: twice, and on until the time is up. Returns the number of calls. */
long run_mixed_calls(problem p, bool is_demanding, double seconds);

static const dlu_trans TRANSES[] = {DLU_NO_TRANS, DLU_TRANS, DLU_CONJ_TRANS};

static inline bool needs_gpu(dlu_mode mode) { return mode == DLU_NATIVE || mode == DLU_HYBRID; }

/* Large matrices are for the real GPU's kernels: the CPU would take too long, and learn nothing new. */
static inline bool is_affordable(problem p)
{
    return (backend.is_real_gpu && p.options.mode == DLU_NATIVE) || p.m * p.n <= 2400000;
}

/* Whether case `i` of a list falls to this variant, when each goes to one variant in `share`. With a share
 * of two, every type takes every case, in one layout or the other. */
static inline bool falls_to(problem p, int i, int share)
{
    return (i + p.variant + p.variant / 4) % share == 0;
}

/* Case `i` of a list in host memory: its kind and its storage vary. */
static inline problem on_host(problem p, int i)
{
    p = all_in(p, falls_to(p, i, 3) ? PINNED : PAGEABLE);
    p.storage = (storage)(i % STORAGE_COUNT);
    return p;
}

#endif
