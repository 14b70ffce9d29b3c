/* Numbers that describe a matrix: its norm, its condition and its determinant. */
#include "base/numbers.h"
#include "rcond.h"
#include "routines.h"

typedef struct inquiry {
    session s;
    matrix given, given_ipiv;
    matrix A, ipiv; /* at home */
    extent *columns;
    estimator estimator;
} inquiry;

static bool open_inquiry(inquiry *q, dlu_handle *handle, const call *typical, const char *name)
{
    const named_matrix operands[] = {{name, q->given}, {"ipiv", q->given_ipiv}, {0}};
    return open_session(&q->s, handle, typical, operands);
}

static bool arrange_for_norm(void *context, const session *s, memory_layout *site)
{
    inquiry *q = context;
    q->A = take_if_away(s, &site->kept, q->given);
    q->columns = take_host_visible(&site->kept, q->A.cols * (int64_t)sizeof(extent));
    site->largest_step.operands[OPERAND_A] = q->A;
    return site->fallback_level == 0;
}

static double one_norm(const inquiry *q)
{
    measure(&q->s, q->columns, unscaled(q->A));
    return catch_up(&q->s) ? largest_sum(q->columns, q->A.cols) : NAN;
}

void find_one_norm(dlu_handle *handle, matrix A, double *value, const dlu_options *options)
{
    inquiry q = {.given = A};
    double norm = 0;
    if (open_inquiry(&q, handle, &(call){.operands = {A}, .options = *options}, "A") && !is_empty(A)) {
        /* One pass does not repay a trip to the device. */
        const home wanted = is_on_host(gpu_memory_kind(handle->gpu, A.data)) ? HOST_HOME : EITHER_HOME;
        if (place(&q.s, wanted, arrange_for_norm, &q, NULL)) {
            transfer(&q.s, q.A, A);
            norm = one_norm(&q);
        }
    }
    if (is_sound(&q.s)) *value = norm;
    close_session(&q.s);
}

static bool arrange_for_rcond(void *context, const session *s, memory_layout *site)
{
    inquiry *q = context;
    const int64_t n = q->given.rows;
    arrange_for_norm(q, s, site);
    q->ipiv = take_matrix(&site->kept, DLU_F32, DLU_COL_MAJOR, n, 1);
    q->estimator = take_estimator(s, &site->kept, q->A, site->fallback_level == 0);
    site->largest_step = solving_step(s, DLU_NO_TRANS, q->A, q->ipiv, q->estimator.at_home);
    return site->fallback_level <= 1;
}

/* Interchanges change neither norm of the inverse, so the solves make none. */
static double rcond_of(inquiry *q, dlu_norm norm, double anorm, int32_t *info)
{
    session *s = &q->s;
    const int64_t n = q->A.rows;
    for (int32_t i = 0; i < n; i++) q->estimator.signs[i] = i + 1;
    transfer(s, q->ipiv, words(q->estimator.signs, n));
    transfer(s, q->A, q->given);

    *info = find_info(s, q->A, q->ipiv, words(NULL, 0));
    if (isnan(anorm) || !is_sound(s)) return NAN;

    double rcond = 0;
    if (*info == 0 && anorm > 0 && anorm <= DBL_MAX)
        rcond = estimate_rcond(s, q->estimator, norm == DLU_INFINITY_NORM, q->A, q->ipiv, anorm);
    return rcond == 0 && isnan(one_norm(q)) ? NAN : rcond;
}

void find_rcond(dlu_handle *handle, matrix LU, dlu_norm norm, double anorm, double *rcond,
                const dlu_options *options)
{
    inquiry q = {.given = LU};
    const call typical = {.solves = true, .operands = {LU, [OPERAND_B] = left(LU, 1)}, .options = *options};
    double found = 1;
    int32_t info = 0;
    if (open_inquiry(&q, handle, &typical, "LU") && !is_empty(LU) &&
        place(&q.s, EITHER_HOME, arrange_for_rcond, &q, NULL))
        found = rcond_of(&q, norm, anorm, &info);
    if (is_sound(&q.s)) *rcond = found;
    report_info(&handle->failure, info, LU.rows);
    close_session(&q.s);
}

/* As a row of a column-major matrix. */
static matrix diagonal_of(matrix A)
{
    return (matrix){A.data, 1, A.rows, A.ld + 1, A.type, DLU_COL_MAJOR, false};
}

static bool arrange_for_logdet(void *context, const session *s, memory_layout *site)
{
    inquiry *q = context;
    q->A = take_if_away(s, &site->kept, diagonal_of(q->given));
    q->ipiv = take_if_away(s, &site->kept, q->given_ipiv);
    return true;
}

/* long double holds the modulus of any entry, and sums many logarithms with no loss. */
static void multiply_out(matrix diagonal, const int32_t *ipiv, matrix sign, double *log_abs)
{
    long double complex phase = 1;
    long double logarithm = 0;
    for (int64_t i = 0; i < diagonal.cols; i++) {
        const long double complex d = get(diagonal, 0, i);
        const long double size = isnan(creall(d)) || isnan(cimagl(d)) ? NAN : cabsl(d);
        logarithm += logl(size);
        phase *= isinf(size) ? cexpl(I * cargl(d)) : size == 0 ? 0 : d / size;
        if (ipiv[i] != i + 1) phase = -phase;
    }
    put(sign, 0, 0, (cpu_number)(phase == 0 ? 0 : phase / cabsl(phase)));
    *log_abs = phase == 0 ? -INFINITY : (double)logarithm;
}

void find_logdet(dlu_handle *handle, matrix LU, matrix ipiv, matrix sign, double *log_abs,
                 const dlu_options *options)
{
    inquiry q = {.given = LU, .given_ipiv = ipiv};
    if (open_inquiry(&q, handle, &(call){.operands = {LU}, .options = *options}, "LU") &&
        place(&q.s, HOST_HOME, arrange_for_logdet, &q, NULL)) {
        transfer(&q.s, q.A, diagonal_of(LU));
        transfer(&q.s, q.ipiv, ipiv);
    }
    if (is_sound(&q.s)) {
        /* The square that has this diagonal. */
        const matrix square = {q.A.data, LU.rows, LU.rows, q.A.ld - 1, LU.type, DLU_COL_MAJOR, false};
        const pivots p = {(int32_t *)q.ipiv.data, .count = LU.rows};
        const int32_t info = cpu_find_info(square, p);
        if (info >= 0) multiply_out(q.A, p.data, sign, log_abs);
        report_info(&handle->failure, info, LU.rows);
    }
    close_session(&q.s);
}
