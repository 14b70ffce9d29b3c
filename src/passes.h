/* The seam's passes over a matrix, under the rules of gpu.h. They run on the main lane and need no scratch.
 * All arithmetic is in double precision, and in an order that depends only on the shapes and the machine. */
#ifndef DLU_PASSES_H
#define DLU_PASSES_H

#include "gpu.h"

/* Entry i is multiplied by 2^(sign by[i]), or by 1 if `by` is NULL. */
typedef struct shifts {
    const int32_t *by;
    int sign;
} shifts;

/* A view with its rows and columns scaled. Since exponents are added, nothing overflows on the way. A may be
 * conjugated in any layout. */
typedef struct scaled {
    matrix A;
    shifts rows, cols;
} scaled;

static inline scaled unscaled(matrix A)
{
    const scaled S = {A, {NULL, 0}, {NULL, 0}};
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

/* `columns` may be pinned. */
void gpu_measure(gpu *g, extent *columns, scaled S);

/* Between any layouts and precisions. The two may be the same matrix. */
void gpu_convert(gpu *g, matrix to, conversion how, scaled from);

/* R -= S Y and W -= size(S) size(Y), in one pass over S for a few columns. R, W and Y are in double,
 * and column-major. A complex W gets the sizes of the terms of R's real and imaginary parts apart.
 * With `is_precise`, the sums carry about twice S's precision, for an S whose parts are below 2. */
void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise);

typedef struct margin {
    double doubt, floor;
} margin;

/* Of a column of residuals r with scales w = |W| + floor: max ((r + doubt) / w), and the larger of
 * max r / max w and max (doubt / w). Both are NaN if anything is not finite. */
typedef struct backward_error {
    double componentwise, normwise;
} backward_error;

/* With margins[j] for column j. The residuals are the sizes of R's entries, or of their parts if W is
 * complex. R and W are in double, and the two lists may be pinned. */
void gpu_compare(gpu *g, backward_error *errors, matrix R, matrix W, const margin *margins);

/* Each column of V loses the multiple of Q's that makes their first `rows` entries orthogonal, if there is
 * one. Both are in double, and column-major. */
void gpu_orthogonalize(gpu *g, matrix V, matrix Q, int64_t rows);

typedef enum blank { ZEROS, IDENTITY, ZERO_BELOW_DIAGONAL, ZERO_UPPER_PART /* with the diagonal */ } blank;
void gpu_overwrite(gpu *g, matrix A, blank pattern);

#endif
