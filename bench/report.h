/* The table on standard output, and the same results as CSV. `csv` may be NULL. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "problem.h"

#include <stdio.h>

void report_header(FILE *csv, const machine *on);
void report_line(FILE *csv, problem p, const result results[LIBRARY_COUNT]);

#endif
