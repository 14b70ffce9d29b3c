/* The reciprocal condition number, from a caller's factors. */
#include "rcond.h"
#include "routines.h"
#include "tuning/host.h"

#include <float.h>

typedef struct gecon_call {
    matrix given;
    dlu_norm norm;
    double anorm, *rcond;
    matrix LU, ipiv;
    extent *columns;
    estimator estimator;
} gecon_call;

static bool lay_out(void *call, context *c, int fallback_level, lu_call *largest_step)
{
    gecon_call *k = call;
    arena *a = &c->memory.for_call;
    k->LU = take_if_needed(c, a, k->given);
    k->columns = take_host_visible(a, k->LU.cols * (int64_t)sizeof(extent));
    k->ipiv = take_matrix(a, DLU_F32, DLU_COL_MAJOR, k->LU.rows, 1);
    k->estimator = take_estimator(c, k->LU, fallback_level == 0);
    *largest_step = solving(DLU_NO_TRANS, k->LU, k->ipiv, k->estimator.B);
    return fallback_level <= 1;
}

/* Interchanges change neither norm of the inverse, so the solves make none. */
static double rcond_of(const gecon_call *k, const context *c, int32_t *info)
{
    const int64_t n = k->LU.rows;
    for (int32_t i = 0; i < n; i++) k->estimator.signs[i] = i + 1;
    transfer(c, k->ipiv, words(k->estimator.signs, n));
    transfer(c, k->LU, k->given);

    *info = find_info(c, k->LU, k->ipiv, words(NULL, 0));
    if (isnan(k->anorm) || !is_sound(c)) return NAN;

    double rcond = 0;
    if (*info == 0 && k->anorm > 0 && k->anorm <= DBL_MAX) {
        estimation s =
            open_estimation(c, k->estimator, k->norm == DLU_INFINITY_NORM, k->LU, k->ipiv, k->anorm);
        rcond = finish_estimation(&s);
    }
    return rcond == 0 && isnan(one_norm(c, k->columns, k->LU)) ? NAN : rcond;
}

static void run(void *call, context *c)
{
    const gecon_call *k = call;
    int32_t info = 0;
    const double rcond = is_empty(k->given) ? 1 : rcond_of(k, c, &info);
    if (is_sound(c)) *k->rcond = rcond;
    report_info(c->failure, info, k->given.rows);
}

void run_gecon(context *c, matrix LU, dlu_norm norm, double anorm, double *rcond)
{
    run_steps(c, (routine_of_steps){&(gecon_call){LU, norm, anorm, .rcond = rcond},
                                    prefers_gpu(false, LU, locate(c, "LU", LU), left(LU, 1)), EITHER_SIDE,
                                    is_empty(LU) ? NULL : lay_out, run});
}
