#include "refine.h"

#include "base/numbers.h"
#include "cpu/blas.h"
#include "tuning/careful.h"

enum { VANISHING = -8192 /* a shift that makes any number zero */ };

/* The most by which refinement may change the size of the probe's solution. */
static const double PROBE_GROWTH = 16;

/* How a column has fared. */
typedef struct column_history {
    extent b; /* scaled */
    double first_error, min_normwise;
    backward_error mark; /* each moves whenever its error is down to half of it */
    int idle_steps;      /* since one last moved */
    int best_step;       /* with the least normwise error */
    bool is_active;
} column_history;

static bool is_finite(const column_history *h) { return h->b.highest != NO_EXPONENT; }

refiner take_refiner(arena *a, matrix B, bool mixed, int64_t depth)
{
    const int64_t n = B.rows, cols = B.cols + 1;
    const dlu_type wide = widened(B.type);
    const bool by_parts = mixed && is_complex(B.type);
    depth = imin(imin(depth, n), residual_depth(a->on_device, cols));

    refiner v = {.X = take_matrix(a, B.type, B.layout, n, B.cols)};
    v.B = take_matrix(a, wide, DLU_COL_MAJOR, n, cols);
    v.state = take_matrix(a, wide, DLU_COL_MAJOR, 2 * n, cols);
    v.bound = take_matrix(a, by_parts ? wide : DLU_F64, DLU_COL_MAJOR, n, cols);
    v.history = take_matrix(a, wide, DLU_COL_MAJOR, 2 * n, mixed ? MAX_REFINEMENT_STEPS * cols : 0);
    v.tile = take_matrix(a, wide, DLU_COL_MAJOR, n, depth);
    v.tile_sizes = take_matrix(a, DLU_F64, DLU_COL_MAJOR, n, depth);
    v.sizes = take_matrix(a, DLU_F64, DLU_COL_MAJOR, depth, cols);
    v.correction = take_compute_side(a, n * cols * element_bytes(B.type));
    v.probe = take_host_visible(a, n * element_bytes(wide));
    v.row_order = take_compute_side(a, mixed ? n * (int64_t)sizeof(int32_t) : 0);
    v.row_numbers = take_host_visible(a, mixed ? n * (int64_t)sizeof(int32_t) : 0);
    v.b_shifts = take_shifts(a, a, cols);
    v.step_shifts = take_shifts(a, a, cols);
    v.residuals = take_host_visible(a, cols * (int64_t)sizeof(extent));
    v.solutions = take_host_visible(a, cols * (int64_t)sizeof(extent));
    v.margins = take_host_visible(a, cols * (int64_t)sizeof(margin));
    v.errors = take_host_visible(a, cols * (int64_t)sizeof(backward_error));
    v.histories = take_host_visible(a, cols * (int64_t)sizeof(column_history));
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
    const context *c;
    step *solve; /* for D */
    estimation *beside;
    const refiner *v;
    const linear_system *system;
    dlu_trans trans;
    bool is_mixed;
    scaled S;
    shifts b_shifts;
    matrix X, B, state, R, Y, bound, D;
} refinement;

static shifts undone(shifts s) { return (shifts){s.by, -s.sign, -s.shared}; }

/* The shift that centres a column's exponents in the type's range, with a margin for a solve's growth. */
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

void fetch_right_sides(const context *c, const refiner *v, matrix B)
{
    transfer(c, left(v->X, B.cols), B);
    measure(c, v->residuals, unscaled(left(v->X, B.cols)));
}

static void scale_right_sides(refinement *r)
{
    const refiner *v = r->v;
    const int64_t cols = r->X.cols;
    const shifts rows = r->S.rows;
    if (rows.by) { /* a shared shift only moves the exponents that are known */
        measure(r->c, v->residuals, (scaled){r->X, .rows = rows});
        if (!wait_for_passes(r->c)) return;
    }
    const matrix probe = packed_like(beyond(r->B, cols), v->probe, 1);
    if (probe.cols > 0) make_probe(probe, r->system->seed);
    for (int64_t j = 0; j < r->B.cols; j++) {
        extent b = j < cols ? v->residuals[j] : (extent){.lowest = -1, .highest = 0};
        if (j < cols && has_exponents(b)) b.lowest += rows.shared, b.highest += rows.shared;
        const int32_t shift = v->b_shifts.chosen[j] = centring_shift(b, r->B.type);
        b.lowest += shift, b.highest += shift;
        v->margins[j] = (margin){.floor = j < cols ? floor_for(r, b, shift) : 0};
        v->histories[j] = (column_history){.b = b};
    }
    r->b_shifts = lend_shifts(r->c, v->b_shifts, r->X);
    const assignment both[] = {{left(r->B, cols), ASSIGN, {r->X, rows, r->b_shifts}},
                               {beyond(r->B, cols), ASSIGN, unscaled(probe)}};
    convert_each(r->c, both, 2);
}

