#include "refine.h"

#include "base/numbers.h"
#include "tuning/careful.h"

enum { MAX_STEPS = 20, VANISHING = -8192 /* a shift that makes any number zero */ };

/* The most by which refinement may change the size of the probe's solution. */
static const double PROBE_GROWTH = 16;

/* How a column has fared. */
typedef struct course {
    extent b; /* scaled */
    double first_error, min_normwise;
    backward_error mark; /* each moves whenever its error is down to half of it */
    int idle_steps;      /* since one last moved */
    int best_step;       /* with the least normwise error */
    bool is_active;
} course;

static bool is_finite(const course *c) { return c->b.highest != NO_EXPONENT; }

refiner take_refiner(room *r, matrix B, bool mixed, int64_t depth)
{
    const int64_t n = B.rows, cols = B.cols + 1;
    const dlu_type wide = widened(B.type);
    const bool by_parts = mixed && is_complex(B.type);
    depth = imin(imin(depth, n), residual_depth(r->on_device, cols));

    refiner v = {.X = take_matrix(r, B.type, B.layout, n, B.cols)};
    v.B = take_matrix(r, wide, DLU_COL_MAJOR, n, cols);
    v.state = take_matrix(r, wide, DLU_COL_MAJOR, 2 * n, cols);
    v.bound = take_matrix(r, by_parts ? wide : DLU_F64, DLU_COL_MAJOR, n, cols);
    v.history = take_matrix(r, wide, DLU_COL_MAJOR, 2 * n, mixed ? MAX_STEPS * cols : 0);
    v.tile = take_matrix(r, wide, DLU_COL_MAJOR, n, depth);
    v.tile_sizes = take_matrix(r, DLU_F64, DLU_COL_MAJOR, n, depth);
    v.sizes = take_matrix(r, DLU_F64, DLU_COL_MAJOR, depth, cols);
    v.correction = take_compute_side(r, n * cols * element_bytes(B.type));
    v.probe = take_host_visible(r, n * element_bytes(wide));
    v.b_shifts = take_shifts(r, r, cols);
    v.step_shifts = take_shifts(r, r, cols);
    v.residuals = take_host_visible(r, cols * (int64_t)sizeof(extent));
    v.solutions = take_host_visible(r, cols * (int64_t)sizeof(extent));
    v.margins = take_host_visible(r, cols * (int64_t)sizeof(margin));
    v.errors = take_host_visible(r, cols * (int64_t)sizeof(backward_error));
    v.courses = take_host_visible(r, cols * (int64_t)sizeof(course));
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
    return has_exponents(e) ? (int32_t)imin(-(e.lowest + e.highest) / 2, ceiling - e.highest) : 0;
}

/* Rows of |S| |Y| + |B| are judged as if they were at least this: what they would get from entries of X at
 * the threshold of underflow. It stays far below B, so an X that underflows as a whole does not pass. */
static double floor_for(const refinement *r, extent b, int32_t shift)
{
    const linear_system *system = r->system;
    const dlu_type type = r->X.type;
    const int32_t min_shift = r->trans == DLU_NO_TRANS ? system->min_col_shift : system->min_row_shift;
    const double underflow = ldexp(is_single(type) ? (double)FLT_MIN : DBL_MIN, shift - min_shift);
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
        v->courses[j] = (course){.b = *b};
    }
    given.cols = send_shifts(r->s, v->b_shifts, r->B.cols);
    convert(r->s, left(r->B, B.cols), ASSIGN, given);
}

/* Y = or += op(L U) \ R, in the factors' precision. A finished column stays as it is. */
static void correct(const refinement *r, conversion how, matrix R)
{
    const refiner *v = r->v;
    const matrix LU = r->system->LU, D = packed_like(left(LU, R.cols), v->correction, 1);
    for (int64_t j = 0; j < R.cols; j++)
        v->step_shifts.near[j] =
            v->courses[j].is_active ? centring_shift(v->residuals[j], LU.type) : VANISHING;
    const shifts centred = send_shifts(r->s, v->step_shifts, R.cols);

    convert(r->s, D, ASSIGN, (scaled){R, .cols = centred});
    solve_at_home(r->s, r->trans, LU, r->system->ipiv, D);
    convert(r->s, r->Y, how, (scaled){D, .cols = undone(centred)});
}

