#include "cpu_passes.h"

#include "careful_tuning.h"
#include "cpu_tiles.h"

#include <string.h>

typedef cpu_number number;

enum { GROUP = 4 }; /* columns of Y that share a reading of S */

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
    /* The shift keeps the squares in range. */
    const int32_t shift = 600 * ((size_of(x) < 0x1p-500) - (size_of(x) > 0x1p500));
    x *= power_of_two(shift);
    return sqrt(creal(x) * creal(x) + cimag(x) * cimag(x)) * power_of_two(-shift);
}

/* Of the larger part, after the shift. As in an extent, it is -NO_EXPONENT for 0, and NO_EXPONENT for NaN and
 * Inf. */
INLINED int32_t exponent_of(dlu_type type, number x, int32_t shift)
{
    const int32_t lift = 64 * (size_of(x) < 1); /* makes subnormal numbers normal */
    const int32_t re = exponent_field(creal(x) * power_of_two(lift)),
                  im = is_complex(type) ? exponent_field(cimag(x) * power_of_two(lift)) : 0;
    const int32_t field = re > im ? re : im;
    return field == 0                  ? -NO_EXPONENT
           : field > 2 * EXPONENT_BIAS ? NO_EXPONENT
                                       : field - EXPONENT_BIAS - lift + shift;
}

/* An extent for each place in a run. */
typedef struct extents {
    _Alignas(64) double sum[RUN];
    int32_t lowest[RUN], highest[RUN];
} extents;

INLINED void clear_extents(extents *e)
{
    EACH (i, RUN) e->sum[i] = 0, e->lowest[i] = NO_EXPONENT, e->highest[i] = -NO_EXPONENT;
}

INLINED void gather_extents(extent *e, const extents *parts, int64_t first, int64_t end)
{
    double sum = 0;
    int32_t lowest = e->lowest, highest = e->highest;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = first; i < end; i++) sum += parts->sum[i];
    for (int64_t i = first; i < end; i++) {
        lowest = parts->lowest[i] < lowest ? parts->lowest[i] : lowest;
        highest = parts->highest[i] > highest ? parts->highest[i] : highest;
    }
    *e = (extent){e->sum + sum, lowest, highest};
}

INLINED void measure_tile(const pass *p, tile t)
{
    const int64_t length = t.runs.A.rows;
    extents e;
    clear_extents(&e);
    run x;
    for (int64_t j = 0; j < t.runs.A.cols; j++) {
        const int32_t shared = shift_at(t.runs.cols, j);
        fetch(t, j, &x);
        EACH (i, length) {
            const int32_t high = exponent_of(t.wide, entry(t.wide, &x, i), t.shifts[i] + shared);
            const int32_t low = high == -NO_EXPONENT ? NO_EXPONENT : high;
            e.lowest[i] = low < e.lowest[i] ? low : e.lowest[i];
            e.highest[i] = high > e.highest[i] ? high : e.highest[i];
        }
        apply_shifts(t, j, &x);
        EACH (i, length) e.sum[i] += modulus(t.wide, entry(t.wide, &x, i));
        if (t.across) continue;
        gather_extents(&p->columns[t.col + j], &e, 0, round_up(length, LANES));
        clear_extents(&e);
    }
    for (int64_t i = 0; t.across && i < length; i++) gather_extents(&p->columns[t.col + i], &e, i, i + 1);
}

INLINED number converted(conversion how, number old, number x)
{
    return how == ADD ? old + x : how == SUBTRACT ? old - x : size_of(x) < 1 ? 0 : old;
}

/* Here the runs are columns of S. */
INLINED void convert_tile(const pass *p, tile t)
{
    const int64_t length = t.runs.A.rows;
    run x, old;
    for (int64_t j = 0; j < t.runs.A.cols; j++) {
        const matrix to = block(p->to, t.row, t.col + j, length, 1);
        fetch(t, j, &x);
        apply_shifts(t, j, &x);
        if (p->how == ASSIGN_MINUS_SIZE) {
            EACH (i, length) x.re[i] = -size_of(entry(t.wide, &x, i));
            move_run(DLU_F64, &x, to, false);
            continue;
        }
        if (p->how != ASSIGN) {
            move_run(t.wide, &old, to, true);
            EACH (i, length)
                set_entry(t.wide, &x, i, converted(p->how, entry(t.wide, &old, i), entry(t.wide, &x, i)));
        }
        move_run(t.wide, &x, to, false);
    }
}

/* Of the products with a column of Y, for each place in a run. */
typedef struct sums {
    run rounded, lost;
    double sizes[RUN];
} sums;

