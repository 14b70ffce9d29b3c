#include "scenario.h"

#include "entries.h"
#include "residual.h"
#include "verify.h"

#include <cblas.h>
#include <stdlib.h>

static const double UNWRITTEN = -7;

static const char *const NAMES[ENTRY_POINTS] = {
    "getrf", "getrs",          "gesv",  "getrf_batched", "getrf_pointers", "getrs_batched", "getrs_pointers",
    "solve", "solve_factored", "lange", "gecon",         "getri",          "logdet",        "copy"};

scenario scenario_of(problem p, sketch k)
{
    const entry_point e = k.entry;
    p.name = NAMES[e];
    p = takes_rectangles(e)
            ? factoring(p, k.rows, k.cols)
            : solving(p, e == CALL_GESV ? GESV : GETRS, k.rows, takes_right_sides(e) ? k.cols : 0);
    if (!is_batched(e)) return (scenario){e, .t = {.p = p}};

    const batch_problem b = batch_of(p, k.count);
    const bool is_listed = e == CALL_GETRF_POINTERS || e == CALL_GETRS_POINTERS;
    return (scenario){e, .b = is_listed ? listed_in(b, p.memory[ARRAY_A]) : b};
}

static bool has_x(const scenario *s) { return refines(s->entry) || s->entry == CALL_COPY; }

void open_scenario(scenario *s)
{
    if (is_batched(s->entry)) {
        open_batch(&s->b);
    } else if (refines(s->entry)) {
        const bool in_place = s->t.in_place;
        s->t = open_trial(s->p, s->p.n, s->p.nrhs);
        s->t.in_place = in_place;
    } else {
        open_problem(&s->p);
        if (has_x(s)) s->t.X = create_array("X", s->p.A.given, s->p.memory[ARRAY_B], s->p.A.margin);
    }
}

void close_scenario(const scenario *s)
{
    if (is_batched(s->entry))
        close_batch(&s->b);
    else if (has_x(s))
        close_trial(&s->t);
    else
        close_problem(&s->p);
}

/* The routines that take a norm take the one that goes with the seed. */
static dlu_norm norm_of(const problem *p) { return p->seed % 2 ? DLU_INFINITY_NORM : DLU_ONE_NORM; }
static matrix for_norm(const problem *p, matrix A) { return norm_of(p) == DLU_ONE_NORM ? A : transposed(A); }

static dlu_status call_other(scenario *s)
{
    const problem *p = &s->p;
    const matrix A = p->A.placed, X = s->t.X.placed;
    const int32_t *ipiv = integers(p->ipiv.placed);
    dlu_handle *h = p->handle;
    const dlu_options *o = &p->options;
    switch (s->entry) {
    case CALL_LANGE: return dlu_lange(h, p->type, norm_of(p), p->m, p->n, A.data, A.ld, &s->value, o);
    case CALL_GECON: return dlu_gecon(h, p->type, norm_of(p), p->n, A.data, A.ld, 1, &s->value, o);
    case CALL_GETRI: return dlu_getri(h, p->type, p->n, A.data, A.ld, ipiv, integers(p->info.placed), o);
    case CALL_LOGDET: return dlu_logdet(h, p->type, p->n, A.data, A.ld, ipiv, &s->sign, &s->value, o);
    default: return dlu_copy(h, p->type, p->m, p->n, A.data, A.ld, X.data, X.ld, o);
    }
}

static void run_refined(scenario *s)
{
    trial *t = &s->t;
    if (s->entry == CALL_SOLVE_FACTORED && !t->factors) {
        send_array(&t->X);
        factor_trial(t);
        if (t->p.status != DLU_OK) {
            receive_results(&t->p);
            receive_array(&t->X);
            return;
        }
    }
    run_trial(t);
}

void run_scenario(scenario *s)
{
    s->sign = s->value = UNWRITTEN;
    if (is_plain(s->entry)) {
        run_problem(&s->p);
    } else if (is_batched(s->entry)) {
        run_batch_problem(&s->b);
    } else if (refines(s->entry)) {
        run_refined(s);
    } else {
        send_inputs(&s->p);
        if (has_x(s)) send_array(&s->t.X);
        s->p.status = call_other(s);
        receive_results(&s->p);
        if (has_x(s)) receive_array(&s->t.X);
    }
}

