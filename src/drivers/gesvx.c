/* dlu_solve and the factors object: which factors to use, and how far to trust them. */
#include "base/numbers.h"
#include "confirm.h"
#include "rcond.h"
#include "routines.h"
#include "tuning/careful.h"

#include <stdlib.h>

struct dlu_factors {
    workspace memory; /* unused in dlu_solve, which borrows the handle's */
    bool on_device;
    dlu_options options; /* with which it was made, and may have to be factored again */
    linear_system system;
    matrix LU_buffer; /* in A's precision */

    bool is_judged; /* the factors are there, and so is what follows */
    double rcond;
    failure verdict;
};

/* One call's work. */
typedef struct task {
    session s;
    dlu_factors *factors;
    matrix A;    /* the caller's */
    bool is_new; /* the factors are made from A in this call */
    bool lasts;  /* and outlive it */
    equations e;

    bool mixes; /* tries single-precision factors first */
    matrix A_at_home;
    equilibrator equilibrator;
    estimator estimator;
    extent *columns; /* of the factors */
    refiner refiner;
} task;

static bool has_single_factors(const dlu_factors *F) { return F->system.LU.type != F->LU_buffer.type; }

static bool would_mix(const task *t, const session *s, const memory_layout *site)
{
    const dlu_factors *F = t->factors;
    if (!site->kept.on_device || site->fallback_level > 0 || is_single(t->A.type)) return false;
    if (!t->is_new && !(F->is_judged && has_single_factors(F))) return false;
    const device_profile device = gpu_profile(s->handle->gpu);
    const bool is_default = s->options.arithmetic == DLU_FASTEST_ARITHMETIC;
    return pays_to_mix(device, is_default ? &F->options : &s->options, t->A, imax(t->e.B.cols, 1));
}

static void arrange_factors(task *t, const session *s, memory_layout *site)
{
    dlu_factors *F = t->factors;
    const matrix A = t->A;
    room *lasting = t->lasts ? &site->owned : &site->kept;
    /* The scaled copy goes straight into the layout that getrf would turn it to. */
    const bool transposes =
        site->kept.on_device && s->options.mode != DLU_HYBRID && pays_to_transpose(DLU_NATIVE, A);

    t->A_at_home =
        t->lasts ? take_matrix(lasting, A.type, A.layout, A.rows, A.cols) : take_if_away(s, lasting, A);
    t->equilibrator = take_equilibrator(&site->kept, lasting, A.rows);
    F->LU_buffer = take_matrix(lasting, A.type, transposes ? DLU_ROW_MAJOR : A.layout, A.rows, A.cols);
    F->system.ipiv = take_matrix(lasting, DLU_F32, DLU_COL_MAJOR, A.rows, 1);
}

/* The first saving is mixed precision's history or the estimator's inverse. Each further one halves the
 * columns that go together. */
static bool arrange(void *context, const session *s, memory_layout *site)
{
    enum { MAX_HALVINGS = 24 };
    task *t = context;
    const dlu_factors *F = t->factors;
    const int64_t n = t->A.rows, halvings = imax(site->fallback_level - 1, 0);
    const int64_t widest = imax(refinement_width(site->kept.on_device, n) >> halvings, 1);
    if (halvings > MAX_HALVINGS) return false;

    if (t->is_new) arrange_factors(t, s, site);
    t->mixes = would_mix(t, s, site);
    const bool may_factor = !F->is_judged || has_single_factors(F);
    t->estimator =
        take_estimator(s, &site->kept, F->LU_buffer, may_factor && !t->mixes && site->fallback_level == 0);
    t->columns = take_host_visible(&site->kept, may_factor ? n * (int64_t)sizeof(extent) : 0);
    t->refiner = take_refiner(&site->kept, left(t->e.B, imin(t->e.B.cols, widest)), t->mixes, widest);

    const matrix D = packed_like(left(F->LU_buffer, t->refiner.B.cols), t->refiner.correction, 1);
    site->largest_step = solving_step(s, t->e.trans, F->LU_buffer, F->system.ipiv, D);
    site->largest_step.factors = may_factor;
    return true;
}

/* The scaled matrix has entries near 1. Fails if those of the factors are so much larger that their rounding
 * errors, and not the matrix, may be what is wrong. */
static bool check_growth(task *t)
{
    const matrix LU = t->factors->system.LU;
    measure(&t->s, t->columns, unscaled(LU));
    if (!catch_up(&t->s)) return true;
    int32_t highest = 0;
    for (int64_t j = 0; j < LU.cols; j++) highest = (int32_t)imax(highest, t->columns[j].highest);
    const double growth = ldexp(1, highest);
    return growth <= fmax(1 / sqrt(unit_roundoff(LU.type)), (double)LU.rows) ||
           fail(&t->factors->verdict, DLU_INACCURATE,
                "pivot growth has ruined the factors: their entries reach %.0e times A's", growth);
}

