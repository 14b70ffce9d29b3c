#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "problem.h"

/* Adds a problem's row to the table. Returns whether a result is wrong. */
bool report(problem p, const result results[LIBRARY_COUNT]);

#endif