static void verify_norm(const scenario *s)
{
    const double truth = one_norm_of(for_norm(&s->p, s->p.A.given));
    EXPECT(fabs(s->value - truth) <= 1e-9 * truth, "the norm is %g, not %g", s->value, truth);
}

static matrix identity_like(matrix A)
{
    const matrix E = widest_copy(A);
    for (int64_t e = 0; e < E.rows * E.cols; e++) set_entry(E, e % E.rows, e / E.rows, e % (E.rows + 1) == 0);
    return E;
}

/* With anorm = 1, rcond is the reciprocal of a lower bound on the inverse's norm. */
static void verify_estimate(const scenario *s)
{
    const int n = (int)s->p.n;
    if (n == 0) return;
    const matrix LU = widest_copy(s->p.A.given), X = identity_like(LU);
    const number one = 1;
    cblas_ztrsm(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, n, n, &one, LU.data, n, X.data,
                n);
    cblas_ztrsm(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n, n, &one, LU.data, n,
                X.data, n);
    const double truth = 1 / one_norm_of(for_norm(&s->p, X));
    EXPECT(s->value > 0.99 * truth && s->value < 10 * truth, "rcond = %g, but it is %g", s->value, truth);
    free(LU.data), free(X.data);
}

/* X A = I, which is the side that LAPACK's order of work bounds. */
static void verify_inverse(const problem *p)
{
    const matrix E = identity_like(p->A.given);
    const double units =
        solve_error(DLU_TRANS, p->A.given, integers(p->ipiv.given), E, transposed(p->A.result)) /
        epsilon(p->type);
    EXPECT(units <= 8 + sqrt((double)p->n), "backward error of the inverse is %.3g eps", units);
    CHECK(*integers(p->info.result) == 0);
    free(E.data);
}

static void verify_determinant(const scenario *s)
{
    const problem *p = &s->p;
    number sign = 1;
    double log_abs = 0;
    for (int64_t i = 0; i < p->n; i++) {
        const number u = entry(p->A.given, i, i);
        sign *= (integers(p->ipiv.given)[i] == i + 1 ? u : -u) / cabs(u);
        log_abs += log(cabs(u));
    }
    const matrix found = {(char *)&s->sign, 1, 1, 1, p->type, DLU_COL_MAJOR, false};
    const double allowed = 4 * (double)(p->n + 1) * epsilon(p->type);
    CHECK(cabs(entry(found, 0, 0) - sign) <= allowed && fabs(s->value - log_abs) <= allowed * (1 + log_abs));
}

static void verify_copy(const trial *t)
{
    array copy = t->p.A;
    copy.result = t->X.result;
    expect_unchanged(&copy);
}

static void verify_other(const scenario *s)
{
    expect_status(&s->p, DLU_OK, "");
    if (s->p.status != DLU_OK) return;
    if (s->entry != CALL_GETRI) expect_unchanged(&s->p.A);
    expect_unchanged(&s->p.ipiv);
    switch (s->entry) {
    case CALL_LANGE: verify_norm(s); break;
    case CALL_GECON: verify_estimate(s); break;
    case CALL_GETRI: verify_inverse(&s->p); break;
    case CALL_LOGDET: verify_determinant(s); break;
    default: verify_copy(&s->t);
    }
}

void verify_scenario(const scenario *s)
{
    if (is_plain(s->entry))
        verify(&s->p);
    else if (is_batched(s->entry))
        verify_batch(&s->b);
    else if (!refines(s->entry))
        verify_other(s);
    else if (s->p.entries == singular_entries && s->p.n > 0)
        expect_scenario_refused(s, DLU_SINGULAR, "is zero");
    else
        expect_solved(&s->t);
}

void check_scenario(scenario s)
{
    open_scenario(&s);
    run_scenario(&s);
    verify_scenario(&s);
    close_scenario(&s);
}

void expect_scenario_refused(const scenario *s, dlu_status status, const char *cause)
{
    expect_refusal(&s->p, status, cause);
    if (has_x(s)) expect_unchanged(&s->t.X);
    CHECK(s->value == UNWRITTEN && s->sign == UNWRITTEN);
}

uint64_t scenario_fingerprint(const scenario *s)
{
    const double scalars[] = {s->value, creal(s->sign), cimag(s->sign)};
    return fingerprint(&s->p) + (has_x(s) ? array_fingerprint(&s->t.X) : 0) +
           hash_of(scalars, sizeof scalars);
}
