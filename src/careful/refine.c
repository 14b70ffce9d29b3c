#include "refine.h"

#include "careful_tuning.h"
#include "numbers.h"

enum { MOST_STEPS = 20, VANISHING = -8192 /* a shift that makes any number zero */ };

/* The most by which refinement may change the size of the probe's solution. */
static const double PROBE_GROWTH = 16;

/* How a column has fared. */
typedef struct course {
    double first_error, mark; /* the mark moves whenever the error is down to half of it */
    int idle_steps;           /* since it last moved */
    bool is_finite, is_in_range, is_active, is_noisy;
} course;

refiner take_refiner(room *r, matrix B, bool mixed, int64_t depth)
{
    const int64_t n = B.rows, cols = B.cols + 1;
    const dlu_type wide = widened(B.type);
    depth = least(least(depth, n), residual_depth(r->on_device, cols));

    refiner v = {.X = take_matrix(r, B.type, B.layout, n, B.cols)};
    v.B = take_matrix(r, wide, DLU_COL_MAJOR, n, cols);
    v.state = take_matrix(r, wide, DLU_COL_MAJOR, 2 * n, cols);
    v.bound = take_matrix(r, DLU_F64, DLU_COL_MAJOR, n, cols);
    v.history = take_matrix(r, wide, DLU_COL_MAJOR, 2 * n, mixed ? MOST_STEPS * cols : 0);
    v.tile = take_matrix(r, wide, DLU_COL_MAJOR, n, depth);
    v.tile_sizes = take_matrix(r, DLU_F64, DLU_COL_MAJOR, n, depth);
    v.sizes = take_matrix(r, DLU_F64, DLU_COL_MAJOR, depth, cols);
    v.correction = take_at_home(r, n * cols * element_bytes(B.type));
    v.probe = take_near(r, n * element_bytes(wide));
    v.b_shifts = take_shifts(r, r, cols);
    v.step_shifts = take_shifts(r, r, cols);
    v.residuals = take_near(r, cols * (int64_t)sizeof(extent));
    v.solutions = take_near(r, cols * (int64_t)sizeof(extent));
    v.margins = take_near(r, cols * (int64_t)sizeof(margin));
    v.errors = take_near(r, cols * (int64_t)sizeof(double));
    v.courses = take_near(r, cols * (int64_t)sizeof(course));
    return v;
}

/* A few roundings of X, and those of the residual's own sums. */
double tolerance(matrix A)
{
    return 8 * unit_roundoff(A.type) + 2 * sqrt((double)A.rows) * unit_roundoff(DLU_F64);
}

/* A refinement under way, with the views cut to its columns. It solves S Y = B, where S is op(A) scaled,
 * B is the caller's with S's row shifts and with b_shifts on its columns, and X = C Y with those undone. */
typedef struct refinement {
    session *s;
    const refiner *v;
    const linear_system *system;
    dlu_trans trans;
    bool is_mixed;
    scaled S;
    matrix X, B, state, R, Y, bound;
} refinement;

static shifts undone(shifts s) { return (shifts){s.by, -s.sign}; }

/* The shift that centres a column's exponents in the type's range, leaving room above for a solve's growth.
 */
static int32_t centring_shift(extent e, dlu_type type)
{
    const int ceiling = (is_single(type) ? FLT_MAX_EXP : DBL_MAX_EXP) - 64;
    return has_exponents(e) ? (int32_t)least(-(e.lowest + e.highest) / 2, ceiling - e.highest) : 0;
}

/* Rows of |S| |Y| + |B| are judged as if they were at least this: what they would get from entries of X at
 * the threshold of underflow. It stays far below B, so an X that underflows as a whole does not pass. */
static double floor_for(const refinement *r, extent b, int32_t shift)
{
    const linear_system *system = r->system;
    const dlu_type type = r->X.type;
    const int32_t least_shift = r->trans == DLU_NO_TRANS ? system->least_col_shift : system->least_row_shift;
    const double underflow = ldexp(is_single(type) ? (double)FLT_MIN : DBL_MIN, shift - least_shift);
    const double norm = fmax(system->norm, 1);
    return fmax(fmin(norm * underflow, ldexp(unit_roundoff(type), b.highest)), norm * DBL_MIN);
}