static void factor(task *t, dlu_type type)
{
    dlu_factors *F = t->factors;
    linear_system *system = &F->system;
    F->is_judged = false;
    F->rcond = 0;
    forget_failure(&F->verdict);
    system->LU = F->LU_buffer;
    system->LU.type = type;

    call step = factoring_step(&t->s, system->LU, system->ipiv);
    step.options.no_pivoting = F->options.no_pivoting;
    step.options.block_size = F->options.block_size;
    if (F->options.arithmetic == DLU_NATIVE_ARITHMETIC) step.options.arithmetic = DLU_NATIVE_ARITHMETIC;
    convert(&t->s, system->LU, ASSIGN, system->S);
    const int32_t info = run_step(&t->s, step);
    if (info > 0 && system->is_finite && !has_single_factors(F)) check_growth(t);
    report_info(&F->verdict, info, system->LU.rows);
}

/* Estimates rcond, and finds the first reason to distrust the factors. */
static void judge(task *t, const outcome *o)
{
    dlu_factors *F = t->factors;
    const linear_system *system = &F->system;
    const double u = unit_roundoff(t->A.type);
    if (!system->is_finite) fail(&F->verdict, DLU_INACCURATE, "A holds NaN or Inf");
    F->rcond = NAN;
    if (has_failed(&F->verdict)) return;

    F->rcond = estimate_rcond(&t->s, t->estimator, false, system->LU, system->ipiv, system->norm);
    /* The probe has measured by how much single-precision factors misjudge the inverse. */
    if (has_single_factors(F))
        F->rcond = fmin(F->rcond / o->probe_growth, 1);
    else if (o->probe_passed && F->rcond > u)
        F->rcond =
            confirm_rcond(&t->s, &t->refiner, system, witness_of(&t->s, t->estimator, system->LU), F->rcond);

    if (!o->probe_passed) check_growth(t);
    if (!o->probe_passed && o->probe_first_error > sqrt(u))
        fail(&F->verdict, DLU_INACCURATE,
             "pivot growth has ruined the factors: a solve has a backward error of %.1e",
             o->probe_first_error);
    if (!(F->rcond > u))
        fail(&F->verdict, DLU_INACCURATE, "A is singular to working precision: rcond = %.1e", F->rcond);
    if (!o->probe_passed)
        fail(&F->verdict, DLU_INACCURATE,
             "refinement does not converge: the pivot growth is too large for rcond = %.1e", F->rcond);
}

/* Solves for the first columns with factors of this type, which are made and judged if they are not there.
 * Returns whether all is well. */
static bool attempt(task *t, dlu_type type, matrix B, outcome *o)
{
    dlu_factors *F = t->factors;
    const bool is_fresh = !F->is_judged || F->system.LU.type != type;
    if (is_fresh) factor(t, type);
    if (F->verdict.status != DLU_SINGULAR && (is_fresh || B.cols > 0)) {
        *o = refine(&t->s, &t->refiner, &F->system, t->e.trans, B, is_fresh);
        if (has_single_factors(F) && !(o->converged && (o->probe_passed || !is_fresh))) return false;
        if (is_fresh && is_sound(&t->s)) judge(t, o);
    }
    const bool is_well = !has_failed(&F->verdict);
    if (is_fresh) F->is_judged = is_sound(&t->s) && (is_well || !has_single_factors(F));
    return is_well;
}

static void add_outcome(outcome *all, outcome part)
{
    all->steps = (int32_t)imax(all->steps, part.steps);
    if (part.error > all->error || isnan(part.error)) all->error = part.error;
    all->is_b_finite &= part.is_b_finite;
}

/* X is written piece by piece, but only once the factors are settled and every step has its memory. */
static outcome solve_all(task *t)
{
    session *s = &t->s;
    const dlu_factors *F = t->factors;
    const matrix B = t->e.B, X = t->refiner.X;
    outcome o = {.is_b_finite = true};
    if (!(t->mixes && F->system.is_finite && attempt(t, narrowed(B.type), left(B, X.cols), &o)) &&
        is_sound(s))
        attempt(t, B.type, left(B, X.cols), &o);
    if (F->verdict.status == DLU_SINGULAR) return (outcome){.error = INFINITY};

    if (B.cols > X.cols) {
        const matrix last = left(F->system.LU, (B.cols - 1) % X.cols + 1);
        reserve_step(s, solving_step(s, t->e.trans, F->system.LU, F->system.ipiv,
                                     packed_like(last, t->refiner.correction, 1)));
    }
    for (int64_t j = 0; j < B.cols && is_sound(s); j += X.cols) {
        const int64_t cols = imin(X.cols, B.cols - j);
        if (j > 0)
            add_outcome(&o, refine(s, &t->refiner, &F->system, t->e.trans, left(beyond(B, j), cols), false));
        transfer(s, left(beyond(t->e.X, j), cols), left(X, cols));
    }
    return o;
}

