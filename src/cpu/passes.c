#include "passes.h"

#include "tiles.h"
#include "tuning/careful.h"

#include <string.h>

typedef cpu_number number;

enum { GROUP = 4 }; /* columns of Y that share a reading of S */

typedef struct pass {
    enum { MEASURING, CONVERTING, SUBTRACTING } kind;
    scaled S;
    extent *columns;
    conversion how;
    matrix to, W, Y;
    double offsets[GROUP];
} pass;

INLINED double modulus(dlu_type type, number x)
{
    if (!is_complex(type)) return fabs(creal(x));
    /* The shift keeps the squares in range. */
    const int32_t shift = 600 * ((size_of(x) < 0x1p-500) - (size_of(x) > 0x1p500));
    x *= power_of_two(shift);
    return sqrt(creal(x) * creal(x) + cimag(x) * cimag(x)) * power_of_two(-shift);
}

/* After the shift. As in an extent, it is -NO_EXPONENT for 0, and NO_EXPONENT for NaN and Inf. */
INLINED int32_t exponent_of(double x, int32_t shift)
{
    const int32_t lift = 64 * (fabs(x) < 1); /* makes subnormal numbers normal */
    const int32_t field = exponent_field(x * power_of_two(lift));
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

INLINED void widen_extent(extents *e, int64_t i, int32_t high)
{
    const int32_t low = high == -NO_EXPONENT ? NO_EXPONENT : high;
    e->lowest[i] = low < e->lowest[i] ? low : e->lowest[i];
    e->highest[i] = high > e->highest[i] ? high : e->highest[i];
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
            widen_extent(&e, i, exponent_of(x.re[i], t.shifts[i] + shared));
            if (is_complex(t.wide)) widen_extent(&e, i, exponent_of(x.im[i], t.shifts[i] + shared));
        }
        apply_shifts(t, j, &x);
        EACH (i, length) e.sum[i] += modulus(t.wide, entry(t.wide, &x, i));
        if (t.across) continue;
        gather_extents(&p->columns[t.col + j], &e, 0, round_up(length, LANES));
        clear_extents(&e);
    }
    for (int64_t i = 0; t.across && i < length; i++) gather_extents(&p->columns[t.col + i], &e, i, i + 1);
}

INLINED number sizes_of_parts(number x) { return __builtin_complex(fabs(creal(x)), fabs(cimag(x))); }

