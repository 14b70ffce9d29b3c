#ifndef BENCH_UTIL_H
#define BENCH_UTIL_H

#include <dlu.h>
#include <stddef.h>

/* Prints the message and exits with status 2. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

dlu_handle *new_handle(void);
const char *cpu_name(void), *base_name(const char *path);

void *zeros(int64_t count, size_t element_size); /* for free() */
/* Runs the task for each of SHARES shares of a job, all at once. */
enum { SHARES = 16 };
void in_parallel(void (*task)(const void *job, int64_t share), const void *job);

/* zeros(1, bytes), with its pages in place: one thread takes seconds a gigabyte for them in a virtual
 * machine. */
void *resident_zeros(size_t bytes);

double seconds_now(void);
void sort_times(double *times, size_t count);
double next_uniform(uint64_t *state); /* in (-1, 1) */
uint64_t state_after(uint64_t state, uint64_t draws);

/* Unlike fmax, this keeps a NaN. */
static inline double worse(double x, double y) { return __builtin_isnan(x) || x > y ? x : y; }

#endif
