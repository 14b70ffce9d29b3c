/* LAPACK's lacn2: Hager and Higham's estimate of |A|_1, from a few products with A and its adjoint. LAPACK's
 * own calls asum, iamax and copy by their Fortran names, which the program may define otherwise. */
#ifndef DLU_CPU_LACN2_H
#define DLU_CPU_LACN2_H

#include "base/matrix.h"

/* It starts as zeros. */
typedef struct lacn2_state {
    enum { FINISHED, WANTS_PRODUCT, WANTS_ADJOINT } kase;
    double estimate;
    enum { NOTHING_YET, MEAN_OF_COLUMNS, GRADIENT, COLUMN, ALTERNATING_SUM } in_x;
    int columns_tried;
    int64_t column; /* the latest of those */
} lacn2_state;

/* Call it until the kase is FINISHED, and in between overwrite the column x with A x or A' x. At the end, v
 * holds the product that gave the estimate. `v` and `signs` are as long as x. */
void lacn2(lacn2_state *d, matrix x, void *v, int32_t *signs);

#endif
