/* dlu_solve and the factors object: which factors to use, and how far to trust them. */
#include "base/numbers.h"
#include "rcond.h"
#include "refine.h"
#include "routines.h"
#include "tuning/careful.h"
#include "tuning/host.h"

#include <stdlib.h>

struct dlu_factors {
    store memory; /* unused in dlu_solve, which borrows the handle's */
    bool on_device;
    dlu_options options; /* with which it was made, and may have to be factored again */
    linear_system system;
    matrix LU_buffer; /* in A's precision */

    bool is_judged; /* the factors are there, and so is what follows */
    double rcond;
    failure diagnosis;
};

/* One call's work. */
typedef struct gesvx_call {
    const context *c;
    dlu_factors *factors;
    matrix A;      /* the caller's */
    bool is_new;   /* the factors are made from A in this call */
    bool lasts;    /* and outlive it */
    bool is_small; /* enough for the CPU, wherever its arrays lie */
    equations e;
    memory_kind kind_of_X;

    bool mixes; /* tries single-precision factors first */
    matrix A_copy;
    equilibrator equilibrator;
    estimator estimator;
    extent *columns; /* of the factors */
    int32_t *info;
    refiner refiner;
} gesvx_call;

static bool has_single_factors(const dlu_factors *F) { return F->system.LU.type != F->LU_buffer.type; }

static bool would_mix(const gesvx_call *t, int fallback_level)
{
    const dlu_factors *F = t->factors;
    const dlu_options *options = &t->c->options;
    if (!is_on_device(t->c) || fallback_level > 0 || is_single(t->A.type)) return false;
    if (!t->is_new && !(F->is_judged && has_single_factors(F))) return false;
    return pays_to_mix(gpu_profile(t->c->gpu),
                       options->arithmetic == DLU_FASTEST_ARITHMETIC ? &F->options : options, t->A,
                       imax(t->e.B.cols, 1));
}

static void lay_out_factors(gesvx_call *t, context *c)
{
    dlu_factors *F = t->factors;
    const matrix A = t->A;
    arena *lasting = t->lasts ? &c->memory.for_object : &c->memory.for_call;
    /* The scaled copy goes straight into the layout that getrf would transpose it to. */
    const bool transposes = is_on_device(c) && pays_to_transpose(c->mode, A);

    t->A_copy = t->lasts ? take_like(lasting, A) : take_if_needed(c, lasting, A);
    t->equilibrator = take_equilibrator(&c->memory.for_call, lasting, A.rows);
    F->LU_buffer = take_like(lasting, transposes ? in_other_layout(A) : A);
    F->system.ipiv = take_matrix(lasting, DLU_F32, DLU_COL_MAJOR, A.rows, 1);
}

static matrix take_pinned(arena *a, matrix A)
{
    return packed_like(A, take(a, PINNED_AREA, packed_bytes(A)), 1);
}

/* The first fallback does without mixed precision's history or the estimator's inverse. Each further one
 * halves the columns that go together. */
static bool lay_out(void *call, context *c, int fallback_level, lu_call *largest_step)
{
    enum { MAX_HALVINGS = 24 };
    gesvx_call *t = call;
    const dlu_factors *F = t->factors;
    arena *a = &c->memory.for_call;
    const int64_t n = t->A.rows, halvings = imax(fallback_level - 1, 0);
    const int64_t widest = imax(refinement_width(a->on_device, n) >> halvings, 1);
    if (halvings > MAX_HALVINGS) return false;

    if (t->is_new) lay_out_factors(t, c);
    t->mixes = would_mix(t, fallback_level);
    const bool may_factor = !F->is_judged || has_single_factors(F);
    t->estimator = take_estimator(c, F->LU_buffer, may_factor && !t->mixes && fallback_level == 0);
    t->columns = take_host_visible(a, may_factor ? n * (int64_t)sizeof(extent) : 0);
    t->info = take_host_visible(a, sizeof *t->info);
    t->refiner = take_refiner(a, left(t->e.B, imin(t->e.B.cols, widest)), t->mixes, widest);
    if (t->is_small && !a->on_device && c->involves_gpu) { /* downloads to pageable memory would each block */
        if (t->A_copy.data != t->A.data) t->A_copy = take_pinned(a, t->A);
        t->refiner.X = take_pinned(a, t->refiner.X);
    }
    /* This spares a copy and a wait. No step after the inverse's needs more memory, so none is refused. */
    if (forms_inverse(t->estimator) && t->e.X.cols <= widest && !needs_copy(a, t->e.X, t->kind_of_X))
        t->refiner.destination = t->e.X, t->refiner.info = t->info;

    const matrix D = packed_like(left(F->LU_buffer, t->refiner.B.cols + t->mixes), t->refiner.correction, 1);
    *largest_step = solving(t->e.trans, F->LU_buffer, F->system.ipiv, D);
    largest_step->factors = may_factor;
    return true;
}

