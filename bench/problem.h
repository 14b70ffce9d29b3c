/* What one line of the table measures. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "machine.h"
#include "routine.h"

typedef struct problem {
    routine routine;
    dlu_type type;
    dlu_mode mode;
    dlu_arithmetic arithmetic;
    bool pivoting, ill_conditioned;
    memory_kind memory;
    dlu_layout layout;
    int64_t padding, block_size, m, n;
    dlu_trans trans;
    int64_t nrhs, cap_mib, threads;
} problem;

typedef struct timing {
    double budget;   /* seconds to spend on the repeats of a call */
    bool first_call; /* instead, time the set-up and one call, with no warm-up */
} timing;

/* The table's groups of columns. */
typedef enum library { LIBDLU, CUSOLVER, OPENBLAS, CUSOLVER_MIXED, LIBRARY_COUNT } library;

typedef struct result {
    double seconds; /* 0 if it did not run */
    double residual;
    bool wrong;
    dlu_report report; /* of dlu_solve */
} result;

/* The result of a routine that solves is left in B, and so is getri's. */
static inline bool factors(problem p)
{
    return p.routine == GETRF || p.routine == GESV || p.routine == SOLVE;
}
static inline bool solves(problem p) { return p.routine != GETRF && p.routine != GEMM; }

#endif
