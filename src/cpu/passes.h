/* The passes of gpu.h on host memory. The results do not depend on the thread pool, which may be NULL. */
#ifndef DLU_CPU_PASSES_H
#define DLU_CPU_PASSES_H

#include "base/scaled.h"
#include "base/thread_pool.h"

void cpu_measure(thread_pool *pool, extent *columns, scaled S);
void cpu_convert(thread_pool *pool, matrix to, conversion how, scaled from);
void cpu_convert_each(thread_pool *pool, const assignment *list, int count);
void cpu_subtract_with_sizes(thread_pool *pool, matrix R, matrix W, scaled S, matrix Y); /* always precise */
void cpu_assess(thread_pool *pool, assessment out, matrix R, matrix W, matrix Y, const margin *margins);
void cpu_orthogonalize(matrix V, matrix Q, int64_t rows);
void cpu_overwrite(matrix A, blank pattern);

/* Whether a column is finite and not all zero. */
static inline bool has_exponents(extent e) { return e.highest > -NO_EXPONENT && e.highest < NO_EXPONENT; }

double largest_sum(const extent *columns, int64_t count); /* NaN if any is */

#endif
