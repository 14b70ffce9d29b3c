#include "estimate.h"

#include "numbers.h"

#include <lapacke.h>
#include <stdlib.h>

estimator take_estimator(room *r, dlu_type type, int64_t n)
{
    estimator e = {.x = take_near(r, n * element_bytes(type))};
    e.v = take_near(r, n * element_bytes(type));
    e.at_home = take_at_home(r, n * element_bytes(type));
    e.signs = take_near(r, n * (int64_t)sizeof(int32_t));
    return e;
}

typedef struct dialogue {
    enum { FINISHED, WANTS_PRODUCT, WANTS_ADJOINT } wish;
    double estimate;
    lapack_int saved[3];
} dialogue;

static void ask_lapack(dialogue *d, estimator e, matrix x)
{
    const lapack_int n = (lapack_int)x.rows;
    lapack_int wish = (lapack_int)d->wish;
    float single = (float)d->estimate;
    switch (x.type) {
    case DLU_F32: LAPACKE_slacn2_work(n, e.v, e.x, e.signs, &single, &wish, d->saved); break;
    case DLU_F64: LAPACKE_dlacn2_work(n, e.v, e.x, e.signs, &d->estimate, &wish, d->saved); break;
    case DLU_COMPLEX_F32: LAPACKE_clacn2_work(n, e.v, e.x, &single, &wish, d->saved); break;
    case DLU_COMPLEX_F64: LAPACKE_zlacn2_work(n, e.v, e.x, &d->estimate, &wish, d->saved); break;
    }
    if (is_single(x.type)) d->estimate = single;
    d->wish = wish == 0 ? FINISHED : wish == 1 ? WANTS_PRODUCT : WANTS_ADJOINT;
}

double estimate_rcond(session *s, estimator e, bool transposes, matrix LU, matrix ipiv, double norm)
{
    const matrix x = packed_like(left(LU, 1), e.x, 1), at_home = packed_like(x, e.at_home, 1);
    /* The right-hand sides take half of A's scale, so that both they and the solutions are far from the ends
     * of the type's range. */
    const int32_t shift = abs(ilogb(norm)) > 32 ? ilogb(norm) / 2 : 0;
    dialogue d = {0};

    for (ask_lapack(&d, e, x); d.wish != FINISHED; ask_lapack(&d, e, x)) {
        const bool adjoint = (d.wish == WANTS_ADJOINT) != transposes;
        if (shift) cpu_convert(NULL, x, ASSIGN, (scaled){x, .cols = {&shift, 1}});
        transfer(s, at_home, x);
        solve_at_home(s, adjoint ? DLU_CONJ_TRANS : DLU_NO_TRANS, LU, ipiv, at_home);
        transfer(s, x, at_home);
        if (!catch_up(s)) return 0;

        extent solution = {0};
        cpu_measure(NULL, &solution, unscaled(x));
        if (!isfinite(solution.sum)) return 0;
    }
    return d.estimate > 0 ? 1 / d.estimate / ldexp(norm, -shift) : 0;
}
