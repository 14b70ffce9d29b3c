#include "families.h"

#include "entries.h"
#include "util.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { MODERATE_BITS = 13, HEADROOM_BITS = 24, MORTON_BITS = 10 };
static const double PI = 3.14159265358979323846, POINTS_PER_WAVELENGTH = 10;

typedef struct point {
    double at[3];
    int64_t rank;
} point;

typedef struct column {
    double complex *entries;
    int64_t n, j;
    uint64_t state;
    bool is_complex;
    int scale_bits;
    const point *points;
} column;

static double complex random_entry(column *c)
{
    const double real = next_uniform(&c->state);
    return c->is_complex ? real + I * next_uniform(&c->state) : real;
}

static double random_scale(const column *c, uint64_t *state)
{
    return ldexp(1, (int)(c->scale_bits * next_uniform(state)));
}

/* Gives a complex matrix two parts that each keep the signs of the real one. */
static double complex phase(const column *c) { return c->is_complex ? 0.8 + 0.6 * I : 1; }

static void uniform(column *c)
{
    for (int64_t i = 0; i < c->n; i++) c->entries[i] = random_entry(c);
}

/* Positive entries, but Schur complements of both signs. */
static void positive(column *c)
{
    for (int64_t i = 0; i < c->n; i++) c->entries[i] = (random_entry(c) + 1 + I) / 2;
}

/* After k steps the entries have fallen to 1 / (1 + 8 k / n), still above the noise: L and U are positive. */
static void same_sign(column *c)
{
    for (int64_t i = 0; i < c->n; i++) c->entries[i] = phase(c) * (1 + random_entry(c) / 20);
    c->entries[c->j] += phase(c) * (double)c->n / 8;
}

static void m_matrix(column *c)
{
    double sum = 0;
    for (int64_t i = 0; i < c->n; i++) {
        const double weight = (1 + next_uniform(&c->state)) / 2;
        c->entries[i] = -weight * phase(c);
        sum += weight;
    }
    c->entries[c->j] += (1 + 0x1p-10) * sum * phase(c);
}

static void scaled_rows(column *c)
{
    uint64_t same_in_every_column = 7;
    for (int64_t i = 0; i < c->n; i++)
        c->entries[i] = random_scale(c, &same_in_every_column) * random_entry(c);
}

static void scaled_columns(column *c)
{
    const double scale = random_scale(c, &c->state);
    for (int64_t i = 0; i < c->n; i++) c->entries[i] = scale * random_entry(c);
}

static void scaled_entries(column *c)
{
    uniform(c);
    for (int64_t i = 0; i < c->n; i++) c->entries[i] *= random_scale(c, &c->state);
}

static double distance(const point *p, const point *q)
{
    const double x = p->at[0] - q->at[0], y = p->at[1] - q->at[1], z = p->at[2] - q->at[2];
    return sqrt(x * x + y * y + z * z);
}

static double wavenumber(const column *c)
{
    return c->is_complex ? 2 * PI / (POINTS_PER_WAVELENGTH * sqrt(4 * PI / (double)c->n)) : 0;
}

/* exp(ikr) / (4 pi r) over patches of area 4 pi / n. A point's own patch is taken to be a disc. */
static void single_layer(column *c)
{
    const double n = (double)c->n, k = wavenumber(c);
    for (int64_t i = 0; i < c->n; i++) {
        const double r = distance(&c->points[i], &c->points[c->j]);
        c->entries[i] = i == c->j ? 1 / sqrt(n) + I * k / n : (cos(k * r) + I * sin(k * r)) / (n * r);
    }
}

/* Half the identity, and the double layer: on the unit sphere, the single layer times (1 - ikr) / 2. */
static void second_kind(column *c)
{
    const double k = wavenumber(c);
    single_layer(c);
    for (int64_t i = 0; i < c->n; i++)
        c->entries[i] *= (1 - I * k * distance(&c->points[i], &c->points[c->j])) / 2;
    c->entries[c->j] += 0.5;
}

/* Five points of a square grid, with uneven weights. The fill decays across the band. */
static void laplacian(column *c)
{
    const int64_t width = (int64_t)ceil(sqrt((double)c->n));
    for (int64_t i = 0; i < c->n; i++) {
        const bool adjacent = llabs(i - c->j) == width || (llabs(i - c->j) == 1 && i / width == c->j / width);
        c->entries[i] = adjacent ? phase(c) * (random_entry(c) / 20 - 0.95) : 0;
    }
    c->entries[c->j] = 4 * phase(c);
}

static const struct family {
    const char *name;
    void (*fill)(column *c);
    bool whole_range;
} FAMILIES[] = {{"random", uniform, false},
                {"positive", positive, false},
                {"same-sign", same_sign, false},
                {"m-matrix", m_matrix, false},
                {"rows", scaled_rows, false},
                {"rows-wide", scaled_rows, true},
                {"columns", scaled_columns, false},
                {"columns-wide", scaled_columns, true},
                {"entries", scaled_entries, false},
                {"entries-wide", scaled_entries, true},
                {"single-layer", single_layer, false},
                {"second-kind", second_kind, false},
                {"laplacian", laplacian, false},
                {0}};

const char *family_name(int family) { return FAMILIES[family].name; }

static int by_rank(const void *a, const void *b)
{
    const int64_t p = ((const point *)a)->rank, q = ((const point *)b)->rank;
    return (p > q) - (p < q);
}

/* A Fibonacci lattice in Morton order, so that points near in the list are near in space. */
static point *points_on_sphere(int64_t n)
{
    point *points = zeros(n, sizeof *points);
    for (int64_t i = 0; i < n; i++) {
        const double z = (double)(2 * i + 1) / (double)n - 1, radius = sqrt(1 - z * z);
        const double angle = (double)i * PI * (3 - sqrt(5));
        point p = {{radius * cos(angle), radius * sin(angle), z}, 0};
        for (int bit = 0; bit < MORTON_BITS; bit++)
            for (int axis = 0; axis < 3; axis++) p.rank = 2 * p.rank + (int)ldexp(1 + p.at[axis], bit) % 2;
        p.rank = p.rank * n + i; /* no ties for qsort to settle */
        points[i] = p;
    }
    qsort(points, (size_t)n, sizeof *points, by_rank);
    return points;
}

/* The generator is linear, so columns with evenly spaced seeds would be related. */
static uint64_t seed_of(int64_t j)
{
    const uint64_t x = (uint64_t)(j + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (x ^ x >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
}

typedef struct order {
    struct family family;
    matrix A;
    const point *points;
} order;

static void fill_columns(const void *job, int64_t share)
{
    const order o = *(const order *)job;
    const int wide_bits = (is_single(o.A.type) ? FLT_MAX_EXP : DBL_MAX_EXP) - HEADROOM_BITS;
    column c = {zeros(o.A.rows, sizeof *c.entries), o.A.rows, .is_complex = is_complex(o.A.type),
                .scale_bits = o.family.whole_range ? wide_bits : MODERATE_BITS, .points = o.points};
    for (c.j = share; c.j < c.n; c.j += SHARES) {
        c.state = seed_of(c.j);
        o.family.fill(&c);
        for (int64_t i = 0; i < c.n; i++) store(o.A, i, c.j, c.entries[i]);
    }
    free(c.entries);
}

void generate(int family, matrix A)
{
    point *points = points_on_sphere(A.rows);
    in_parallel(fill_columns, &(order){FAMILIES[family], A, points});
    free(points);
}
