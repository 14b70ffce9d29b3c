/* A library under test. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "operand.h"
#include "problem.h"

typedef struct trial {
    problem problem;
    operand A, B;
    operand ipiv; /* its type only gives the width of an integer: DLU_F32 or DLU_F64 */
    dlu_report *report;
} trial;

typedef struct contender {
    library library;
    bool (*has_wide_pivots)(matrix A); /* NULL for never */
    void (*begin)(const trial *t);     /* untimed; B is not there yet. May be NULL,
                                          like `end` */
    bool (*run)(const trial *t);       /* the problem's routine, once; false if that failed */
    void (*end)(void);
} contender;

extern const contender libdlu_contender, cusolver_contender, cusolver_x_contender, cusolver_mixed_contender,
    openblas_contender;

#endif