/* Returns the update Y = or += op(L U) \ R, in the factors' precision. A finished column stays as it is. */
static assignment correct(const refinement *r, conversion how, matrix R)
{
    const refiner *v = r->v;
    const matrix LU = r->system->LU, D = r->D;
    for (int64_t j = 0; j < R.cols; j++)
        v->step_shifts.chosen[j] =
            v->histories[j].is_active ? centring_shift(v->residuals[j], LU.type) : VANISHING;
    const shifts centred = lend_shifts(r->c, v->step_shifts, R);

    if (r->solve->is_traced) { /* the bound is free until the next residual, and has R's type */
        gpu_gather_rows(r->c->gpu, r->bound, R, v->row_order);
        R = r->bound;
    }
    convert(r->c, D, ASSIGN, (scaled){R, .cols = centred});
    r->beside ? solve_beside(r->beside, r->solve, r->trans, D) : solve_for(r->solve, r->trans, D, D.cols);
    return (assignment){r->Y, how, {D, .cols = undone(centred)}};
}

static assignment solve_for_b(const refinement *r)
{
    for (int64_t j = 0; j < r->B.cols; j++)
        r->v->residuals[j] = r->v->histories[j].b, r->v->histories[j].is_active = true;
    return correct(r, ASSIGN, r->B);
}

static void subtract_by_products(const refinement *r)
{
    const refiner *v = r->v;
    executor e = executor_in(r->solve);
    const gpu_scratch native = {.blas = r->solve->plan.scratch->blas, .arithmetic = DLU_NATIVE_ARITHMETIC};
    e.stream.scratch = &native;
    if (!is_gpu(e)) check_cpu_blas(r->c->failure);
    const int64_t n = r->R.rows;
    for (int64_t k = 0; k < n && is_sound(r->c); k += v->tile.cols) {
        const int64_t depth = imin(v->tile.cols, n - k);
        const matrix tile = left(v->tile, depth), tile_sizes = left(v->tile_sizes, depth);
        const matrix Y = top(below(r->Y, k), depth), sizes = block(v->sizes, 0, 0, depth, Y.cols);

        convert(r->c, tile, ASSIGN, scaled_block(r->S, 0, k, n, depth));
        convert(r->c, tile_sizes, ASSIGN_MINUS_SIZE, unscaled(tile));
        convert(r->c, sizes, ASSIGN_MINUS_SIZE, unscaled(Y));
        gemm(e, r->R, tile, Y);
        gemm(e, r->bound, tile_sizes, sizes);
    }
}

/* Updates Y, rounds it to what X can hold, and finds the backward errors of that. */
static bool evaluate(const refinement *r, assignment update)
{
    const context *c = r->c;
    const refiner *v = r->v;
    const bool by_parts = is_complex(r->bound.type);
    const matrix Y = left(r->Y, r->X.cols);
    const assignment all[MAX_ASSIGNMENTS] = {
        update,
        {r->X, ASSIGN, {Y, r->S.cols, undone(r->b_shifts)}},
        {Y, ASSIGN, {r->X, undone(r->S.cols), r->b_shifts}},
        {r->R, ASSIGN, unscaled(r->B)},
        {r->bound, by_parts ? ASSIGN_MINUS_PARTS : ASSIGN_MINUS_SIZE, unscaled(r->B)}};
    convert_each(c, all, MAX_ASSIGNMENTS);
    if (!by_parts && residual_depth(is_on_device(c), r->R.cols) > 0)
        subtract_by_products(r);
    else
        subtract_with_sizes(c, r->R, r->bound, r->S, r->Y, !r->is_mixed);

    /* The residual misses what underflowed in S: at most the least subnormal number in each entry. */
    if (r->system->may_underflow) {
        measure(c, v->solutions, unscaled(r->Y));
        if (!wait_for_passes(c)) return false;
        for (int64_t j = 0; j < r->R.cols; j++) v->margins[j].doubt = DBL_TRUE_MIN * v->solutions[j].sum;
    }
    assess(c, (assessment){v->residuals, v->solutions, v->errors}, r->R, r->bound, r->Y, v->margins);
    if (r->beside) invert_beside(r->beside, r->solve);
    return wait_for_passes(c);
}

