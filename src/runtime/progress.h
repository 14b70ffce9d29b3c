/* Tells the caller how far a call has come, counted in products of two elements. */
#ifndef DLU_RUNTIME_PROGRESS_H
#define DLU_RUNTIME_PROGRESS_H

#include "base/matrix.h"

typedef struct progress {
    const dlu_options *options;
    double done, total;
} progress;

/* In the first `steps` steps of the elimination of A. */
static inline double elimination_work(matrix A, int64_t steps)
{
    const double m = (double)A.rows, n = (double)A.cols, k = (double)imin(steps, diagonal_length(A));
    return k * (m * n - (m + n) * k / 2 + k * k / 3);
}

/* 1 is kept for the end of the call. */
static inline void advance(progress *p, double work)
{
    p->done += work;
    if (p->options->progress && work > 0 && p->done < p->total)
        p->options->progress(p->done / p->total, p->options->progress_context);
}

#endif