/* Parts of size 1/2 to 1. A fixed probe would lie in the range of some singular matrices. */
static void make_probe(matrix b, uint64_t seed)
{
    uint64_t state = seed;
    for (int64_t i = 0; i < b.rows; i++) {
        double parts[2];
        for (int k = 0; k < 2; k++) {
            state = next_random(state);
            const double x = (double)(int32_t)(state >> 32U) * 0x1p-32;
            parts[k] = x + copysign(0.5, x);
        }
        put(b, i, 0, __builtin_complex(parts[0], parts[1]));
    }
}

static void scale_right_sides(const refinement *r, matrix B)
{
    const refiner *v = r->v;
    scaled given = {r->X, .rows = r->S.rows};
    transfer(r->s, r->X, B);
    measure(r->s, v->residuals, given);
    if (!catch_up(r->s)) return;
    if (r->B.cols > B.cols) {
        const matrix probe = packed_like(left(r->B, 1), v->probe, 1);
        make_probe(probe, r->system->seed);
        transfer(r->s, beyond(r->B, B.cols), probe);
        v->residuals[B.cols] = (extent){.lowest = -1, .highest = 0};
    }
    for (int64_t j = 0; j < r->B.cols; j++) {
        extent *b = &v->residuals[j];
        const int32_t shift = v->b_shifts.near[j] = centring_shift(*b, r->B.type);
        b->lowest += shift, b->highest += shift;
        v->margins[j] = (margin){.floor = j < B.cols ? floor_for(r, *b, shift) : 0};
        v->courses[j] = (course){.is_finite = b->highest != NO_EXPONENT,
                                 .is_in_range = b->lowest >= DBL_MIN_EXP - 1,
                                 .is_active = true};
    }
    given.cols = send_shifts(r->s, v->b_shifts, r->B.cols);
    convert(r->s, left(r->B, B.cols), ASSIGN, given);
}

/* Y = or += op(L U) \ R, in the factors' precision. In plain refinement, a finished column stays as it is. */
static void correct(const refinement *r, conversion how, matrix R)
{
    const refiner *v = r->v;
    const matrix LU = r->system->LU, D = packed_like(left(LU, R.cols), v->correction, 1);
    for (int64_t j = 0; j < R.cols; j++)
        v->step_shifts.near[j] =
            v->courses[j].is_active || r->is_mixed ? centring_shift(v->residuals[j], LU.type) : VANISHING;
    const shifts centred = send_shifts(r->s, v->step_shifts, R.cols);

    convert(r->s, D, ASSIGN, (scaled){R, .cols = centred});
    solve_at_home(r->s, r->trans, LU, r->system->ipiv, D);
    convert(r->s, r->Y, how, (scaled){D, .cols = undone(centred)});
}

static void subtract_by_products(const refinement *r)
{
    const refiner *v = r->v;
    const worker w = borrow_worker(r->s, solving_step(r->s, DLU_NO_TRANS, (matrix){.type = r->R.type},
                                                      (matrix){0}, (matrix){.type = r->R.type}));
    const int64_t n = r->R.rows;
    for (int64_t k = 0; k < n && is_sound(r->s); k += v->tile.cols) {
        const int64_t depth = least(v->tile.cols, n - k);
        const matrix tile = left(v->tile, depth), tile_sizes = left(v->tile_sizes, depth);
        const matrix Y = top(below(r->Y, k), depth), sizes = block(v->sizes, 0, 0, depth, Y.cols);

        convert(r->s, tile, ASSIGN, scaled_block(r->S, 0, k, n, depth));
        convert(r->s, tile_sizes, ASSIGN_MINUS_SIZE, unscaled(tile));
        convert(r->s, sizes, ASSIGN_MINUS_SIZE, unscaled(Y));
        subtract_product(w, r->R, tile, Y);
        subtract_product(w, r->bound, tile_sizes, sizes);
    }
}

