/* Scaled views, and what the passes over a matrix take and give. Also read by kernels/. */
#ifndef DLU_BASE_SCALED_H
#define DLU_BASE_SCALED_H

#include "matrix.h"

/* Entry i is multiplied by 2^(sign by[i]), or by 2^shared if `by` is NULL. */
typedef struct shifts {
    const int32_t *by;
    int sign;
    int32_t shared;
} shifts;

static inline shifts shared_shift(int32_t by)
{
    const shifts s = {NULL, 0, by};
    return s;
}

/* A view with its rows and columns scaled. Since exponents are added, nothing overflows on the way. A may be
 * conjugated in any layout. */
typedef struct scaled {
    matrix A;
    shifts rows, cols;
} scaled;

static inline scaled unscaled(matrix A)
{
    const scaled S = {A, shared_shift(0), shared_shift(0)};
    return S;
}

static inline scaled flipped(scaled S)
{
    const scaled T = {transposed(S.A), S.cols, S.rows};
    return T;
}

static inline scaled scaled_block(scaled S, int64_t i, int64_t j, int64_t rows, int64_t cols)
{
    S.A = block(S.A, i, j, rows, cols);
    if (S.rows.by) S.rows.by += i;
    if (S.cols.by) S.cols.by += j;
    return S;
}

/* The sum of a column's moduli, and the range of exponents of its real and imaginary parts other than zero.
 * `highest` is -NO_EXPONENT if there are none, and NO_EXPONENT if one is NaN or Inf. */
enum { NO_EXPONENT = 1 << 20 };
typedef struct extent {
    double sum;
    int32_t lowest, highest;
} extent;

/* The size of x is |re| + |im|. */
typedef enum conversion {
    ASSIGN,
    ADD,
    SUBTRACT,
    ASSIGN_MINUS_SIZE, /* to DLU_F64 */
    ASSIGN_MINUS_PARTS /* -|re| - |im| i */
} conversion;

/* The arguments of one conversion in a list. */
enum { MAX_ASSIGNMENTS = 5 };
typedef struct assignment {
    matrix to;
    conversion how;
    scaled from;
} assignment;

typedef struct margin {
    double doubt, floor;
} margin;

/* Of a column of residuals r with scales w = |W| + floor: max ((r + doubt) / w), and the larger of
 * max r / max w and max (doubt / w). Both are NaN if anything is not finite. */
typedef struct backward_error {
    double componentwise, normwise;
} backward_error;

/* Lists with an entry for each column of a refinement. */
typedef struct assessment {
    extent *residuals, *solutions;
    backward_error *errors;
} assessment;

typedef enum blank { ZEROS, IDENTITY, ZERO_BELOW_DIAGONAL, ZERO_UPPER_PART /* with the diagonal */ } blank;

#endif