static void solve_for_b(const refinement *r)
{
    for (int64_t j = 0; j < r->B.cols; j++)
        r->v->residuals[j] = r->v->courses[j].b, r->v->courses[j].is_active = true;
    correct(r, ASSIGN, r->B);
}

static void subtract_by_products(const refinement *r)
{
    const refiner *v = r->v;
    const executor w = borrow_executor(r->s, solving_step(r->s, DLU_NO_TRANS, (matrix){.type = r->R.type},
                                                          (matrix){0}, (matrix){.type = r->R.type}));
    const int64_t n = r->R.rows;
    for (int64_t k = 0; k < n && is_sound(r->s); k += v->tile.cols) {
        const int64_t depth = imin(v->tile.cols, n - k);
        const matrix tile = left(v->tile, depth), tile_sizes = left(v->tile_sizes, depth);
        const matrix Y = top(below(r->Y, k), depth), sizes = block(v->sizes, 0, 0, depth, Y.cols);

        convert(r->s, tile, ASSIGN, scaled_block(r->S, 0, k, n, depth));
        convert(r->s, tile_sizes, ASSIGN_MINUS_SIZE, unscaled(tile));
        convert(r->s, sizes, ASSIGN_MINUS_SIZE, unscaled(Y));
        gemm(w, r->R, tile, Y);
        gemm(w, r->bound, tile_sizes, sizes);
    }
}

/* Rounds Y to what X can hold, and finds the backward errors of that. */
static bool evaluate(const refinement *r)
{
    const session *s = r->s;
    const refiner *v = r->v;
    convert(s, r->X, ASSIGN, (scaled){left(r->Y, r->X.cols), r->S.cols, {v->b_shifts.at_home, -1}});
    convert(s, left(r->Y, r->X.cols), ASSIGN, (scaled){r->X, undone(r->S.cols), {v->b_shifts.at_home, 1}});

    const bool by_parts = is_complex(r->bound.type);
    convert(s, r->R, ASSIGN, unscaled(r->B));
    convert(s, r->bound, by_parts ? ASSIGN_MINUS_PARTS : ASSIGN_MINUS_SIZE, unscaled(r->B));
    if (!by_parts && residual_depth(s->on_device, r->R.cols) > 0)
        subtract_by_products(r);
    else
        subtract_with_sizes(s, r->R, r->bound, r->S, r->Y, !r->is_mixed);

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
    /* Near the end a change is mostly rounding errors, and its multiples could undo what has been gained. */
    for (int64_t j = 0; j < cols; j++)
        if (r->v->courses[j].is_active && r->v->errors[j].componentwise > 8 * unit_roundoff(r->X.type))
            convert(r->s, block(r->state, 0, j, 2 * n, 1), ASSIGN, unscaled(block(best, 0, j, 2 * n, 1)));
}

/* Single-precision factors leave a residual that lies along A's weakest directions, where it does far more
 * harm than rounding errors of its size. It must fall well below what double factors would have left. */
static double goal_of(const refinement *r, const course *c)
{
    const double u = unit_roundoff(r->X.type);
    const double first_units = c->first_error / unit_roundoff(r->system->LU.type);
    return u * (r->is_mixed ? fmax(0.5, fmin(first_units / 16, 2)) : 2);
}

/* The further a column is from its goal, the more idle steps it gets. A row that meets only zeros of the
 * solution keeps the componentwise error near 1, so progress in the normwise one counts too. */
static void follow_course(const refinement *r, course *c, int step, backward_error e)
{
    const double u = unit_roundoff(r->X.type), error = e.componentwise;
    if (step == 0) c->first_error = error;
    if (step == 0 || e.normwise < c->min_normwise) c->min_normwise = e.normwise, c->best_step = step;
    c->idle_steps++;
    if (step == 0 || error <= c->mark.componentwise / 2) c->mark.componentwise = error, c->idle_steps = 0;
    if (step == 0 || (e.normwise <= c->mark.normwise / 2 && error > tolerance(r->S.A)))
        c->mark.normwise = e.normwise, c->idle_steps = 0;
    c->is_active = error > goal_of(r, c) && c->idle_steps < (error <= 8 * u               ? 1
                                                             : error <= tolerance(r->S.A) ? 2
                                                                                          : 3);
}

