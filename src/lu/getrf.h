/* P A = L U, in place. */
#ifndef DLU_LU_GETRF_H
#define DLU_LU_GETRF_H

#include "executor.h"

typedef struct getrf_setup {
    gpu *gpu;
    const gpu_scratch *scratch; /* of each compute stream */
    dlu_mode mode;              /* native or hybrid */
    int64_t block_size;         /* the caller's, or 0 */
    const cpu_team *team;       /* in hybrid mode */
    /* If set, told after each step how many rows the main stream's work makes final. */
    void (*rows_are_final)(void *state, int64_t rows);
    void *state;
} getrf_setup;

static inline executor executor_of(const getrf_setup *s, stream_id id)
{
    executor e = on_stream(s->gpu, id, s->scratch);
    e.team = s->team;
    return e;
}

/* U12 = L11 \ A12;  A22 -= L21 U12, for columns whose rows are already swapped */
void apply_panel(executor e, matrix panel, matrix right);

/* Recursively, on one executor. */
void getrf_recursive(executor e, matrix A, pivots p);

/* By panels with look-ahead, on both streams. It starts and ends on the main stream. */
void getrf_on_gpu(const getrf_setup *s, matrix A, pivots p);

/* The same in A's own layout, once the first `factored` columns are factored and applied to the others. */
void getrf_from_column(const getrf_setup *s, matrix A, pivots all, int64_t factored);

#endif
