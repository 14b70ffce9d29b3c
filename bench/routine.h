/* interfaces/call_fortran.f90 repeats the first three. */
#ifndef BENCH_ROUTINE_H
#define BENCH_ROUTINE_H

typedef enum routine { GETRF, GETRS, GESV, SOLVE, GETRI, GEMM, GETRS_MANY } routine;

#endif
