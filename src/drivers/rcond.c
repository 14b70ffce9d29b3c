#include "rcond.h"

#include "cpu/lacn2.h"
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

static bool forms_inverse(estimator e) { return e.B.cols > 1; }

/* |op(A)^-1|_1 2^shift, or less. NaN if a solve is not finite. */
static double estimate_norm(const context *c, estimator e, bool transposes, matrix LU, matrix ipiv,
                            int32_t shift)
{
    const matrix x = packed_like(left(LU, 1), e.x, 1), b = packed_like(x, e.B.data, 1);
    lacn2_state state = {0};
    step solve;
    if (!prepare_solve(&solve, c, LU, ipiv, b)) return NAN;

    for (lacn2(&state, x, e.v, e.signs); state.kase != FINISHED; lacn2(&state, x, e.v, e.signs)) {
        if (shift) cpu_convert(NULL, x, ASSIGN, (scaled){x, .cols = {&shift, 1}});
        transfer(c, b, x);
        solve_again(&solve, (state.kase == WANTS_ADJOINT) != transposes ? DLU_CONJ_TRANS : DLU_NO_TRANS);
        transfer(c, x, b);
        if (!wait_for_gpu(c)) return NAN;

        extent solution = {0};
        cpu_measure(NULL, &solution, unscaled(x));
        if (!isfinite(solution.sum)) return NAN;
    }
    return state.estimate;
}

/* The interchanges would change neither norm. */
static double norm_of_inverse(const context *c, estimator e, bool transposes, matrix LU, matrix ipiv)
{
    const matrix X = packed_like(LU, e.B.data, 1);
    step for_scratch;
    if (!prepare_solve(&for_scratch, c, LU, ipiv, X)) return NAN;
    overwrite(c, X, IDENTITY);
    for (int upper = 0; upper <= 1; upper++)
        trsm(executor_in(&for_scratch), factor_of(transposes ? DLU_TRANS : DLU_NO_TRANS, LU, upper), X);
    return one_norm(c, e.columns, X);
}

double estimate_rcond(const context *c, estimator e, bool transposes, matrix LU, matrix ipiv, double norm)
{
    /* The right-hand sides take half of A's scale, so that both they and the solutions are far from the ends
     * of the type's range. */
    const int32_t shift = abs(ilogb(norm)) > 32 ? ilogb(norm) / 2 : 0;
    const double found = forms_inverse(e) && !shift ? norm_of_inverse(c, e, transposes, LU, ipiv)
                                                    : estimate_norm(c, e, transposes, LU, ipiv, shift);
    return found > 0 ? 1 / found / ldexp(norm, -shift) : 0;
}

matrix witness_of(const context *c, estimator e, matrix LU)
{
    if (!forms_inverse(e)) {
        const matrix v = packed_like(left(LU, 1), e.v, 1), b = packed_like(v, e.B.data, 1);
        transfer(c, b, v);
        return b;
    }
    int64_t largest = 0;
    for (int64_t j = 0; j < LU.cols; j++) largest = e.columns[j].sum > e.columns[largest].sum ? j : largest;
    return block(packed_like(LU, e.B.data, 1), 0, largest, LU.rows, 1);
}