static void conclude(const task *t, outcome o)
{
    const dlu_factors *F = t->factors;
    failure *f = &t->s.handle->failure;
    dlu_report *report = t->e.report;
    if (!catch_up(&t->s)) return;
    if (report)
        *report = (dlu_report){report->size, o.steps,           F->rcond,
                               o.error,      F->system.LU.type, F->system.is_equilibrated};

    if (has_failed(&F->verdict)) *f = F->verdict;
    if (!o.is_b_finite) fail(f, DLU_INACCURATE, "B holds NaN or Inf");
    if (isnan(o.error)) fail(f, DLU_INACCURATE, "X overflows");
    if (o.error > tolerance(t->A))
        fail(f, DLU_INACCURATE,
             "refinement stopped at a backward error of %.1e, from pivot growth or underflow", o.error);
}

static void work(task *t)
{
    dlu_factors *F = t->factors;
    const home wanted = t->is_new ? EITHER_HOME : F->on_device ? DEVICE_HOME : HOST_HOME;
    outcome o = {.is_b_finite = true};
    if (is_empty(t->A)) {
        F->system.S.A = F->system.LU = t->A;
        F->rcond = 1;
    } else if (place(&t->s, wanted, arrange, t, t->lasts ? &F->memory : NULL)) {
        if (t->is_new) {
            F->on_device = t->s.on_device;
            transfer(&t->s, t->A_at_home, t->A);
            equilibrate(&t->s, t->equilibrator, &F->system, t->A_at_home);
        }
        if (is_sound(&t->s)) o = solve_all(t);
    }
    conclude(t, o);
}

static bool open_task(task *t, dlu_handle *handle, const dlu_options *options)
{
    call typical = {t->is_new, true, t->e.trans, {[OPERAND_A] = t->A, [OPERAND_B] = t->e.B}, *options};
    if (t->factors->on_device && options->mode == DLU_CPU) typical.options.mode = DLU_NATIVE;
    if (t->is_new && !t->lasts && options->mode == DLU_AUTO && pays_to_solve_on_cpu(t->A, t->e.B))
        typical.options.mode = DLU_CPU;
    const named_matrix operands[] = {{t->is_new ? "A" : "factors", t->A}, {"B", t->e.B}, {"X", t->e.X}, {0}};
    return open_session(&t->s, handle, &typical, operands);
}

void solve_once(dlu_handle *handle, matrix A, equations e, const dlu_options *options)
{
    dlu_factors factors = {.options = *options};
    task t = {.factors = &factors, .A = A, .is_new = true, .e = e};
    if (open_task(&t, handle, options)) work(&t);
    close_session(&t.s);
}

dlu_factors *make_factors(dlu_handle *handle, matrix A, dlu_report *report, const dlu_options *options)
{
    dlu_factors *F = malloc(sizeof *F);
    if (!F) {
        fail(&handle->failure, DLU_NO_MEMORY, "no host memory for the factors");
        return NULL;
    }
    *F = (dlu_factors){.options = *options};
    task t = {.factors = F,
              .A = A,
              .is_new = true,
              .lasts = true,
              .e = {DLU_NO_TRANS, left(A, 0), left(A, 0), report}};
    if (open_task(&t, handle, options)) work(&t);
    close_session(&t.s);
    if (handle->failure.status == DLU_OK || handle->failure.status == DLU_INACCURATE) return F;
    free_factors(handle, F);
    return NULL;
}

void solve_with_factors(dlu_handle *handle, dlu_factors *factors, equations e, const dlu_options *options)
{
    task t = {.factors = factors, .A = matrix_of(factors), .e = e};
    if (open_task(&t, handle, options)) work(&t);
    close_session(&t.s);
}

/* No work on them is queued, since careful calls block. They go even if the GPU has failed. */
void free_factors(dlu_handle *handle, dlu_factors *factors)
{
    const char *on_device = factors->memory.start[DEVICE_AREA];
    if (on_device && !check_reach(handle, "factors", gpu_memory_kind(handle->gpu, on_device))) return;
    const bool began = on_device && gpu_begin(handle->gpu, NULL);
    release_workspace(&factors->memory, handle->gpu);
    if (began) gpu_end(handle->gpu);
    free(factors);
}

matrix matrix_of(const dlu_factors *factors) { return factors->system.S.A; }
