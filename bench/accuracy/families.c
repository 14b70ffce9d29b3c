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
    uint64_t seed, state; /* of the matrix, and of this column's generator */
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
    uint64_t same_in_every_column = c->seed;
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

/* The single layer in a medium that absorbs a factor of e in each third of a wavelength. */
static void lossy(column *c)
{
    const double absorption = 3 / (POINTS_PER_WAVELENGTH * sqrt(4 * PI / (double)c->n));
    single_layer(c);
    for (int64_t i = 0; i < c->n; i++)
        c->entries[i] *= exp(-absorption * distance(&c->points[i], &c->points[c->j]));
}

/* Interpolation by inverse quadratics, three spacings wide, with a little smoothing. */
static void radial_basis(column *c)
{
    const double width = 3 * sqrt(4 * PI / (double)c->n);
    for (int64_t i = 0; i < c->n; i++) {
        const double r = distance(&c->points[i], &c->points[c->j]) / width;
        c->entries[i] = phase(c) / (1 + r * r);
    }
    c->entries[c->j] += phase(c) / 100;
}

/* Three components at each site of a cubic lattice, coupled by the field of a dipole, which is static in the
 * real types. */
static void dipoles(column *c)
{
    const int64_t side = (int64_t)ceil(cbrt((double)ceil_div(c->n, 3))), source = c->j / 3;
    const double k = c->is_complex ? 2 * PI / POINTS_PER_WAVELENGTH : 0;
    for (int64_t i = 0; i < c->n; i++) {
        const int64_t site = i / 3,
                      d[3] = {site % side - source % side, site / side % side - source / side % side,
                              site / side / side - source / side / side};
        const double squared = (double)(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]), r = sqrt(squared);
        const double along = (double)(d[i % 3] * d[c->j % 3]) / squared, same = i % 3 == c->j % 3;
        const double complex field = k * k * squared * (same - along) + (1 - I * k * r) * (3 * along - same);
        c->entries[i] =
            site == source ? same * (10 - I * k) : -(cos(k * r) + I * sin(k * r)) * field / (r * squared);
    }
}

/* These three give the weights of a Markov chain's transitions. */
static void even_weights(column *c)
{
    for (int64_t i = 0; i < c->n; i++) c->entries[i] = (1 + next_uniform(&c->state)) / 2;
}

static void peaked_weights(column *c)
{
    even_weights(c);
    for (int64_t i = 0; i < c->n; i++) {
        double weight = creal(c->entries[i]);
        for (int power = 1; power < 16; power *= 2) weight *= weight;
        c->entries[i] = weight < 0x1p-64 ? 0 : weight;
    }
}

/* Between random points of a square. */
static void kernel_weights(column *c)
{
    uint64_t same_in_every_column = c->seed;
    for (int64_t i = 0; i < c->n; i++) {
        const double x = next_uniform(&same_in_every_column) / 2;
        c->entries[i] = x + I * next_uniform(&same_in_every_column) / 2;
    }
    const double complex own = c->entries[c->j];
    for (int64_t i = 0; i < c->n; i++) {
        const double complex d = c->entries[i] - own;
        c->entries[i] = exp(-8 * sqrt(creal(d) * creal(d) + cimag(d) * cimag(d)));
    }
}

static const struct family {
    const char *name;
    void (*fill)(column *c);
    enum { PLAIN, WHOLE_RANGE, MARKOV } kind;
} FAMILIES[] = {{"random", uniform, PLAIN},
                {"positive", positive, PLAIN},
                {"same-sign", same_sign, PLAIN},
                {"m-matrix", m_matrix, PLAIN},
                {"markov", even_weights, MARKOV},
                {"markov-peaked", peaked_weights, MARKOV},
                {"markov-kernel", kernel_weights, MARKOV},
                {"rows", scaled_rows, PLAIN},
                {"rows-wide", scaled_rows, WHOLE_RANGE},
                {"columns", scaled_columns, PLAIN},
                {"columns-wide", scaled_columns, WHOLE_RANGE},
                {"entries", scaled_entries, PLAIN},
                {"entries-wide", scaled_entries, WHOLE_RANGE},
                {"single-layer", single_layer, PLAIN},
                {"second-kind", second_kind, PLAIN},
                {"lossy", lossy, PLAIN},
                {"rbf", radial_basis, PLAIN},
                {"dipoles", dipoles, PLAIN},
                {"laplacian", laplacian, PLAIN},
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
    int64_t seed;
    double factor;
} order;

static void fill_columns(const void *job, int64_t share)
{
    const order o = *(const order *)job;
    const int wide_bits = (is_single(o.A.type) ? FLT_MAX_EXP : DBL_MAX_EXP) - HEADROOM_BITS;
    column c = {zeros(o.A.rows, sizeof *c.entries),
                o.A.rows,
                .seed = seed_of(-2 - o.seed),
                .is_complex = is_complex(o.A.type),
                .scale_bits = o.family.kind == WHOLE_RANGE ? wide_bits : MODERATE_BITS,
                .points = o.points};
    for (c.j = share; c.j < c.n; c.j += SHARES) {
        c.state = seed_of(o.seed * c.n + c.j);
        o.family.fill(&c);
        for (int64_t i = 0; i < c.n; i++) store(o.A, i, c.j, o.factor * c.entries[i]);
    }
    free(c.entries);
}

/* Weights become I - 0.999 P, where P's rows sum to 1. */
static void make_markov_rows(const void *job, int64_t share)
{
    const order o = *(const order *)job;
    const int64_t first = o.A.rows * share / SHARES;
    const matrix A = block(o.A, first, 0, o.A.rows * (share + 1) / SHARES - first, o.A.cols);
    const double complex factor = o.factor * phase(&(column){.is_complex = is_complex(A.type)});
    double *sums = zeros(A.rows + 1, sizeof *sums);
    for (int64_t j = 0; j < A.cols; j++)
        for (int64_t i = 0; i < A.rows; i++) sums[i] += creal(load(A, i, j));
    for (int64_t j = 0; j < A.cols; j++)
        for (int64_t i = 0; i < A.rows; i++)
            store(A, i, j, factor * ((first + i == j) - 0.999 * creal(load(A, i, j)) / sums[i]));
    free(sums);
}

double factor_of_seed(int64_t seed) { return 1 + fmod((double)seed * (sqrt(5) - 1) / 2, 1); }

void generate(int family, int64_t seed, matrix A)
{
    point *points = points_on_sphere(A.rows);
    const order o = {FAMILIES[family], A, points, seed, factor_of_seed(seed)};
    in_parallel(fill_columns, &o);
    if (o.family.kind == MARKOV) in_parallel(make_markov_rows, &o);
    free(points);
}