/* The scaled matrix has entries near 1. Fails if those of the factors are so much larger that their rounding
 * errors, and not the matrix, may be what is wrong. */
static bool check_growth(gesvx_call *t)
{
    const matrix LU = t->factors->system.LU;
    measure(t->c, t->columns, unscaled(LU));
    if (!wait_for_passes(t->c)) return true;
    int32_t highest = 0;
    for (int64_t j = 0; j < LU.cols; j++) highest = (int32_t)imax(highest, t->columns[j].highest);
    const double growth = ldexp(1, highest);
    return growth <= fmax(1 / sqrt(unit_roundoff(LU.type)), (double)LU.rows) ||
           fail(&t->factors->diagnosis, DLU_INACCURATE,
                "pivot growth has ruined the factors: their entries reach %.0e times A's", growth);
}

/* On the device it may return while queued. */
static void factor(gesvx_call *t, dlu_type type)
{
    dlu_factors *F = t->factors;
    linear_system *system = &F->system;
    F->is_judged = false;
    F->rcond = 0;
    forget_failure(&F->diagnosis);
    system->LU = F->LU_buffer;
    system->LU.type = type;

    step s;
    open_step(&s, t->c,
              (lu_call){.factors = true,
                        .operands = {system->LU, system->ipiv, [OPERAND_INFO] = words(t->info, 1)}});
    if (is_on_device(t->c)) s.call.kinds[OPERAND_INFO] = PINNED;
    s.c.options.no_pivoting = F->options.no_pivoting;
    s.c.options.block_size = F->options.block_size;
    if (F->options.arithmetic == DLU_NATIVE_ARITHMETIC) s.c.options.arithmetic = DLU_NATIVE_ARITHMETIC;
    convert(t->c, system->LU, ASSIGN, system->S);
    if (!place_step(&s)) return;
    s.c.blocks = !is_on_device(t->c); /* only now, so that the plan may still emulate doubles */
    compute_step(&s);
}

/* Each pivot that is no larger than its rounding errors leaves a direction in which the factors are wrong,
 * and a step of refinement mends only one. */
static bool has_too_many_tiny_pivots(const gesvx_call *t)
{
    const matrix LU = t->factors->system.LU;
    measure(t->c, t->columns,
            unscaled((matrix){LU.data, 1, LU.cols, LU.ld + 1, LU.type, DLU_COL_MAJOR, false}));
    if (!wait_for_passes(t->c)) return false;
    const double tiny = sqrt((double)LU.rows) * unit_roundoff(LU.type) * largest_sum(t->columns, LU.cols);
    int64_t count = 0;
    for (int64_t j = 0; j < LU.cols; j++) count += t->columns[j].sum < tiny;
    return count > MAX_REFINEMENT_STEPS;
}

static void check_info(gesvx_call *t)
{
    dlu_factors *F = t->factors;
    if (!wait_for_passes(t->c)) return;
    if (*t->info > 0 && F->system.is_finite && !has_single_factors(F)) check_growth(t);
    report_info(&F->diagnosis, *t->info, F->system.LU.rows);
}

/* Estimates rcond, and finds the first reason to distrust the factors. */
static void judge(gesvx_call *t, estimation *s, const outcome *o)
{
    dlu_factors *F = t->factors;
    const linear_system *system = &F->system;
    const double u = unit_roundoff(t->A.type);
    if (!system->is_finite) fail(&F->diagnosis, DLU_INACCURATE, "A holds NaN or Inf");
    F->rcond = NAN;
    if (has_failed(&F->diagnosis)) return;

    F->rcond = finish_estimation(s);
    /* The probe has measured by how much single-precision factors misjudge the inverse. */
    if (has_single_factors(F))
        F->rcond = fmin(F->rcond / o->probe_growth, 1);
    else if (o->probe_passed && F->rcond > u)
        F->rcond = confirm_rcond(t->c, &t->refiner, system, witness_of(s), F->rcond);

    if (!o->probe_passed) check_growth(t);
    if (!o->probe_passed && o->probe_first_error > sqrt(u))
        fail(&F->diagnosis, DLU_INACCURATE,
             "pivot growth has ruined the factors: a solve has a backward error of %.1e",
             o->probe_first_error);
    if (!(F->rcond > u))
        fail(&F->diagnosis, DLU_INACCURATE, "A is singular to working precision: rcond = %.1e", F->rcond);
    if (!o->probe_passed)
        fail(&F->diagnosis, DLU_INACCURATE,
             "refinement does not converge: the pivot growth is too large for rcond = %.1e", F->rcond);
}

