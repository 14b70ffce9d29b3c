/* Judges the results of a problem against the contract in dlu.h. */
#ifndef TESTS_VERIFY_H
#define TESTS_VERIFY_H

#include "problem.h"
#include "report.h"

/* Status, message, info, pivots, the bound on L, backward errors, and that inputs were kept. */
void verify(const problem *p);

void run_and_verify(problem *p);

/* Opens, runs, verifies and closes. */
void check_problem(problem p);

/* That the call gave this status, with these words in its message, and wrote nothing. */
void expect_refusal(const problem *p, dlu_status status, const char *cause);

/* What a refusal says that the problem needs. */
uint64_t smallest_cap(problem p);

/* An opened gesv with a handle of its own. */
problem open_with_handle(problem p, memory_kind kind, int64_t n);
void close_with_handle(const problem *p);

bool has_valid_pivots(const problem *p); /* of a factorization: i <= ipiv(i) <= m */

#endif