static void set_solution(const refinement *r, matrix X)
{
    convert(r->s, left(r->Y, X.cols), ASSIGN, (scaled){X, undone(r->S.cols), {r->v->b_shifts.at_home, 1}});
}

/* Rounds Y to what X can hold, and finds the backward errors of that. */
static bool evaluate(const refinement *r)
{
    const session *s = r->s;
    const refiner *v = r->v;
    convert(s, r->X, ASSIGN, (scaled){left(r->Y, r->X.cols), r->S.cols, {v->b_shifts.at_home, -1}});
    set_solution(r, r->X);

    convert(s, r->R, ASSIGN, unscaled(r->B));
    convert(s, r->bound, ASSIGN_MINUS_SIZE, unscaled(r->B));
    if (residual_depth(s->on_device, r->R.cols) > 0)
        subtract_by_products(r);
    else
        subtract_with_sizes(s, r->R, r->bound, r->S, r->Y);

    measure(s, v->residuals, unscaled(r->R));
    measure(s, v->solutions, unscaled(r->Y));
    /* The residual misses what underflowed in S: at most the least subnormal number in each entry. */
    if (r->system->may_underflow && catch_up(s))
        for (int64_t j = 0; j < r->R.cols; j++) v->margins[j].doubt = DBL_TRUE_MIN * v->solutions[j].sum;
    compare(s, v->errors, r->R, r->bound, v->margins);
    return catch_up(s);
}

/* Generalized conjugate residuals: the state becomes the one with the least residual that the steps so far
 * can make. A step's product with S is the change in the residual, so it costs no pass of its own. */
static void accelerate(const refinement *r, int step)
{
    const int64_t cols = r->state.cols, n = r->R.rows;
    const matrix best = left(r->v->history, cols), change = left(beyond(r->v->history, step * cols), cols);
    convert(r->s, change, ASSIGN, unscaled(r->state));
    if (step == 0) return;
    convert(r->s, change, SUBTRACT, unscaled(best));
    for (int earlier = 1; earlier < step; earlier++)
        orthogonalize(r->s, change, left(beyond(r->v->history, earlier * cols), cols), n);
    orthogonalize(r->s, best, change, n);
    convert(r->s, r->state, ASSIGN, unscaled(best));
}

/* The further a column is from its goal, the more idle steps it gets. */
static void follow_course(course *c, int step, double error, matrix A)
{
    const double u = unit_roundoff(A.type);
    if (step == 0) c->first_error = error;
    if (step == 0 || error <= c->mark / 2)
        c->mark = error, c->idle_steps = 0;
    else
        c->idle_steps++;
    c->is_active = error > 2 * u && c->idle_steps < (error <= 8 * u ? 1 : error <= tolerance(A) ? 2 : 3);
}

/* Single-precision factors that gain less than two bits a step would take longer than new ones. */
static bool is_hopeless(const course *c, int step, double error, matrix A)
{
    if (!c->is_finite || error <= tolerance(A)) return false;
    return !c->is_active || (step >= 2 && error > ldexp(c->first_error, 3 - 2 * step));
}

static bool goes_on(const refinement *r, int step)
{
    bool any_active = false, any_hopeless = false;
    for (int64_t j = 0; j < r->B.cols; j++) {
        course *c = &r->v->courses[j];
        follow_course(c, step, r->v->errors[j], r->S.A);
        if (j == r->X.cols && r->v->errors[j] <= tolerance(r->S.A))
            c->is_active = false; /* the probe has passed */
        any_active |= c->is_active;
        any_hopeless |= r->is_mixed && is_hopeless(c, step, r->v->errors[j], r->S.A);
    }
    return any_active && !any_hopeless && step < MOST_STEPS;
}

/* Entries with a lower exponent than this may be noise. */
static int noise_level(const refinement *r, int64_t j)
{
    return r->v->solutions[j].highest + ilogb(unit_roundoff(r->X.type)) * 3 / 4;
}