/* Single-precision factors that gain less than two bits a step would take longer than new ones. */
static bool is_hopeless(const course *c, int step, double error, matrix A)
{
    if (!is_finite(c) || error <= tolerance(A)) return false;
    return !c->is_active || (step >= 2 && error > ldexp(c->first_error, 3 - 2 * step));
}

static bool goes_on(const refinement *r, int step)
{
    bool any_active = false, any_hopeless = false;
    for (int64_t j = 0; j < r->B.cols; j++) {
        course *c = &r->v->courses[j];
        const double error = r->v->errors[j].componentwise;
        follow_course(r, c, step, r->v->errors[j]);
        if (j == r->X.cols && error <= tolerance(r->S.A)) c->is_active = false; /* the probe has passed */
        any_active |= c->is_active;
        any_hopeless |= r->is_mixed && is_hopeless(c, step, error, r->S.A);
    }
    return any_active && !any_hopeless && step < MAX_STEPS;
}

/* Componentwise, unless only rows that meet nothing but tiny entries of the solution fall short, as in the
 * test of Arioli, Demmel and Duff. Single-precision factors get no such allowance: double ones may do better.
 */
static double error_of(const refinement *r, int64_t j)
{
    const backward_error e = r->v->errors[j];
    const double allowed = tolerance(r->S.A);
    return !r->is_mixed && e.componentwise > allowed && e.normwise <= allowed ? e.normwise : e.componentwise;
}

static bool is_plausible(double growth) { return growth < PROBE_GROWTH && growth > 1 / PROBE_GROWTH; }

static void iterate(const refinement *r, outcome *o)
{
    const int64_t probe = r->X.cols;
    const bool probes = probe < r->B.cols;
    solve_for_b(r);
    for (double first_size = 0; evaluate(r); o->steps++) {
        if (probes && o->steps == 0) first_size = r->v->solutions[probe].sum;
        if (probes) o->probe_growth = r->v->solutions[probe].sum / first_size;
        if (!goes_on(r, o->steps) || (r->is_mixed && !is_plausible(o->probe_growth))) break;
        if (r->is_mixed) accelerate(r, o->steps);
        correct(r, ADD, r->R);
    }
    if (!probes || !is_sound(r->s)) return;
    o->probe_first_error = r->v->courses[probe].first_error;
    o->probe_passed = error_of(r, probe) <= tolerance(r->S.A) && is_plausible(o->probe_growth);
}

/* A refinement that diverges must not leave X worse than it found it. That is rare, so no copy is kept: the
 * steps are repeated, and each column stops at its best. */
static void return_to_best_steps(const refinement *r)
{
    const refiner *v = r->v;
    bool any_worse = false;
    for (int64_t j = 0; j < r->X.cols; j++)
        any_worse |= is_finite(&v->courses[j]) && !(error_of(r, j) <= tolerance(r->S.A)) &&
                     !(v->errors[j].normwise <= v->courses[j].min_normwise);
    if (!any_worse) return;

    solve_for_b(r);
    for (int step = 0; evaluate(r); step++) {
        bool any_active = false;
        for (int64_t j = 0; j < r->B.cols; j++)
            any_active |= v->courses[j].is_active = j < r->X.cols && step < v->courses[j].best_step;
        if (!any_active) return;
        correct(r, ADD, r->R);
    }
}

static void summarize(const refinement *r, outcome *o)
{
    o->converged = o->is_b_finite = true;
    for (int64_t j = 0; j < r->X.cols; j++) {
        const course *c = &r->v->courses[j];
        /* 1 is the worst there is, and stands for what underflow in B or S leaves unknown. */
        const double error = c->b.lowest < DBL_MIN_EXP - 1 || error_of(r, j) > 1 ? 1 : error_of(r, j);
        if (error > o->error || isnan(error)) o->error = error;
        o->is_b_finite &= is_finite(c);
        o->converged &= !is_finite(c) || error <= tolerance(r->S.A);
    }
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
    if (!r.is_mixed) r.bound.type = DLU_F64;
    outcome o = {.probe_growth = 1};

    scale_right_sides(&r, B);
    if (is_sound(s)) iterate(&r, &o);
    if (is_sound(s) && !r.is_mixed) return_to_best_steps(&r);
    if (is_sound(s)) summarize(&r, &o);
    return o;
}