/* Generalized conjugate residuals: the state becomes the one with the least residual that the steps so far
 * can make. A step's product with S is the change in the residual, so it costs no pass of its own. */
static void accelerate(const refinement *r, int iteration)
{
    const int64_t cols = r->state.cols, n = r->R.rows;
    const matrix best = left(r->v->history, cols),
                 change = left(beyond(r->v->history, iteration * cols), cols);
    convert(r->c, change, ASSIGN, unscaled(r->state));
    if (iteration == 0) return;
    convert(r->c, change, SUBTRACT, unscaled(best));
    for (int earlier = 1; earlier < iteration; earlier++)
        orthogonalize(r->c, change, left(beyond(r->v->history, earlier * cols), cols), n);
    orthogonalize(r->c, best, change, n);
    /* Near the end a change is mostly rounding errors, and its multiples could undo what has been gained. */
    for (int64_t j = 0; j < cols; j++)
        if (r->v->histories[j].is_active && r->v->errors[j].componentwise > 8 * unit_roundoff(r->X.type))
            convert(r->c, block(r->state, 0, j, 2 * n, 1), ASSIGN, unscaled(block(best, 0, j, 2 * n, 1)));
}

/* Single-precision factors leave a residual that lies along A's weakest directions, where it does far more
 * harm than rounding errors of its size. It must fall well below what double factors would have left. */
static double goal_of(const refinement *r, const column_history *h)
{
    const double u = unit_roundoff(r->X.type);
    const double first_units = h->first_error / unit_roundoff(r->system->LU.type);
    return u * (r->is_mixed ? fmax(0.5, fmin(first_units / 16, 2)) : 2);
}

/* The further a column is from its goal, the more idle steps it gets. A row that meets only zeros of the
 * solution keeps the componentwise error near 1, so progress in the normwise one counts too. */
static void record_step(const refinement *r, column_history *h, int iteration, backward_error e)
{
    const double u = unit_roundoff(r->X.type), error = e.componentwise;
    if (iteration == 0) h->first_error = error;
    if (iteration == 0 || e.normwise < h->min_normwise)
        h->min_normwise = e.normwise, h->best_step = iteration;
    h->idle_steps++;
    if (iteration == 0 || error <= h->mark.componentwise / 2)
        h->mark.componentwise = error, h->idle_steps = 0;
    if (iteration == 0 || (e.normwise <= h->mark.normwise / 2 && error > tolerance(r->S.A)))
        h->mark.normwise = e.normwise, h->idle_steps = 0;
    h->is_active = error > goal_of(r, h) && h->idle_steps < (error <= 8 * u               ? 1
                                                             : error <= tolerance(r->S.A) ? 2
                                                                                          : 3);
}

/* Single-precision factors that gain less than two bits a step would take longer than new ones. */
static bool is_hopeless(const column_history *h, int iteration, double error, matrix A)
{
    if (!is_finite(h) || error <= tolerance(A)) return false;
    return !h->is_active || (iteration >= 2 && error > ldexp(h->first_error, 3 - 2 * iteration));
}

static bool goes_on(const refinement *r, int iteration)
{
    bool any_active = false, any_hopeless = false;
    for (int64_t j = 0; j < r->B.cols; j++) {
        column_history *h = &r->v->histories[j];
        const double error = r->v->errors[j].componentwise;
        record_step(r, h, iteration, r->v->errors[j]);
        if (j == r->X.cols && error <= tolerance(r->S.A)) h->is_active = false; /* the probe has passed */
        any_active |= h->is_active;
        any_hopeless |= r->is_mixed && is_hopeless(h, iteration, error, r->S.A);
    }
    return any_active && !any_hopeless && iteration < MAX_REFINEMENT_STEPS;
}

/* Componentwise, unless only rows that meet nothing but tiny entries of the solution fall short, as in the
 * test of Arioli, Demmel and Duff. Single-precision factors get no allowance: double ones may do better. */
static double error_of(const refinement *r, int64_t j)
{
    const backward_error e = r->v->errors[j];
    const double allowed = tolerance(r->S.A);
    return !r->is_mixed && e.componentwise > allowed && e.normwise <= allowed ? e.normwise : e.componentwise;
}

static bool is_plausible(double growth) { return growth < PROBE_GROWTH && growth > 1 / PROBE_GROWTH; }

