#include "cpu_passes.h"

#include "careful_tuning.h"
#include "numbers.h"

#include <string.h>

#define INLINED static inline __attribute__((always_inline)) /* so that the type is a constant */

typedef cpu_number number;

enum { TILE = 64, EXPONENT_BIAS = 1023, EXPONENT_AT = 52 };

INLINED double size_of(number x) { return fabs(creal(x)) + fabs(cimag(x)); }
INLINED int shift_at(shifts s, int64_t i) { return s.by ? s.sign * s.by[i] : 0; }

INLINED number shifted(number x, int by)
{
    if (by <= -EXPONENT_BIAS || by > EXPONENT_BIAS)
        return __builtin_complex(ldexp(creal(x), by), ldexp(cimag(x), by));
    const uint64_t bits = (uint64_t)(by + EXPONENT_BIAS) << EXPONENT_AT;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return x * power;
}

INLINED number scaled_entry(scaled S, int64_t i, int64_t j)
{
    return shifted(get(S.A, i, j), shift_at(S.rows, i) + shift_at(S.cols, j));
}

/* Without the repairs of infinities that C's own product makes. */
INLINED number product(dlu_type type, number a, number b)
{
    if (!is_complex(type)) return creal(a) * creal(b);
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

/* A pass goes down S's columns by tiles, which stay in the cache whatever the layouts. */
typedef struct pass {
    enum { MEASURING, CONVERTING, SUBTRACTING } kind;
    scaled S;
    extent *columns;
    conversion how;
    matrix to, W, Y;
} pass;

INLINED double modulus(dlu_type type, number x)
{
    if (!is_complex(type)) return fabs(creal(x));
    const double size = size_of(x);
    if (size > 0x1p-500 && size < 0x1p500) return sqrt(creal(x) * creal(x) + cimag(x) * cimag(x));
    return size > 0 ? cabs(x) : size;
}

INLINED int exponent_of(double x)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    return x >= DBL_MIN ? (int)(bits >> EXPONENT_AT) - EXPONENT_BIAS : ilogb(x);
}

INLINED void measure_run(const pass *p, int64_t first, int64_t end, int64_t j)
{
    extent e = first == 0 ? (extent){0, NO_EXPONENT, -NO_EXPONENT} : p->columns[j];
    double sum = 0;
    for (int64_t i = first; i < end; i++) {
        const number x = get(p->S.A, i, j);
        if (x == 0) continue;
        const double re = fabs(creal(x)), im = fabs(cimag(x));
        const int shift = shift_at(p->S.rows, i) + shift_at(p->S.cols, j);
        const int exponent =
            re <= DBL_MAX && im <= DBL_MAX ? exponent_of(re > im ? re : im) + shift : NO_EXPONENT;
        sum += modulus(p->S.A.type, shifted(x, shift));
        e.lowest = exponent < e.lowest ? exponent : e.lowest;
        e.highest = exponent > e.highest ? exponent : e.highest;
    }
    e.sum += sum;
    p->columns[j] = e;
}

INLINED void convert_run(const pass *p, int64_t first, int64_t end, int64_t j)
{
    for (int64_t i = first; i < end; i++) {
        const number x = scaled_entry(p->S, i, j);
        if (p->how == ASSIGN)
            put(p->to, i, j, x);
        else if (p->how == ASSIGN_MINUS_SIZE)
            put(p->to, i, j, -size_of(x));
        else if (p->how != CLEAR_IF_SMALL)
            put(p->to, i, j, get(p->to, i, j) + (p->how == ADD ? x : -x));
        else if (size_of(x) < 1)
            put(p->to, i, j, 0);
    }
}

/* Here S is transposed. Summing each run apart keeps the rounding errors of a long row small. */
INLINED void subtract_run(const pass *p, int64_t first, int64_t end, int64_t j)
{
    const dlu_type type = widened(p->S.A.type);
    const matrix Y = {p->Y.data, p->Y.rows, p->Y.cols, p->Y.ld, type, DLU_COL_MAJOR, false};
    number a[TILE];
    for (int64_t i = first; i < end; i++) a[i - first] = scaled_entry(p->S, i, j);
    for (int64_t k = 0; k < Y.cols; k++) {
        number r = 0;
        double w = 0;
        for (int64_t i = first; i < end; i++) {
            r += product(type, a[i - first], get(Y, i, k));
            w += size_of(a[i - first]) * size_of(get(Y, i, k));
        }
        put(p->to, j, k, get(p->to, j, k) - r);
        put(p->W, j, k, get(p->W, j, k) - w);
    }
}

