#include "lacn2.h"

#include "base/numbers.h"

enum { MAX_COLUMNS = 4 };

INLINED double modulus(matrix x, int64_t i)
{
    return is_complex(x.type) ? cabs(get(x, i, 0)) : fabs(creal(get(x, i, 0)));
}

/* Takes x = A w, where |w|_1 = norm, if it raises the estimate. */
INLINED bool improve(lacn2_state *d, matrix x, void *v, double norm)
{
    double sum = 0;
    for (int64_t i = 0; i < x.rows; i++) sum += modulus(x, i);
    if (sum / norm <= d->estimate) return false;
    d->estimate = sum / norm;
    for (int64_t i = 0; i < x.rows; i++) put(packed_like(x, v, 1), i, 0, get(x, i, 0));
    return true;
}

/* x = sign(x). Returns whether it may differ from the one before, which only real types keep. */
INLINED bool take_signs(matrix x, int32_t *signs, bool is_first)
{
    bool differs = is_first || is_complex(x.type);
    for (int64_t i = 0; i < x.rows; i++)
        if (is_complex(x.type)) {
            const double size = modulus(x, i);
            put(x, i, 0, size > (is_single(x.type) ? FLT_MIN : DBL_MIN) ? get(x, i, 0) / size : 1);
        } else {
            const int32_t sign = signbit(creal(get(x, i, 0))) ? -1 : 1;
            differs = differs || sign != signs[i];
            signs[i] = sign;
            put(x, i, 0, sign);
        }
    return differs;
}

/* x is the gradient of |A w|_1. Returns whether it leads to another column of A. */
INLINED bool choose_column(lacn2_state *d, matrix x)
{
    int64_t best = 0;
    double largest = 0;
    for (int64_t i = 0; i < x.rows; i++) {
        const double size = modulus(x, i);
        if (size > largest) best = i, largest = size;
    }
    const double latest = is_complex(x.type) ? modulus(x, d->column) : creal(get(x, d->column, 0));
    if (d->columns_tried == MAX_COLUMNS || (d->columns_tried > 0 && latest == largest)) return false;
    d->column = best;
    d->columns_tried++;
    return true;
}

INLINED void step(lacn2_state *d, dlu_type type, int64_t n, void *data, void *v, int32_t *signs)
{
    const matrix x = {data, n, 1, n, type, DLU_COL_MAJOR, false};
    d->kase = WANTS_PRODUCT;
    if (d->in_x == NOTHING_YET) {
        for (int64_t i = 0; i < n; i++) put(x, i, 0, 1 / (double)n);
        d->estimate = -1; /* even a product of zeros goes to v */
        d->in_x = MEAN_OF_COLUMNS;
    } else if (d->in_x == ALTERNATING_SUM || n == 1) {
        improve(d, x, v, n == 1 ? 1 : 1.5 * (double)n);
        d->kase = FINISHED;
    } else if (d->in_x != GRADIENT && improve(d, x, v, 1) && take_signs(x, signs, d->in_x != COLUMN)) {
        d->kase = WANTS_ADJOINT;
        d->in_x = GRADIENT;
    } else if (d->in_x == GRADIENT && choose_column(d, x)) {
        for (int64_t i = 0; i < n; i++) put(x, i, 0, i == d->column);
        d->in_x = COLUMN;
    } else { /* the ascent has ended, and this catches the matrices that mislead it */
        for (int64_t i = 0; i < n; i++) put(x, i, 0, (i % 2 ? -1 : 1) * (1 + (double)i / (double)(n - 1)));
        d->in_x = ALTERNATING_SUM;
    }
}

void lacn2(lacn2_state *d, matrix x, void *v, int32_t *signs)
{
    WITH_CONSTANT_TYPE(x.type, step(d, TYPE, x.rows, x.data, v, signs));
}
