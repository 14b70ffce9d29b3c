#ifndef BENCH_UTIL_H
#define BENCH_UTIL_H

#include <stddef.h>
#include <stdint.h>

/* Prints the message and exits with status 2. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

void *zeros(int64_t count, size_t element_size); /* for free() */
double seconds_now(void);
double next_uniform(uint64_t *state); /* in (-1, 1) */

#endif
