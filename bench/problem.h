/* What one line of the table measures. */
#ifndef BENCH_PROBLEM_H
#define BENCH_PROBLEM_H

#include "machine.h"

typedef enum routine { GETRF, GETRS, GESV, GEMM } routine;

typedef struct problem {
    routine routine;
    dlu_type type;
    dlu_mode mode;
    dlu_arithmetic arithmetic;
    bool pivoting;
    memory memory;
    dlu_layout layout;
    int64_t padding, block_size, m, n;
    dlu_trans trans;
    int64_t nrhs, cap_mib, threads;
} problem;

/* The table's groups of columns. */
typedef enum library { LIBDLU, CUSOLVER, OPENBLAS, LIBRARY_COUNT } library;

typedef struct result {
    double seconds; /* 0 if it did not run */
    double residual;
    bool wrong;
} result;

static inline bool factors(problem p) { return p.routine == GETRF || p.routine == GESV; }
static inline bool solves(problem p) { return p.routine == GETRS || p.routine == GESV; }

#endif
