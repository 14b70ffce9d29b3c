/* A square matrix, equilibrated, and its factors. */
#ifndef DLU_DRIVERS_EQUILIBRATE_H
#define DLU_DRIVERS_EQUILIBRATE_H

#include "steps.h"

typedef struct linear_system {
    scaled S; /* A, with the shifts that bring its largest entries near 1 */
    int32_t min_row_shift, min_col_shift;
    bool is_finite, is_equilibrated; /* the shifts are not the same for all rows, or for all columns */
    double norm;                     /* |S|_1 */
    bool may_underflow;              /* the shifts cost some entries bits, even in double */
    uint64_t seed;                   /* a hash of the sums of S's columns */
    matrix LU, ipiv;                 /* of S, in A's precision or in single */
} linear_system;

typedef struct equilibrator {
    shift_list rows, cols;
    extent *of_rows, *of_cols;
} equilibrator;

/* The shifts go into `lasting`. */
equilibrator take_equilibrator(arena *a, arena *lasting, int64_t n);

/* Sets all but the factors. The host waits. */
void equilibrate(const context *c, equilibrator e, linear_system *system, matrix A);

#endif