static void iterate(refinement *r, outcome *o)
{
    const int64_t probe = r->X.cols;
    const bool probes = probe < r->B.cols;
    /* Single-precision factors take many solves, and each would trace the same interchanges again. */
    if (r->is_mixed && r->trans == DLU_NO_TRANS)
        trace_interchanges(r->solve, r->v->row_order, r->v->row_numbers);
    assignment update = solve_for_b(r);
    for (double first_size = 0; evaluate(r, update); o->steps++) {
        if (probes && o->steps == 0) first_size = r->v->solutions[probe].sum;
        if (probes) o->probe_growth = r->v->solutions[probe].sum / first_size;
        if (!goes_on(r, o->steps) || (r->is_mixed && !is_plausible(o->probe_growth))) break;
        if (r->is_mixed) accelerate(r, o->steps);
        if (r->beside && r->v->errors[probe].componentwise < r->v->histories[probe].first_error / 16)
            r->beside->is_wanted = true;
        o->is_delivered = !is_empty(r->v->destination) && *r->v->info == 0;
        if (o->is_delivered) r->X = r->v->destination;
        update = correct(r, ADD, r->R);
    }
    if (r->beside) join_inverse(r->beside);
    if (!probes || !is_sound(r->c)) return;
    o->probe_first_error = r->v->histories[probe].first_error;
    o->probe_passed = error_of(r, probe) <= tolerance(r->S.A) && is_plausible(o->probe_growth);
}

/* A refinement that diverges must not leave X worse than it found it. That is rare, so no copy is kept: the
 * steps are repeated, and each column stops at its best. */
static void return_to_best_steps(const refinement *r)
{
    const refiner *v = r->v;
    bool any_worse = false;
    for (int64_t j = 0; j < r->X.cols; j++)
        any_worse |= is_finite(&v->histories[j]) && !(error_of(r, j) <= tolerance(r->S.A)) &&
                     !(v->errors[j].normwise <= v->histories[j].min_normwise);
    if (!any_worse) return;

    assignment update = solve_for_b(r);
    for (int iteration = 0; evaluate(r, update); iteration++) {
        bool any_active = false;
        for (int64_t j = 0; j < r->B.cols; j++)
            any_active |= v->histories[j].is_active = j < r->X.cols && iteration < v->histories[j].best_step;
        if (!any_active) return;
        update = correct(r, ADD, r->R);
    }
}

static void summarize(const refinement *r, outcome *o)
{
    o->converged = o->is_b_finite = true;
    for (int64_t j = 0; j < r->X.cols; j++) {
        const column_history *h = &r->v->histories[j];
        /* 1 is the worst there is, and stands for what underflow in B or S leaves unknown. */
        const double error = h->b.lowest < DBL_MIN_EXP - 1 || error_of(r, j) > 1 ? 1 : error_of(r, j);
        if (error > o->error || isnan(error)) o->error = error;
        o->is_b_finite &= is_finite(h);
        o->converged &= !is_finite(h) || error <= tolerance(r->S.A);
    }
}

outcome refine(const context *c, const refiner *v, const linear_system *system, dlu_trans trans, int64_t cols,
               bool probes, estimation *beside)
{
    const int64_t n = v->X.rows, width = cols + probes;
    const bool is_mixed = system->LU.type != v->X.type;
    const matrix state = left(v->state, width);
    /* In single precision, the correction's buffer has room for the estimation's column. */
    const matrix buffer = packed_like(left(system->LU, width + (is_mixed && beside)), v->correction, 1);
    step solve;
    refinement r = {c,
                    &solve,
                    beside,
                    v,
                    system,
                    trans,
                    is_mixed,
                    .S = trans == DLU_NO_TRANS ? system->S : flipped(system->S),
                    .X = left(v->X, cols),
                    .B = left(v->B, width),
                    .state = state,
                    .R = top(state, n),
                    .Y = below(state, n),
                    .bound = left(v->bound, width),
                    .D = left(buffer, width)};
    r.S.A.conjugated = trans == DLU_CONJ_TRANS;
    if (!r.is_mixed) r.bound.type = DLU_F64;
    outcome o = {.probe_growth = 1};

    scale_right_sides(&r);
    if (prepare_solve(&solve, c, system->LU, system->ipiv, beside ? widest_solve(beside, r.D) : r.D))
        iterate(&r, &o);
    if (is_sound(c) && !r.is_mixed) return_to_best_steps(&r);
    if (is_sound(c)) summarize(&r, &o);
    return o;
}
