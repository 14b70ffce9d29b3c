#include "util.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("dlu_bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

dlu_handle *new_handle(void)
{
    dlu_handle *handle = NULL;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) die("%s", dlu_last_error(NULL));
    return handle;
}

/* Asks the processor, since /proc/cpuinfo has no name in some containers. */
const char *cpu_name(void)
{
    static unsigned words[13];
#ifdef __x86_64__
    for (unsigned i = 0, *w = words; i < 3; i++, w += 4) __get_cpuid(0x80000002 + i, w, w + 1, w + 2, w + 3);
#endif
    return words[0] ? (const char *)words : "unknown";
}

const char *base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

void *zeros(int64_t count, size_t element_size)
{
    void *data = calloc((size_t)count, element_size);
    if (!data) die("out of host memory");
    return data;
}

typedef struct assignment {
    void (*task)(const void *job, int64_t share);
    const void *job;
    int64_t share;
    pthread_t thread;
} assignment;

static void *carry_out(void *argument)
{
    const assignment *a = argument;
    a->task(a->job, a->share);
    return NULL;
}

void in_parallel(void (*task)(const void *job, int64_t share), const void *job)
{
    assignment all[SHARES];
    for (int i = 0; i < SHARES; i++) {
        all[i] = (assignment){task, job, .share = i};
        if (pthread_create(&all[i].thread, NULL, carry_out, &all[i]) != 0) die("cannot start a thread");
    }
    for (int i = 0; i < SHARES; i++) pthread_join(all[i].thread, NULL);
}

typedef struct pages {
    char *start;
    int64_t count;
} pages;
enum { PAGE_BYTES = 4096, MANY_PAGES = 1 << 14 };

static void touch(const void *job, int64_t share)
{
    const pages *p = job;
    for (int64_t i = p->count * share / SHARES; i < p->count * (share + 1) / SHARES; i++)
        p->start[i * PAGE_BYTES] = 0;
}

void *resident_zeros(size_t bytes)
{
    const pages p = {zeros(1, bytes), (int64_t)(bytes / PAGE_BYTES)};
    if (p.count >= MANY_PAGES) in_parallel(touch, &p);
    return p.start;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void sort_times(double *times, size_t count) { qsort(times, count, sizeof *times, ascending); }

static const uint64_t MULTIPLIER = 6364136223846793005, INCREMENT = 1442695040888963407;

double next_uniform(uint64_t *state)
{
    *state = *state * MULTIPLIER + INCREMENT;
    return ((double)(*state >> 12) + 0.5) * 0x1p-51 - 1;
}

/* By repeated squaring of the generator's affine map. */
uint64_t state_after(uint64_t state, uint64_t draws)
{
    for (uint64_t a = MULTIPLIER, c = INCREMENT; draws; draws /= 2, c += a * c, a *= a)
        if (draws % 2) state = a * state + c;
    return state;
}
