#include "backward_error.h"

#include "entries.h"
#include "util.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#ifdef __x86_64__
#define VECTORIZED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define VECTORIZED
#endif

enum { TILE = 64 }; /* rows whose sums, for all the sampled columns, stay in a core's cache */

typedef struct check {
    matrix A, LU;
    int64_t count, *columns; /* the sample, in increasing order */
    int64_t *origins;        /* the row of A that each row of PA is */
    double *worst;           /* of each share */
} check;

/* Each sum is high + low, with twice the precision of a double. */
typedef struct sums {
    double high[TILE], low[TILE];
} sums;

typedef struct residuals {
    sums real, imaginary;
    double scale[TILE]; /* |L||U| */
} residuals;

typedef struct multipliers {
    double real[TILE], imaginary[TILE], size[TILE];
} multipliers;

static double size_of(double complex x) { return fabs(creal(x)) + fabs(cimag(x)); }

/* Keeps the rounding errors of the product and of the sum. */
static inline void add_products(sums *restrict s, const double *restrict x, double y)
{
    for (int i = 0; i < TILE; i++) {
        const double product = x[i] * y, sum = s->high[i] + product, taken = sum - s->high[i];
        s->low[i] += (s->high[i] - (sum - taken)) + (product - taken) + fma(x[i], y, -product);
        s->high[i] = sum;
    }
}

VECTORIZED static void eliminate(residuals *restrict r, const multipliers *restrict l, double complex u,
                                 bool has_imaginary)
{
    for (int i = 0; i < TILE; i++) r->scale[i] += l->size[i] * size_of(u);
    add_products(&r->real, l->real, -creal(u));
    if (!has_imaginary) return;
    add_products(&r->real, l->imaginary, cimag(u));
    add_products(&r->imaginary, l->real, -cimag(u));
    add_products(&r->imaginary, l->imaginary, -creal(u));
}

static void load_multipliers(multipliers *l, matrix LU, int64_t first, int64_t k)
{
    for (int64_t t = 0, i = first; t < TILE; t++, i++) {
        const double complex x = i > k && i < LU.rows ? load(LU, i, k) : i == k;
        l->real[t] = creal(x);
        l->imaginary[t] = cimag(x);
        l->size[t] = size_of(x);
    }
}

/* Underflow may cost each product a unit of round-off of the smallest normal number. It may cost a multiplier
 * the same, which the pivot then magnifies. */
static double units_of_error(const check *c, const residuals *r, int64_t i, int64_t j)
{
    const bool single = is_single(c->A.type);
    const double smallest = single ? FLT_MIN : DBL_MIN, unit = (single ? FLT_EPSILON : DBL_EPSILON) / 2;
    const double underflows = (double)(least(i, j) + 1) + (i > j ? size_of(load(c->LU, j, j)) : 0);
    const int64_t t = i % TILE;
    const double error =
        fabs(r->real.high[t] + r->real.low[t]) + fabs(r->imaginary.high[t] + r->imaginary.low[t]);
    return error / (r->scale[t] + smallest * underflows) / unit;
}

static double worst_in_tile(const check *c, int64_t first)
{
    const int64_t end = least(first + TILE, c->A.rows);
    residuals *r = zeros(c->count, sizeof *r);
    for (int64_t s = 0; s < c->count; s++)
        for (int64_t i = first; i < end; i++) {
            const double complex a = load(c->A, c->origins[i], c->columns[s]);
            r[s].real.high[i - first] = creal(a);
            r[s].imaginary.high[i - first] = cimag(a);
        }

    for (int64_t k = 0; k < end; k++) {
        _Alignas(64) multipliers l;
        load_multipliers(&l, c->LU, first, k);
        for (int64_t s = c->count - 1; s >= 0 && c->columns[s] >= k; s--) {
            const double complex u = load(c->LU, k, c->columns[s]);
            if (u != 0) eliminate(&r[s], &l, u, is_complex(c->A.type));
        }
    }

    double worst = 0;
    for (int64_t s = 0; s < c->count; s++)
        for (int64_t i = first; i < end; i++)
            worst = worse(worst, units_of_error(c, &r[s], i, c->columns[s]));
    free(r);
    return worst;
}

static bool is_finite(matrix A, int64_t j)
{
    bool finite = true;
    for (int64_t i = 0; i < A.rows; i++) finite &= isfinite(size_of(load(A, i, j))) != 0;
    return finite;
}

static void check_share(const void *job, int64_t share)
{
    const check *c = job;
    for (int64_t j = share; j < c->LU.cols; j += SHARES)
        if (!is_finite(c->LU, j)) c->worst[share] = NAN;
    for (int64_t first = share * TILE; first < c->A.rows; first += SHARES * TILE)
        c->worst[share] = worse(c->worst[share], worst_in_tile(c, first));
}

/* The last columns, which have had the most updates, and one from each equal stretch of the others. */
static int64_t *sample_columns(int64_t n, int64_t count)
{
    const int64_t last = pieces(count, 8), stretches = count - last;
    int64_t *columns = zeros(count, sizeof *columns);
    uint64_t state = 1;
    for (int64_t s = 0; s < stretches; s++) {
        const int64_t from = (n - last) * s / stretches, to = (n - last) * (s + 1) / stretches;
        columns[s] = from + (int64_t)(fabs(next_uniform(&state)) * (double)(to - from));
    }
    for (int64_t s = stretches; s < count; s++) columns[s] = n - count + s;
    return columns;
}

static int64_t *origins_of_rows(const int32_t *ipiv, int64_t n)
{
    int64_t *origins = zeros(n, sizeof *origins);
    for (int64_t i = 0; i < n; i++) origins[i] = i;
    for (int64_t i = 0; i < n; i++) {
        const int64_t displaced = origins[i];
        origins[i] = origins[ipiv[i] - 1];
        origins[ipiv[i] - 1] = displaced;
    }
    return origins;
}

double backward_error(matrix A, matrix LU, const int32_t *ipiv, int64_t columns)
{
    const int64_t n = A.rows, count = least(columns, n);
    for (int64_t i = 0; i < n; i++)
        if (ipiv[i] <= i || ipiv[i] > n) return NAN;

    double worst[SHARES] = {0};
    const check c = {A, LU, count, sample_columns(n, count), origins_of_rows(ipiv, n), worst};
    in_parallel(check_share, &c);
    for (int share = 1; share < SHARES; share++) worst[0] = worse(worst[0], worst[share]);
    free(c.columns);
    free(c.origins);
    return worst[0];
}
