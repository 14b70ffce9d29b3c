/* The passes of gpu.h, on a call's compute side. */
#ifndef DLU_RUNTIME_PASSES_H
#define DLU_RUNTIME_PASSES_H

#include "context.h"
#include "cpu/passes.h"

#include <math.h>

/* On the CPU, a pass would otherwise run after an error. */
#define ON_COMPUTE_SIDE(c, on_gpu, on_cpu) (is_on_device(c) ? (on_gpu) : is_sound(c) ? (on_cpu) : (void)0)

/* On the host, passes, steps and transfers are over when they return. Returns whether the call is sound. */
static inline bool wait_for_passes(const context *c)
{
    return is_on_device(c) ? wait_for_gpu(c) : is_sound(c);
}

static inline void measure(const context *c, extent *columns, scaled S)
{
    ON_COMPUTE_SIDE(c, gpu_measure(c->gpu, columns, S), cpu_measure(c->handle->pool, columns, S));
}

static inline void convert(const context *c, matrix to, conversion how, scaled from)
{
    ON_COMPUTE_SIDE(c, gpu_convert(c->gpu, to, how, from), cpu_convert(c->handle->pool, to, how, from));
}

static inline void convert_each(const context *c, const assignment *list, int count)
{
    ON_COMPUTE_SIDE(c, gpu_convert_each(c->gpu, list, count), cpu_convert_each(c->handle->pool, list, count));
}

static inline void subtract_with_sizes(const context *c, matrix R, matrix W, scaled S, matrix Y,
                                       bool is_precise)
{
    ON_COMPUTE_SIDE(c, gpu_subtract_with_sizes(c->gpu, R, W, S, Y, is_precise),
                    cpu_subtract_with_sizes(c->handle->pool, R, W, S, Y));
}

static inline void assess(const context *c, assessment out, matrix R, matrix W, matrix Y,
                          const margin *margins)
{
    ON_COMPUTE_SIDE(c, gpu_assess(c->gpu, out, R, W, Y, margins),
                    cpu_assess(c->handle->pool, out, R, W, Y, margins));
}

static inline void orthogonalize(const context *c, matrix V, matrix Q, int64_t rows)
{
    ON_COMPUTE_SIDE(c, gpu_orthogonalize(c->gpu, V, Q, rows), cpu_orthogonalize(V, Q, rows));
}

static inline void overwrite(const context *c, matrix A, blank pattern)
{
    ON_COMPUTE_SIDE(c, gpu_overwrite(c->gpu, A, pattern), cpu_overwrite(A, pattern));
}

/* The 1-norm, by way of an extent for each column. The host waits. */
static inline double one_norm(const context *c, extent *columns, matrix A)
{
    measure(c, columns, unscaled(A));
    return wait_for_passes(c) ? largest_sum(columns, A.cols) : NAN;
}

#endif
