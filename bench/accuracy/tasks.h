/* Runs a library's getrf, getrs and getri on one matrix, and measures their errors. */
#ifndef ACCURACY_TASKS_H
#define ACCURACY_TASKS_H

#include "contender.h"
#include "errors.h"

/* getrs solves for a column of ones, and then with the transpose for many columns of positive entries. */
typedef enum task { FACTORING, SOLVING_ONE, SOLVING_MANY, INVERTING, TASKS } task;

/* The arrays for all the matrices of one type and size. */
typedef struct arrays {
    const machine *machine;
    dlu_handle *copier;
    matrix A, LU; /* on the host */
    operand factors, ipiv, B;
} arrays;

arrays new_arrays(const machine *on, dlu_type type, int64_t n, bool inverts);
void free_arrays(const arrays *a);

typedef struct findings {
    errors of[TASKS];
    bool is_singular;
    double seconds; /* of getrf */
} findings;

/* For the matrix in a->A, and the tasks whose bits are set. `how` has libdlu's options, and `columns` of
 * the factors are sampled. After a zero pivot, the errors of the other tasks are NaN. */
findings run_tasks(const arrays *a, const contender *c, problem how, uint32_t tasks, int64_t columns);

#endif
