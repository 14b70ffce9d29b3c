#include "rcond.h"

#include "lu/getrs.h"
#include "tuning/careful.h"

#include <stdlib.h>

estimator take_estimator(context *c, matrix A, bool may_invert)
{
    arena *a = &c->memory.for_call;
    const bool inverts = may_invert && a->on_device && pays_to_form_inverse(gpu_profile(c->gpu), A);
    const int64_t n = A.rows, cols = inverts ? n : 1, column_bytes = n * element_bytes(A.type);
    estimator e = {.x = take_host_visible(a, column_bytes)};
    e.v = take_host_visible(a, column_bytes);
    e.signs = take_host_visible(a, n * (int64_t)sizeof(int32_t));
    e.B = packed_like(left(A, cols), take_compute_side(a, cols * column_bytes), 1);
    e.columns = take_host_visible(a, inverts ? n * (int64_t)sizeof(extent) : 0);
    return e;
}

static bool inverts(const estimation *s) { return forms_inverse(s->e) && !s->shift; }
static matrix inverse_of(const estimation *s) { return packed_like(s->LU, s->e.B.data, 1); }
static matrix column_at(const estimation *s, void *data) { return packed_like(left(s->LU, 1), data, 1); }

static void ask_lacn2(estimation *s) { lacn2(&s->state, column_at(s, s->e.x), s->e.v, s->e.signs); }

estimation open_estimation(const context *c, estimator e, bool transposes, matrix LU, matrix ipiv,
                           double norm)
{
    /* The right-hand sides take half of A's scale, so that both they and the solutions are far from the ends
     * of the type's range. */
    const int exponent = norm > 0 && isfinite(norm) ? ilogb(norm) : 0;
    estimation s = {c, e, transposes, LU, ipiv, norm, .shift = abs(exponent) > 32 ? exponent / 2 : 0};
    if (!inverts(&s)) ask_lacn2(&s);
    return s;
}

void join_inverse(estimation *s)
{
    if (!s->is_forked) return;
    gpu_wait(s->c->gpu, MAIN_STREAM, PANEL_STREAM); /* the inverse is there */
    measure(s->c, s->e.columns, unscaled(inverse_of(s)));
    s->is_forked = false;
}

void invert_beside(estimation *s, const step *solve)
{
    const context *c = s->c;
    const matrix X = inverse_of(s);
    join_inverse(s);
    if (!inverts(s) || s->is_pending) return;
    overwrite(c, X, IDENTITY);
    gpu_wait(c->gpu, PANEL_STREAM, MAIN_STREAM); /* the factors and the identity are there */
    getrs_partly_permuted(on_stream(c->gpu, PANEL_STREAM, solve->plan.scratch),
                          s->transposes ? DLU_TRANS : DLU_NO_TRANS, s->LU, (pivots){0}, X, 0);
    s->is_pending = s->is_forked = true;
}

static dlu_trans wanted_trans(const estimation *s)
{
    return (s->state.kase == WANTS_ADJOINT) != s->transposes ? DLU_CONJ_TRANS : DLU_NO_TRANS;
}

/* The solve that lacn2 wants, together with that for D, which may have no columns. */
static void queue_product(estimation *s, step *solve, matrix D)
{
    const context *c = s->c;
    const matrix x = column_at(s, s->e.x), b = column_at(s, s->e.B.data);
    const matrix all = D.cols > 0 ? left(D, D.cols + 1) : b;
    if (s->shift) cpu_convert(NULL, x, ASSIGN, (scaled){x, .cols = shared_shift(s->shift)});
    transfer(c, b, x);
    if (D.cols > 0) convert(c, beyond(all, D.cols), ASSIGN, unscaled(b));
    solve_for(solve, wanted_trans(s), all, D.cols);
    if (D.cols > 0) convert(c, b, ASSIGN, unscaled(beyond(all, D.cols)));
    transfer(c, x, b);
    s->is_pending = true;
}

/* Hands lacn2 the pending solution, if there is one. Returns whether it wants another. */
static bool wants_product(estimation *s)
{
    if (s->is_pending) {
        extent solution = {.sum = NAN};
        if (wait_for_passes(s->c)) cpu_measure(NULL, &solution, unscaled(column_at(s, s->e.x)));
        if (isfinite(solution.sum))
            ask_lacn2(s);
        else
            s->state = (lacn2_state){FINISHED, .estimate = NAN};
    }
    s->is_pending = false;
    return s->state.kase != FINISHED;
}

matrix widest_solve(const estimation *s, matrix D)
{
    if (!inverts(s)) return left(D, D.cols + 1);
    return D.cols > s->LU.cols ? D : inverse_of(s);
}

void solve_beside(estimation *s, step *solve, dlu_trans trans, matrix D)
{
    if (trans == DLU_TRANS && !is_complex(D.type)) trans = DLU_CONJ_TRANS;
    if (inverts(s)) {
        solve_for(solve, trans, D, D.cols);
        return;
    }
    if (s->is_wanted && wants_product(s) && wanted_trans(s) != trans) queue_product(s, solve, left(D, 0));
    if (wants_product(s) && wanted_trans(s) == trans)
        queue_product(s, solve, D);
    else
        solve_for(solve, trans, D, D.cols);
}

/* |op(A)^-1|_1 2^shift, or less. NaN if a solve is not finite. */
static double norm_of_inverse(estimation *s)
{
    step solve;
    if (inverts(s)) {
        if (!s->is_pending && prepare_solve(&solve, s->c, s->LU, s->ipiv, inverse_of(s)))
            invert_beside(s, &solve);
        join_inverse(s);
        return wait_for_passes(s->c) ? largest_sum(s->e.columns, s->LU.cols) : NAN;
    }
    if (!prepare_solve(&solve, s->c, s->LU, s->ipiv, column_at(s, s->e.B.data))) return NAN;
    while (wants_product(s)) queue_product(s, &solve, left(s->LU, 0));
    return s->state.estimate;
}

double finish_estimation(estimation *s)
{
    const double found = norm_of_inverse(s);
    return found > 0 ? 1 / found / ldexp(s->norm, -s->shift) : 0;
}

matrix witness_of(const estimation *s)
{
    const extent *columns = s->e.columns;
    if (!inverts(s)) {
        const matrix b = column_at(s, s->e.B.data);
        transfer(s->c, b, column_at(s, s->e.v));
        return b;
    }
    int64_t largest = 0;
    for (int64_t j = 0; j < s->LU.cols; j++) largest = columns[j].sum > columns[largest].sum ? j : largest;
    return block(inverse_of(s), 0, largest, s->LU.rows, 1);
}