INLINED number converted(conversion how, number old, number x)
{
    return how == ADD ? old + x : how == SUBTRACT ? old - x : -sizes_of_parts(x);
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

/* Of the products with a column of Y, for each place in a run. `rounded` starts from an offset that is larger
 * than any sum. So it takes from each term a whole number of its last place, exactly and in any order, and
 * the rest of the term goes to `lost`. */
typedef struct sums {
    run rounded, lost, sizes;
} sums;

static double offset_for(matrix y)
{
    double sum = 0;
    for (int64_t i = 0; i < y.rows; i++) sum += size_of(get(y, i, 0));
    return isnormal(sum) ? ldexp(48, ilogb(sum)) : 0;
}

INLINED void add_term(double *rounded, double *lost, double *sizes, double a, double y)
{
    const double after = fma(a, y, *rounded);
    *lost += fma(a, y, *rounded - after);
    *rounded = after;
    *sizes += fabs(a) * fabs(y);
}

INLINED void add_product(dlu_type wide, sums *s, int64_t i, number a, number y)
{
    add_term(&s->rounded.re[i], &s->lost.re[i], &s->sizes.re[i], creal(a), creal(y));
    if (!is_complex(wide)) return;
    add_term(&s->rounded.re[i], &s->lost.re[i], &s->sizes.re[i], -cimag(a), cimag(y));
    add_term(&s->rounded.im[i], &s->lost.im[i], &s->sizes.im[i], creal(a), cimag(y));
    add_term(&s->rounded.im[i], &s->lost.im[i], &s->sizes.im[i], cimag(a), creal(y));
}

INLINED void clear_sums(dlu_type wide, sums *s, double offset, int64_t length)
{
    EACH (i, length) {
        set_entry(wide, &s->rounded, i, __builtin_complex(offset, offset));
        set_entry(wide, &s->lost, i, 0), set_entry(wide, &s->sizes, i, 0);
    }
}

INLINED void gather_run(dlu_type wide, run *total, int64_t place, const run *x, double offset, int64_t length)
{
    double re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
    for (int64_t i = 0; i < round_up(length, LANES); i++)
        re += x->re[i] - offset, im += is_complex(wide) ? x->im[i] - offset : 0;
    set_entry(wide, total, place, entry(wide, total, place) + __builtin_complex(re, im));
}

/* Here S is transposed. The totals are those of its columns, one for each column of Y. */
INLINED void multiply_tile(tile t, matrix Y, const double *offsets, sums *totals)
{
    const int64_t length = t.runs.A.rows;
    run x, ys[GROUP];
    for (int64_t k = 0; k < Y.cols; k++)
        move_run(t.wide, &ys[k], block(Y, t.row, k, t.across ? t.runs.A.cols : length, 1), true);
    for (int64_t j = 0; j < t.runs.A.cols; j++) {
        fetch(t, j, &x);
        apply_shifts(t, j, &x);
        for (int64_t k = 0; k < Y.cols; k++) {
            sums along, *s = t.across ? &totals[k] : &along;
            if (!t.across) clear_sums(t.wide, s, offsets[k], length);
            EACH (i, length)
                add_product(t.wide, s, i, entry(t.wide, &x, i), entry(t.wide, &ys[k], t.across ? j : i));
            if (t.across) continue;
            gather_run(t.wide, &totals[k].rounded, j, &s->rounded, offsets[k], length);
            gather_run(t.wide, &totals[k].lost, j, &s->lost, 0, length);
            gather_run(t.wide, &totals[k].sizes, j, &s->sizes, 0, length);
        }
    }
}

INLINED void subtract_totals(const pass *p, dlu_type wide, int64_t first, int64_t count, const sums *totals)
{
    for (int64_t k = 0; k < p->Y.cols; k++)
        for (int64_t i = 0; i < count; i++) {
            const sums *s = &totals[k];
            const number rounded =
                entry(wide, &s->rounded, i) - __builtin_complex(p->offsets[k], p->offsets[k]);
            const number sizes = entry(wide, &s->sizes, i);
            put(p->to, first + i, k, (get(p->to, first + i, k) - rounded) - entry(wide, &s->lost, i));
            put(p->W, first + i, k,
                get(p->W, first + i, k) - (is_complex(p->W.type) ? sizes : size_of(sizes)));
        }
}

INLINED void run_columns(const pass *p, dlu_type wide, bool across, int64_t from, int64_t to)
{
    for (int64_t j = from; p->kind == MEASURING && j < to; j++)
        p->columns[j] = (extent){0, NO_EXPONENT, -NO_EXPONENT};
    for (int64_t col = from; col < to; col += RUN) {
        const int64_t cols = imin(RUN, to - col);
        sums totals[GROUP];
        for (int64_t k = 0; k < p->Y.cols; k++) clear_sums(wide, &totals[k], p->offsets[k], cols);
        for (int64_t row = 0; row < p->S.A.rows; row += RUN) {
            const scaled S = scaled_block(p->S, row, col, imin(RUN, p->S.A.rows - row), cols);
            _Alignas(64) int32_t along[RUN] = {0};
            tile t = {across ? flipped(S) : S, row, col, across, wide, along, 0};
            t.reach = spell_out(along, t.runs.rows, t.runs.A.rows);
            if (p->kind == MEASURING) measure_tile(p, t);
            if (p->kind == CONVERTING && !across) convert_tile(p, t);
            if (p->kind == SUBTRACTING) multiply_tile(t, p->Y, p->offsets, totals);
        }
        subtract_totals(p, wide, col, cols, totals);
    }
}

FOR_EACH_VECTOR_WIDTH static void run_share(const void *argument, int thread, int threads)
{
    const pass *p = argument;
    const int64_t from = p->S.A.cols * thread / threads, to = p->S.A.cols * (thread + 1) / threads;
    if (p->S.A.layout == DLU_ROW_MAJOR)
        is_complex(p->S.A.type) ? run_columns(p, DLU_COMPLEX_F64, true, from, to)
                                : run_columns(p, DLU_F64, true, from, to);
    else
        is_complex(p->S.A.type) ? run_columns(p, DLU_COMPLEX_F64, false, from, to)
                                : run_columns(p, DLU_F64, false, from, to);
}

static void share_out(thread_pool *pool, pass p)
{
    run_on_threads(pool, (int)pass_threads(p.S.A, pool_size(pool)), run_share, &p);
}

void cpu_measure(thread_pool *pool, extent *columns, scaled S)
{
    share_out(pool, (pass){MEASURING, S, .columns = columns});
}

void cpu_convert(thread_pool *pool, matrix to, conversion how, scaled from)
{
    if (from.A.layout == DLU_ROW_MAJOR) to = transposed(to), from = flipped(from);
    share_out(pool, (pass){CONVERTING, from, .how = how, .to = to});
}

void cpu_convert_each(thread_pool *pool, const assignment *list, int count)
{
    for (int k = 0; k < count; k++) cpu_convert(pool, list[k].to, list[k].how, list[k].from);
}

void cpu_subtract_with_sizes(thread_pool *pool, matrix R, matrix W, scaled S, matrix Y)
{
    for (int64_t j = 0; j < Y.cols; j += GROUP) {
        pass p = {SUBTRACTING, flipped(S), .to = beyond(R, j), .W = beyond(W, j),
                  .Y = left(beyond(Y, j), imin(GROUP, Y.cols - j))};
        for (int64_t k = 0; k < p.Y.cols; k++) p.offsets[k] = offset_for(beyond(p.Y, k));
        share_out(pool, p);
    }
}

static double larger(double x, double y) { return y > x ? y : x; } /* fmax would be a call */

static void compare(backward_error *errors, matrix R, matrix W, const margin *margins)
{
    for (int64_t j = 0; j < R.cols; j++) {
        const margin m = margins[j];
        double ratio = 0, largest_r = 0, largest_w = 0, min_w = INFINITY;
        const double *residuals = (const double *)element(R, 0, j),
                     *scales = (const double *)element(W, 0, j);
        const bool adds_parts = R.type != W.type;
        for (int64_t i = 0; i < R.rows * (is_complex(W.type) ? 2 : 1); i++) {
            const double r = adds_parts ? fabs(residuals[2 * i]) + fabs(residuals[2 * i + 1])
                                        : fabs(residuals[i]),
                         w = fabs(scales[i]) + m.floor;
            ratio = larger(ratio, isfinite(r) && isfinite(w) ? (r + m.doubt) / w : INFINITY);
            largest_r = larger(largest_r, r), largest_w = larger(largest_w, w);
            min_w = w < min_w ? w : min_w;
        }
        errors[j] = isfinite(ratio) ? (backward_error){ratio, larger(largest_r / largest_w, m.doubt / min_w)}
                                    : (backward_error){NAN, NAN};
    }
}

void cpu_assess(thread_pool *pool, assessment out, matrix R, matrix W, matrix Y, const margin *margins)
{
    cpu_measure(pool, out.residuals, unscaled(R));
    cpu_measure(pool, out.solutions, unscaled(Y));
    compare(out.errors, R, W, margins);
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
        const int64_t cut = imin(by_columns ? j + 1 : j, runs.rows);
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