INLINED void run_columns(pass p, dlu_type type, int64_t from, int64_t to)
{
    p.S.A.type = type;
    const bool follows_runs =
        p.S.A.layout == DLU_COL_MAJOR && (p.kind != CONVERTING || p.to.layout == DLU_COL_MAJOR);
    const int64_t width = follows_runs ? 1 : TILE;
    for (int64_t start = from; start < to; start += width)
        for (int64_t first = 0; first < p.S.A.rows; first += TILE)
            for (int64_t j = start; j < least(start + width, to); j++) {
                const int64_t end = least(first + TILE, p.S.A.rows);
                switch (p.kind) {
                case MEASURING: measure_run(&p, first, end, j); break;
                case CONVERTING: convert_run(&p, first, end, j); break;
                case SUBTRACTING: subtract_run(&p, first, end, j); break;
                }
            }
}

static void run_share(const void *context, int member, int members)
{
    const pass *p = context;
    const int64_t from = p->S.A.cols * member / members, to = p->S.A.cols * (member + 1) / members;
    switch (p->S.A.type) {
    case DLU_F32: run_columns(*p, DLU_F32, from, to); break;
    case DLU_F64: run_columns(*p, DLU_F64, from, to); break;
    case DLU_COMPLEX_F32: run_columns(*p, DLU_COMPLEX_F32, from, to); break;
    case DLU_COMPLEX_F64: run_columns(*p, DLU_COMPLEX_F64, from, to); break;
    }
}

static void run(crew *c, pass p) { run_crew(c, (int)pass_threads(p.S.A, crew_size(c)), run_share, &p); }

void cpu_measure(crew *c, extent *columns, scaled S) { run(c, (pass){MEASURING, S, .columns = columns}); }

void cpu_convert(crew *c, matrix to, conversion how, scaled from)
{
    if (to.layout == DLU_ROW_MAJOR) to = transposed(to), from = flipped(from);
    run(c, (pass){CONVERTING, from, .how = how, .to = to});
}

void cpu_subtract_with_sizes(crew *c, matrix R, matrix W, scaled S, matrix Y)
{
    run(c, (pass){SUBTRACTING, flipped(S), .to = R, .W = W, .Y = Y});
}

void cpu_compare(double *worst, matrix R, matrix W, const double *floors)
{
    for (int64_t j = 0; j < R.cols; j++) {
        double largest = 0;
        for (int64_t i = 0; i < R.rows; i++) {
            const double r = size_of(get(R, i, j)), w = size_of(get(W, i, j));
            const double ratio = isfinite(r) && isfinite(w) ? r / (w + floors[j]) : INFINITY;
            largest = ratio > largest ? ratio : largest;
        }
        worst[j] = isfinite(largest) ? largest : NAN;
    }
}

void cpu_orthogonalize(matrix V, matrix Q, int64_t rows)
{
    for (int64_t j = 0; j < V.cols; j++) {
        number overlap = 0, square = 0;
        for (int64_t i = 0; i < rows; i++) {
            overlap += product(V.type, conj(get(Q, i, j)), get(V, i, j));
            square += product(V.type, conj(get(Q, i, j)), get(Q, i, j));
        }
        const number multiple = overlap / creal(square);
        for (int64_t i = 0; i < V.rows && isfinite(size_of(multiple)); i++)
            put(V, i, j, get(V, i, j) - product(V.type, multiple, get(Q, i, j)));
    }
}

void cpu_overwrite(matrix A, blank pattern)
{
    const matrix runs = as_stored(A);
    for (int64_t j = 0; j < runs.cols; j++)
        for (int64_t i = 0; i < runs.rows; i++) {
            const bool is_below = A.layout == DLU_COL_MAJOR ? i > j : j > i;
            if (pattern != (is_below ? ZERO_UPPER_PART : ZERO_BELOW_DIAGONAL))
                put(runs, i, j, pattern == IDENTITY && i == j);
        }
}

double largest_sum(const extent *columns, int64_t count)
{
    double largest = 0;
    for (int64_t j = 0; j < count; j++)
        if (columns[j].sum > largest || isnan(columns[j].sum)) largest = columns[j].sum;
    return largest;
}
