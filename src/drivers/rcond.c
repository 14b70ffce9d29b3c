#include "rcond.h"

#include "base/numbers.h"
#include "cpu/lacn2.h"
#include "tuning/careful.h"

#include <stdlib.h>

estimator take_estimator(const session *s, room *r, matrix A, bool may_invert)
{
    const bool inverts = may_invert && r->on_device && pays_to_form_inverse(gpu_profile(s->handle->gpu), A);
    const dlu_type type = A.type;
    const int64_t n = A.rows, cols = inverts ? n : 1;
    estimator e = {.x = take_host_visible(r, n * element_bytes(type))};
    e.v = take_host_visible(r, n * element_bytes(type));
    e.signs = take_host_visible(r, n * (int64_t)sizeof(int32_t));
    e.at_home = packed_like(left(A, cols), take_compute_side(r, n * cols * element_bytes(type)), 1);
    e.columns = take_host_visible(r, inverts ? n * (int64_t)sizeof(extent) : 0);
    return e;
}

/* |op(A)^-1|_1 2^shift, or less. NaN if a solve is not finite. */
static double estimate_norm(session *s, estimator e, bool transposes, matrix LU, matrix ipiv, int32_t shift)
{
    const matrix x = packed_like(left(LU, 1), e.x, 1), at_home = packed_like(x, e.at_home.data, 1);
    dialogue d = {0};

    for (lacn2(&d, x, e.v, e.signs); d.wish != FINISHED; lacn2(&d, x, e.v, e.signs)) {
        const bool adjoint = (d.wish == WANTS_ADJOINT) != transposes;
        if (shift) cpu_convert(NULL, x, ASSIGN, (scaled){x, .cols = {&shift, 1}});
        transfer(s, at_home, x);
        solve_at_home(s, adjoint ? DLU_CONJ_TRANS : DLU_NO_TRANS, LU, ipiv, at_home);
        transfer(s, x, at_home);
        if (!catch_up(s)) return NAN;

        extent solution = {0};
        cpu_measure(NULL, &solution, unscaled(x));
        if (!isfinite(solution.sum)) return NAN;
    }
    return d.estimate;
}

static double norm_of_inverse(session *s, estimator e, bool transposes, matrix LU, matrix ipiv)
{
    const matrix X = packed_like(LU, e.at_home.data, 1);
    overwrite(s, X, IDENTITY);
    solve_at_home(s, transposes ? DLU_TRANS : DLU_NO_TRANS, LU, ipiv, X);
    measure(s, e.columns, unscaled(X));
    return catch_up(s) ? largest_sum(e.columns, X.cols) : NAN;
}

double estimate_rcond(session *s, estimator e, bool transposes, matrix LU, matrix ipiv, double norm)
{
    /* The right-hand sides take half of A's scale, so that both they and the solutions are far from the ends
     * of the type's range. */
    const int32_t shift = abs(ilogb(norm)) > 32 ? ilogb(norm) / 2 : 0;
    const double found = e.columns && !shift ? norm_of_inverse(s, e, transposes, LU, ipiv)
                                             : estimate_norm(s, e, transposes, LU, ipiv, shift);
    return found > 0 ? 1 / found / ldexp(norm, -shift) : 0;
}

matrix witness_of(session *s, estimator e, matrix LU)
{
    if (!e.columns) {
        const matrix v = packed_like(left(LU, 1), e.v, 1), at_home = packed_like(v, e.at_home.data, 1);
        transfer(s, at_home, v);
        return at_home;
    }
    int64_t largest = 0;
    for (int64_t j = 0; j < LU.cols; j++) largest = e.columns[j].sum > e.columns[largest].sum ? j : largest;
    return block(packed_like(LU, e.at_home.data, 1), 0, largest, LU.rows, 1);
}
