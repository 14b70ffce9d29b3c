#include "cpu_passes.h"

#include "careful_tuning.h"
#include "numbers.h"

#include <string.h>

typedef cpu_number number;

enum { RUN = 64, EXPONENT_BIAS = 1023, EXPONENT_AT = 52 };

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

/* A pass goes down S's columns, a run of at most RUN entries at a time. */
typedef struct pass {
    enum { MEASURING, CONVERTING, SUBTRACTING } kind;
    scaled S;
    extent *columns;
    conversion how;
    matrix to, W, Y;
} pass;

typedef struct run {
    matrix entries; /* before their scaling */
    int64_t row, col;
    shifts rows;
    int col_shift;
} run;

INLINED int shift_in(run r, int64_t i) { return shift_at(r.rows, r.row + i) + r.col_shift; }
INLINED number value_in(run r, int64_t i) { return shifted(get(r.entries, i, 0), shift_in(r, i)); }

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

INLINED void measure_run(const pass *p, run r)
{
    extent e = r.row == 0 ? (extent){0, NO_EXPONENT, -NO_EXPONENT} : p->columns[r.col];
    double sum = 0;
    for (int64_t i = 0; i < r.entries.rows; i++) {
        const number x = get(r.entries, i, 0);
        const double re = fabs(creal(x)), im = fabs(cimag(x));
        if (x == 0) continue;
        const int exponent =
            re <= DBL_MAX && im <= DBL_MAX ? exponent_of(re > im ? re : im) + shift_in(r, i) : NO_EXPONENT;
        sum += modulus(r.entries.type, value_in(r, i));
        e.lowest = exponent < e.lowest ? exponent : e.lowest;
        e.highest = exponent > e.highest ? exponent : e.highest;
    }
    e.sum += sum;
    p->columns[r.col] = e;
}

INLINED void convert_run(const pass *p, run r)
{
    const matrix to = block(p->to, r.row, r.col, r.entries.rows, 1);
    for (int64_t i = 0; i < to.rows; i++) {
        const number x = value_in(r, i);
        if (p->how == ASSIGN)
            put(to, i, 0, x);
        else if (p->how == ASSIGN_MINUS_SIZE)
            put(to, i, 0, -size_of(x));
        else if (p->how != CLEAR_IF_SMALL)
            put(to, i, 0, get(to, i, 0) + (p->how == ADD ? x : -x));
        else if (size_of(x) < 1)
            put(to, i, 0, 0);
    }
}

/* Here S is transposed. Summing each run apart keeps the rounding errors of a long row small. */
INLINED void subtract_run(const pass *p, run r)
{
    const dlu_type type = widened(r.entries.type);
    const matrix Y = {element(p->Y, r.row, 0), r.entries.rows, p->Y.cols, p->Y.ld, type,
                      DLU_COL_MAJOR,           false};
    number a[RUN];
    for (int64_t i = 0; i < Y.rows; i++) a[i] = value_in(r, i);
    for (int64_t k = 0; k < Y.cols; k++) {
        number sum = 0;
        double sizes = 0;
        for (int64_t i = 0; i < Y.rows; i++) {
            sum += product(type, a[i], get(Y, i, k));
            sizes += (is_complex(type) ? size_of(a[i]) : fabs(creal(a[i]))) * size_of(get(Y, i, k));
        }
        put(p->to, r.col, k, get(p->to, r.col, k) - sum);
        put(p->W, r.col, k, get(p->W, r.col, k) - sizes);
    }
}

/* Strided columns are read from a copy of a tile, since their entries can all fall into one set of the cache.
 */
INLINED void run_columns(pass p, dlu_type type, int64_t from, int64_t to)
{
    enum { PITCH = 33 * sizeof(number) }; /* of the copy's rows */
    number room[RUN * PITCH / sizeof(number)];
    p.S.A.type = type;
    const bool is_strided = p.S.A.layout == DLU_ROW_MAJOR;
    const int64_t width = is_strided ? PITCH / element_bytes(type) : 1;

    for (int64_t left_col = from; left_col < to; left_col += width)
        for (int64_t row = 0; row < p.S.A.rows; row += RUN) {
            const matrix part =
                block(p.S.A, row, left_col, least(RUN, p.S.A.rows - row), least(width, to - left_col));
            const matrix tile = is_strided ? packed_like(part, room, width) : part;
            if (is_strided) cpu_copy(tile, part);
            for (int64_t j = 0; j < tile.cols; j++) {
                const run r = {left(beyond(tile, j), 1), row, left_col + j, p.S.rows,
                               shift_at(p.S.cols, left_col + j)};
                switch (p.kind) {
                case MEASURING: measure_run(&p, r); break;
                case CONVERTING: convert_run(&p, r); break;
                case SUBTRACTING: subtract_run(&p, r); break;
                }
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

static void share_out(crew *c, pass p) { run_crew(c, (int)pass_threads(p.S.A, crew_size(c)), run_share, &p); }

void cpu_measure(crew *c, extent *columns, scaled S)
{
    share_out(c, (pass){MEASURING, S, .columns = columns});
}

void cpu_convert(crew *c, matrix to, conversion how, scaled from)
{
    if (to.layout == DLU_ROW_MAJOR) to = transposed(to), from = flipped(from);
    share_out(c, (pass){CONVERTING, from, .how = how, .to = to});
}

void cpu_subtract_with_sizes(crew *c, matrix R, matrix W, scaled S, matrix Y)
{
    share_out(c, (pass){SUBTRACTING, flipped(S), .to = R, .W = W, .Y = Y});
}

void cpu_compare(double *worst, matrix R, matrix W, const margin *margins)
{
    for (int64_t j = 0; j < R.cols; j++) {
        double largest = 0;
        for (int64_t i = 0; i < R.rows; i++) {
            const double r = size_of(get(R, i, j)), w = size_of(get(W, i, j));
            const double ratio =
                isfinite(r) && isfinite(w) ? (r + margins[j].doubt) / (w + margins[j].floor) : INFINITY;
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
    const bool by_columns = A.layout == DLU_COL_MAJOR;
    for (int64_t j = 0; j < runs.cols; j++) {
        /* The upper part comes first in a column, and last in a row. */
        const int64_t cut = least(by_columns ? j + 1 : j, runs.rows);
        const int64_t first = pattern == (by_columns ? ZERO_BELOW_DIAGONAL : ZERO_UPPER_PART) ? cut : 0;
        const int64_t end = pattern == (by_columns ? ZERO_UPPER_PART : ZERO_BELOW_DIAGONAL) ? cut : runs.rows;
        memset(element(runs, first, j), 0, (size_t)((end - first) * element_bytes(A.type)));
        if (pattern == IDENTITY && j < runs.rows) put(runs, j, j, 1);
    }
}

double largest_sum(const extent *columns, int64_t count)
{
    double largest = 0;
    for (int64_t j = 0; j < count; j++)
        if (columns[j].sum > largest || isnan(columns[j].sum)) largest = columns[j].sum;
    return largest;
}