/* Knuth's two-sum. Rounding errors along a row would otherwise cost refinement steps. */
INLINED void add_product(dlu_type wide, sums *s, int64_t i, number a, number y)
{
    const number before = entry(wide, &s->rounded, i), term = product(wide, a, y);
    const number after = before + term, added = after - before;
    set_entry(wide, &s->rounded, i, after);
    set_entry(wide, &s->lost, i, entry(wide, &s->lost, i) + ((before - (after - added)) + (term - added)));
    s->sizes[i] += size_of(a) * size_of(y);
}

INLINED void clear_sums(dlu_type wide, sums *s, int64_t length)
{
    EACH (i, length) set_entry(wide, &s->rounded, i, 0), set_entry(wide, &s->lost, i, 0), s->sizes[i] = 0;
}

INLINED void subtract_sums(const pass *p, tile t, int64_t row, int64_t k, const sums *s, int64_t first,
                           int64_t end)
{
    double re = 0, im = 0, sizes = 0;
#pragma omp simd reduction(+ : re, im, sizes)
    for (int64_t i = first; i < end; i++) {
        const number sum = entry(t.wide, &s->rounded, i) + entry(t.wide, &s->lost, i);
        re += creal(sum), im += cimag(sum), sizes += s->sizes[i];
    }
    put(p->to, row, k, get(p->to, row, k) - __builtin_complex(re, im));
    put(p->W, row, k, get(p->W, row, k) - sizes);
}

/* Here S is transposed. */
INLINED void subtract_tile(const pass *p, tile t, int64_t first)
{
    const int64_t length = t.runs.A.rows, cols = least(GROUP, p->Y.cols - first);
    const matrix Y = {element(p->Y, t.row, first), RUN, cols, p->Y.ld, t.wide, DLU_COL_MAJOR, false};
    sums all[GROUP];
    run x, ys[GROUP];
    for (int64_t k = 0; k < cols; k++)
        move_run(t.wide, &ys[k], block(Y, 0, k, t.across ? t.runs.A.cols : length, 1), true);
    for (int64_t j = 0; j < t.runs.A.cols; j++) {
        fetch(t, j, &x);
        apply_shifts(t, j, &x);
        for (int64_t k = 0; k < cols; k++) {
            sums *s = &all[k];
            if (j == 0 || !t.across) clear_sums(t.wide, s, length);
            EACH (i, length)
                add_product(t.wide, s, i, entry(t.wide, &x, i), entry(t.wide, &ys[k], t.across ? j : i));
            if (!t.across) subtract_sums(p, t, t.col + j, first + k, s, 0, round_up(length, LANES));
        }
    }
    for (int64_t k = 0; t.across && k < cols; k++)
        for (int64_t i = 0; i < length; i++) subtract_sums(p, t, t.col + i, first + k, &all[k], i, i + 1);
}

INLINED void run_columns(const pass *p, dlu_type wide, bool across, int64_t from, int64_t to)
{
    for (int64_t j = from; p->kind == MEASURING && j < to; j++)
        p->columns[j] = (extent){0, NO_EXPONENT, -NO_EXPONENT};
    for (int64_t col = from; col < to; col += RUN)
        for (int64_t row = 0; row < p->S.A.rows; row += RUN) {
            const scaled S =
                scaled_block(p->S, row, col, least(RUN, p->S.A.rows - row), least(RUN, to - col));
            _Alignas(64) int32_t along[RUN] = {0};
            tile t = {across ? flipped(S) : S, row, col, across, wide, along, 0};
            t.reach = spell_out(along, t.runs.rows, t.runs.A.rows);
            if (p->kind == MEASURING) measure_tile(p, t);
            if (p->kind == CONVERTING && !across) convert_tile(p, t);
            for (int64_t k = 0; p->kind == SUBTRACTING && k < p->Y.cols; k += GROUP) subtract_tile(p, t, k);
        }
}

FOR_EACH_VECTOR_WIDTH static void run_share(const void *context, int member, int members)
{
    const pass *p = context;
    const int64_t from = p->S.A.cols * member / members, to = p->S.A.cols * (member + 1) / members;
    if (p->S.A.layout == DLU_ROW_MAJOR)
        is_complex(p->S.A.type) ? run_columns(p, DLU_COMPLEX_F64, true, from, to)
                                : run_columns(p, DLU_F64, true, from, to);
    else
        is_complex(p->S.A.type) ? run_columns(p, DLU_COMPLEX_F64, false, from, to)
                                : run_columns(p, DLU_F64, false, from, to);
}

static void share_out(crew *c, pass p) { run_crew(c, (int)pass_threads(p.S.A, crew_size(c)), run_share, &p); }

void cpu_measure(crew *c, extent *columns, scaled S)
{
    share_out(c, (pass){MEASURING, S, .columns = columns});
}

void cpu_convert(crew *c, matrix to, conversion how, scaled from)
{
    if (from.A.layout == DLU_ROW_MAJOR) to = transposed(to), from = flipped(from);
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