/* Makes factors of this type, solves for the columns that have been fetched, and judges the factors. Returns
 * false if they are in single precision and do not serve. */
static bool solve_afresh(gesvx_call *t, dlu_type type, int64_t cols, outcome *o)
{
    dlu_factors *F = t->factors;
    const linear_system *system = &F->system;
    factor(t, type);
    const bool is_mixed = has_single_factors(F);
    if (is_mixed && has_too_many_tiny_pivots(t)) return false;
    /* A small system is refined before info is known, so that the launches overlap the factorization. */
    const bool is_hasty = forms_inverse(t->estimator);
    if (!is_hasty) check_info(t);

    estimation s = open_estimation(t->c, t->estimator, false, system->LU, system->ipiv, system->norm);
    if (F->diagnosis.status != DLU_SINGULAR && is_sound(t->c))
        *o = refine(t->c, &t->refiner, system, t->e.trans, cols, true, is_mixed || is_hasty ? &s : NULL);
    if (is_hasty) check_info(t);
    if (F->diagnosis.status != DLU_SINGULAR) {
        if (is_mixed && !(o->converged && o->probe_passed)) return false;
        if (is_sound(t->c)) judge(t, &s, o);
    }
    F->is_judged = is_sound(t->c) && !(is_mixed && has_failed(&F->diagnosis));
    return F->is_judged;
}

/* The same, with the factors that are there if they have this type. */
static bool attempt(gesvx_call *t, dlu_type type, int64_t cols, outcome *o)
{
    const dlu_factors *F = t->factors;
    if (!F->is_judged || F->system.LU.type != type) return solve_afresh(t, type, cols, o);
    if (F->diagnosis.status == DLU_SINGULAR || cols == 0) return true;
    *o = refine(t->c, &t->refiner, &F->system, t->e.trans, cols, false, NULL);
    return !has_single_factors(F) || o->converged;
}

/* The columns of B from `first` on that go together. */
static matrix columns_from(const gesvx_call *t, int64_t first)
{
    return left(beyond(t->e.B, first), imin(t->refiner.X.cols, t->e.B.cols - first));
}

static bool await_columns(const gesvx_call *t, int64_t first)
{
    fetch_right_sides(t->c, &t->refiner, columns_from(t, first));
    return wait_for_passes(t->c);
}

static void add_outcome(outcome *all, outcome part)
{
    all->steps = (int32_t)imax(all->steps, part.steps);
    if (part.error > all->error || isnan(part.error)) all->error = part.error;
    all->is_b_finite &= part.is_b_finite;
}

/* The first columns have been fetched. X is written piece by piece, but only once the factors are settled and
 * every step has its memory. */
static outcome solve_all(gesvx_call *t)
{
    const context *c = t->c;
    const dlu_factors *F = t->factors;
    const matrix B = t->e.B, X = t->refiner.X;
    outcome o = {.is_b_finite = true};
    const bool mixes = t->mixes && F->system.is_finite;
    if (!mixes || (!attempt(t, narrowed(B.type), X.cols, &o) && await_columns(t, 0)))
        attempt(t, B.type, X.cols, &o);
    if (F->diagnosis.status == DLU_SINGULAR) return (outcome){.error = INFINITY};
    if (o.is_delivered) return o;

    if (B.cols > X.cols) {
        const matrix last = left(F->system.LU, (B.cols - 1) % X.cols + 1);
        step only_reserved;
        prepare_solve(&only_reserved, c, F->system.LU, F->system.ipiv,
                      packed_like(last, t->refiner.correction, 1));
    }
    for (int64_t j = 0; j < B.cols && is_sound(c); j += X.cols) {
        const int64_t cols = columns_from(t, j).cols;
        if (j > 0 && await_columns(t, j))
            add_outcome(&o, refine(c, &t->refiner, &F->system, t->e.trans, cols, false, NULL));
        transfer(c, left(beyond(t->e.X, j), cols), left(X, cols));
    }
    return o;
}