static bool clear_noisy_columns(const refinement *r)
{
    const refiner *v = r->v;
    const matrix Y = left(r->Y, r->X.cols);
    for (int64_t j = 0; j < Y.cols; j++)
        v->step_shifts.near[j] = v->courses[j].is_noisy ? -noise_level(r, j) : -VANISHING;
    convert(r->s, Y, CLEAR_IF_SMALL, (scaled){Y, .cols = send_shifts(r->s, v->step_shifts, Y.cols)});
    return evaluate(r);
}

/* Where a sparse system's solution has zeros, refinement leaves noise, and a row that meets only such entries
 * keeps a large error. A column that falls short loses its smallest entries, if that lowers its error. */
static void clear_noise(const refinement *r)
{
    const refiner *v = r->v;
    bool any_noisy = false, all_improved = true;
    for (int64_t j = 0; j < r->X.cols; j++) {
        course *c = &v->courses[j];
        c->mark = v->errors[j];
        c->is_noisy = c->mark > 8 * unit_roundoff(r->X.type) && v->solutions[j].lowest < noise_level(r, j);
        any_noisy |= c->is_noisy;
    }
    if (!any_noisy) return;
    const matrix before = packed_like(r->X, v->correction, 1);
    convert(r->s, before, ASSIGN, unscaled(r->X));
    if (!clear_noisy_columns(r)) return;

    for (int64_t j = 0; j < r->X.cols; j++)
        if (v->errors[j] > v->courses[j].mark) v->courses[j].is_noisy = all_improved = false;
    if (all_improved) return;
    set_solution(r, before);
    clear_noisy_columns(r);
}

static bool is_plausible(double growth) { return growth < PROBE_GROWTH && growth > 1 / PROBE_GROWTH; }

static void summarize(const refinement *r, outcome *o)
{
    const refiner *v = r->v;
    const int64_t probe = r->X.cols;
    o->converged = o->is_b_finite = true;
    for (int64_t j = 0; j < probe; j++) {
        const course *c = &v->courses[j];
        /* 1 is the worst there is, and stands for what underflow in B or S leaves unknown. */
        const double error = !c->is_in_range || v->errors[j] > 1 ? 1 : v->errors[j];
        if (error > o->error || isnan(error)) o->error = error;
        o->is_b_finite &= c->is_finite;
        o->converged &= !c->is_finite || error <= tolerance(r->S.A);
    }
    if (probe == r->B.cols) return;
    o->probe_first_error = v->courses[probe].first_error;
    o->probe_passed = v->errors[probe] <= tolerance(r->S.A) && is_plausible(o->probe_growth);
}

outcome refine(session *s, const refiner *v, const linear_system *system, dlu_trans trans, matrix B,
               bool probes)
{
    const int64_t n = B.rows, cols = B.cols + probes;
    const matrix state = left(v->state, cols);
    refinement r = {s,
                    v,
                    system,
                    trans,
                    .is_mixed = system->LU.type != B.type,
                    .S = trans == DLU_NO_TRANS ? system->S : flipped(system->S),
                    .X = left(v->X, B.cols),
                    .B = left(v->B, cols),
                    .state = state,
                    .R = top(state, n),
                    .Y = below(state, n),
                    .bound = left(v->bound, cols)};
    r.S.A.conjugated = trans == DLU_CONJ_TRANS;
    outcome o = {.probe_growth = 1};

    scale_right_sides(&r, B);
    if (!is_sound(s)) return o;
    correct(&r, ASSIGN, r.B);
    for (double first_size = 0; evaluate(&r); o.steps++) {
        if (probes && o.steps == 0) first_size = v->solutions[B.cols].sum;
        if (probes) o.probe_growth = v->solutions[B.cols].sum / first_size;
        if (!goes_on(&r, o.steps) || (r.is_mixed && !is_plausible(o.probe_growth))) break;
        if (r.is_mixed) accelerate(&r, o.steps);
        correct(&r, ADD, r.R);
    }
    if (is_sound(s)) clear_noise(&r);
    if (is_sound(s)) summarize(&r, &o);
    return o;
}
