#include "residual.h"

#include "entries.h"
#include "util.h"

#include <stdlib.h>

#ifdef __x86_64__
#define VECTORIZED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define VECTORIZED
#endif

enum { TILE = 64 }; /* rows whose sums, for all the columns, stay in a core's cache */

typedef struct product {
    matrix R, W, A, X;
    bool unit_lower;
} product;

/* Each sum is high + low. */
typedef struct sums {
    double high[TILE], low[TILE];
} sums;

typedef struct residuals {
    sums real, imaginary;
    double scale[TILE];
} residuals;

typedef struct coefficients {
    double real[TILE], imaginary[TILE], size[TILE];
} coefficients;

/* Keeps the rounding errors of the product and of the sum. */
static inline void add_products(sums *restrict s, const double *restrict x, double y)
{
    for (int i = 0; i < TILE; i++) {
        const double term = x[i] * y, sum = s->high[i] + term, taken = sum - s->high[i];
        s->low[i] += (s->high[i] - (sum - taken)) + (term - taken) + fma(x[i], y, -term);
        s->high[i] = sum;
    }
}

VECTORIZED static void subtract_multiple(residuals *restrict r, const coefficients *restrict a,
                                         double complex x, bool has_imaginary)
{
    for (int i = 0; i < TILE; i++) r->scale[i] += a->size[i] * size_of(x);
    add_products(&r->real, a->real, -creal(x));
    if (!has_imaginary) return;
    add_products(&r->real, a->imaginary, cimag(x));
    add_products(&r->imaginary, a->real, -cimag(x));
    add_products(&r->imaginary, a->imaginary, -creal(x));
}

static void load_coefficients(coefficients *a, const product *p, int64_t first, int64_t k)
{
    for (int64_t t = 0, i = first; t < TILE; t++, i++) {
        const double complex x = i < p->A.rows && (i > k || !p->unit_lower) ? load(p->A, i, k) : i == k;
        a->real[t] = creal(x);
        a->imaginary[t] = cimag(x);
        a->size[t] = size_of(x);
    }
}

static void subtract_tile(const product *p, int64_t first)
{
    const int64_t end = imin(first + TILE, p->A.rows), cols = p->X.cols;
    residuals *r = zeros(cols, sizeof *r);
    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = first; i < end; i++) {
            r[j].real.high[i - first] = creal(load(p->R, i, j));
            r[j].imaginary.high[i - first] = cimag(load(p->R, i, j));
        }

    for (int64_t k = 0; k < (p->unit_lower ? end : p->A.cols); k++) {
        _Alignas(64) coefficients a;
        load_coefficients(&a, p, first, k);
        for (int64_t j = 0; j < cols; j++)
            if (load(p->X, k, j) != 0) subtract_multiple(&r[j], &a, load(p->X, k, j), is_complex(p->A.type));
    }

    for (int64_t j = 0; j < cols; j++)
        for (int64_t i = first, t = 0; i < end; i++, t++) {
            store(p->R, i, j,
                  __builtin_complex(r[j].real.high[t] + r[j].real.low[t],
                                    r[j].imaginary.high[t] + r[j].imaginary.low[t]));
            store(p->W, i, j, load(p->W, i, j) + r[j].scale[t]);
        }
    free(r);
}

static void subtract_share(const void *job, int64_t share)
{
    const product *p = job;
    for (int64_t first = share * TILE; first < p->A.rows; first += SHARES * TILE) subtract_tile(p, first);
}

void subtract_accurately(matrix R, matrix W, matrix A, bool unit_lower, matrix X)
{
    in_parallel(subtract_share, &(product){R, W, A, X, unit_lower});
}