static void conclude(const gesvx_call *t, outcome o)
{
    const dlu_factors *F = t->factors;
    failure *f = t->c->failure;
    dlu_report *report = t->e.report;
    if (!wait_for_passes(t->c)) return;
    if (t->c->log) t->c->log->is_mixed = has_single_factors(F) && !is_empty(t->A);
    if (report)
        *report = (dlu_report){report->size, o.steps,           F->rcond,
                               o.error,      F->system.LU.type, F->system.is_equilibrated};

    if (has_failed(&F->diagnosis)) *f = F->diagnosis;
    if (!o.is_b_finite) fail(f, DLU_INACCURATE, "B holds NaN or Inf");
    if (isnan(o.error)) fail(f, DLU_INACCURATE, "X overflows");
    if (o.error > tolerance(t->A))
        fail(f, DLU_INACCURATE,
             "refinement stopped at a backward error of %.1e, from pivot growth or underflow", o.error);
}

/* A and the first columns of B come under one wait. */
static bool prepare_system(gesvx_call *t, const context *c)
{
    const bool is_on_its_way = start_transfer(c, t->A_copy, t->A);
    t->factors->on_device = is_on_device(c);
    fetch_right_sides(c, &t->refiner, columns_from(t, 0));
    if (is_on_its_way && !is_on_device(c)) wait_for_gpu(c);
    equilibrate(c, t->equilibrator, &t->factors->system, t->A_copy);
    return is_sound(c);
}

static void run(void *call, context *c)
{
    gesvx_call *t = call;
    dlu_factors *F = t->factors;
    outcome o = {.is_b_finite = true};
    if (is_empty(t->A)) {
        F->system.S.A = F->system.LU = t->A;
        F->rcond = 1;
    } else if (t->is_new ? prepare_system(t, c) : await_columns(t, 0)) {
        o = solve_all(t);
    }
    conclude(t, o);
}

static void run_call(context *c, gesvx_call *t)
{
    const bool on_device = t->factors->on_device;
    const memory_kind kind = locate(c, t->is_new ? "A" : "factors", t->A);
    t->is_small = t->is_new && !t->lasts && pays_to_solve_on_cpu(t->A, t->e.B);
    locate(c, "B", t->e.B);
    t->kind_of_X = locate(c, "X", t->e.X);
    if (on_device && c->options.mode == DLU_CPU) c->options.mode = DLU_NATIVE;
    t->c = c;
    run_steps(c, (routine_of_steps){t, !t->is_small && prefers_gpu(t->is_new, t->A, kind, t->e.B),
                                    t->is_new   ? EITHER_SIDE
                                    : on_device ? DEVICE_SIDE
                                                : HOST_SIDE,
                                    is_empty(t->A) ? NULL : lay_out, run});
}

void run_gesvx(context *c, matrix A, equations e)
{
    run_call(c,
             &(gesvx_call){.factors = &(dlu_factors){.options = c->options}, .A = A, .is_new = true, .e = e});
}

dlu_factors *make_factors(context *c, matrix A, dlu_report *report)
{
    dlu_factors *F = malloc(sizeof *F);
    if (!F) {
        fail(c->failure, DLU_NO_MEMORY, "no host memory for the factors");
        return NULL;
    }
    *F = (dlu_factors){.options = c->options};
    c->memory.for_object.store = &F->memory;
    run_call(c, &(gesvx_call){.factors = F,
                              .A = A,
                              .is_new = true,
                              .lasts = true,
                              .e = {DLU_NO_TRANS, left(A, 0), left(A, 0), report}});
    if (c->failure->status == DLU_OK || c->failure->status == DLU_INACCURATE) return F;
    free_factors(c, F);
    return NULL;
}

void solve_with_factors(context *c, dlu_factors *factors, equations e)
{
    if (is_lost(&factors->memory, c->gpu))
        fail(c->failure, DLU_BAD_ARGUMENT,
             "the factors were lost when their GPU was reset or their context was destroyed");
    else
        run_call(c, &(gesvx_call){.factors = factors, .A = matrix_of(factors), .e = e});
}

/* They go even if the GPU has failed. */
void free_factors(context *c, dlu_factors *factors)
{
    const void *on_device = is_lost(&factors->memory, c->gpu) ? NULL : factors->memory.start[DEVICE_AREA];
    if (on_device && locate_bytes(c, "factors", on_device, 1) == OTHER_DEVICE) return;
    wait_for_gpu(c); /* a refused call may have left them being filled */
    release_store(&factors->memory, c->gpu);
    free(factors);
}

matrix matrix_of(const dlu_factors *factors) { return factors->system.S.A; }
