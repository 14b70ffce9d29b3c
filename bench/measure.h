#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "contender.h"

/* Times and checks problems that share their matrix. Either all factor it, or it is factored once for all. */
void measure(const machine *on, const contender *c, const problem *problems, int count, timing how,
             result *results);

/* The machine's m x n product, p.block_size deep, once its clocks have settled. */
result measure_gemm(const machine *on, problem p);

#endif
