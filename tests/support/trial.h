/* Problems for the careful routines, and their judges. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "problem.h"

/* A careful solve of p's A and B. X lies where p's ipiv does. */
typedef struct trial {
    problem p;
    array X;
    dlu_report report;
    bool in_place;        /* X starts as B, and is passed for both */
    dlu_factors *factors; /* if set, solves use them */
} trial;

/* A is random, with a diagonal that keeps it well conditioned, unless p has a generator. */
trial open_trial(problem p, int64_t n, int64_t nrhs);
void close_trial(const trial *t);

void run_trial(trial *t);
void factor_trial(trial *t);

/* DLU_OK, with a backward error that is small and is the one reported. */
void expect_solved(const trial *t);
void expect_normwise_solved(const trial *t); /* for rows that meet only zeros of the solution */
double normwise_error(const problem *p, matrix X, int64_t column);
void expect_status(const problem *p, dlu_status status, const char *cause);
void check_trial(problem p, int64_t n, int64_t nrhs); /* opens, runs, expects a solution, and closes */

/* Shrinks A along `count` directions, which multiplies its condition number by about 1 / factor. */
void squash(matrix A, int64_t count, double factor);
void scale_entries(matrix A, int all, int row_spread, int col_spread); /* by powers of two */

/* In double complex, column-major, from malloc. */
matrix widest_copy(matrix A);
double one_norm_of(matrix A);

/* From LAPACK's inverse, in double complex. */
double true_rcond(matrix A);
void expect_rcond(double estimate, double truth);

/* For one column, by LAPACK in double complex, refined with residuals in long double. From malloc. */
matrix true_solution(matrix A, matrix b);

#endif
