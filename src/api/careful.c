/* The careful routines' arguments. */
#include "arguments.h"
#include "drivers/routines.h"

#include <inttypes.h>

static bool read_matrix(const context *c, matrix *A, const char *name, dlu_type type, const void *data,
                        argument rows, argument cols, argument ld)
{
    return read_shape(c->failure, A, c->options.layout, type, data, rows, cols, ld) &&
           check_address(c->failure, name, *A);
}

static bool check_given(failure *f, const char *name, const void *pointer)
{
    return pointer || fail(f, DLU_BAD_ARGUMENT, "%s is NULL", name);
}

/* For a result that the host writes. */
static bool check_result(const context *c, const char *name, const void *pointer)
{
    if (!check_given(c->failure, name, pointer)) return false;
    const memory_kind kind = gpu_memory_kind(c->gpu, pointer);
    return (kind != DEVICE && kind != OTHER_DEVICE) ||
           fail(c->failure, DLU_BAD_ARGUMENT, "%s must be in host memory", name);
}

static bool check_report(const context *c, const dlu_report *report)
{
    if (!report) return true;
    return check_result(c, "report", report) &&
           ((report->size >= sizeof *report && report->size <= 4096) ||
            fail(c->failure, DLU_BAD_ARGUMENT,
                 "report.size = %" PRIu32 " is not sizeof(dlu_report): use DLU_REPORT_INIT", report->size));
}

static bool check_norm(failure *f, dlu_norm norm)
{
    return norm == DLU_ONE_NORM || norm == DLU_INFINITY_NORM ||
           fail(f, DLU_BAD_ARGUMENT, "norm = %d is not '1' or 'I'", (int)norm);
}

/* Completes `e`, which has the rest. */
static bool read_equations(const context *c, equations *e, matrix A, int64_t nrhs, const void *B, int64_t ldb,
                           void *X, int64_t ldx)
{
    failure *f = c->failure;
    const int64_t n = A.rows;
    return check_trans(f, e->trans) && check_report(c, e->report) &&
           read_matrix(c, &e->B, "B", A.type, B, NAMED(n), NAMED(nrhs), NAMED(ldb)) &&
           read_matrix(c, &e->X, "X", A.type, X, NAMED(n), NAMED(nrhs), NAMED(ldx)) &&
           check_apart(f, "X", e->X, "A", A) &&
           (X != B || ldx == ldb || is_empty(e->X) ||
            fail(f, DLU_BAD_ARGUMENT, "X is B, but ldx = %" PRId64 " and ldb = %" PRId64, ldx, ldb));
}

static bool read_factors(const context *c, matrix *LU, matrix *swaps, dlu_type type, int64_t n,
                         const void *data, int64_t lda, const int32_t *ipiv)
{
    *swaps = words((int32_t *)ipiv, n);
    return read_matrix(c, LU, "LU", type, data, NAMED(n), NAMED(n), NAMED(lda)) &&
           check_address(c->failure, "ipiv", *swaps) && check_apart(c->failure, "ipiv", *swaps, "LU", *LU);
}

dlu_status dlu_solve(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                     const void *A, int64_t lda, const void *B, int64_t ldb, void *X, int64_t ldx,
                     dlu_report *report, const dlu_options *options)
{
    context c;
    matrix view;
    equations e = {trans, .report = report};
    if (open_with_options(&c, handle, options, __func__) &&
        read_matrix(&c, &view, "A", type, A, NAMED(n), NAMED(n), NAMED(lda)) &&
        read_equations(&c, &e, view, nrhs, B, ldb, X, ldx))
        run_gesvx(&c, view, e);
    return finish_call(&c);
}

dlu_status dlu_factor(dlu_handle *handle, dlu_type type, int64_t n, const void *A, int64_t lda,
                      dlu_factors **factors, dlu_report *report, const dlu_options *options)
{
    context c;
    matrix view;
    if (factors) *factors = NULL;
    if (open_with_options(&c, handle, options, __func__) && check_given(c.failure, "factors", factors) &&
        factors && check_report(&c, report) &&
        read_matrix(&c, &view, "A", type, A, NAMED(n), NAMED(n), NAMED(lda)))
        *factors = make_factors(&c, view, report);
    return finish_call(&c);
}

dlu_status dlu_solve_factored(dlu_handle *handle, dlu_factors *factors, dlu_trans trans, int64_t nrhs,
                              const void *B, int64_t ldb, void *X, int64_t ldx, dlu_report *report,
                              const dlu_options *options)
{
    context c;
    equations e = {trans, .report = report};
    if (open_with_options(&c, handle, options, __func__) && check_given(c.failure, "factors", factors) &&
        read_equations(&c, &e, matrix_of(factors), nrhs, B, ldb, X, ldx))
        solve_with_factors(&c, factors, e);
    return finish_call(&c);
}

dlu_status dlu_free_factors(dlu_handle *handle, dlu_factors *factors)
{
    context c;
    if (open_call(&c, handle, __func__) && factors) free_factors(&c, factors);
    return finish_call(&c);
}

dlu_status dlu_lange(dlu_handle *handle, dlu_type type, dlu_norm norm, int64_t m, int64_t n, const void *A,
                     int64_t lda, double *value, const dlu_options *options)
{
    context c;
    matrix view;
    if (open_with_options(&c, handle, options, __func__) && check_norm(c.failure, norm) &&
        check_result(&c, "value", value) &&
        read_matrix(&c, &view, "A", type, A, NAMED(m), NAMED(n), NAMED(lda)))
        run_lange(&c, norm == DLU_ONE_NORM ? view : transposed(view), value);
    return finish_call(&c);
}

dlu_status dlu_gecon(dlu_handle *handle, dlu_type type, dlu_norm norm, int64_t n, const void *LU, int64_t lda,
                     double anorm, double *rcond, const dlu_options *options)
{
    context c;
    matrix view;
    if (open_with_options(&c, handle, options, __func__) && check_norm(c.failure, norm) &&
        check_result(&c, "rcond", rcond) &&
        read_matrix(&c, &view, "LU", type, LU, NAMED(n), NAMED(n), NAMED(lda)) &&
        (!(anorm < 0) || fail(c.failure, DLU_BAD_ARGUMENT, "anorm = %g is negative", anorm)))
        run_gecon(&c, view, norm, anorm, rcond);
    return finish_call(&c);
}

dlu_status dlu_getri(dlu_handle *handle, dlu_type type, int64_t n, void *LU, int64_t lda, const int32_t *ipiv,
                     int32_t *info, const dlu_options *options)
{
    context c;
    matrix view, swaps;
    const matrix word = words(info, info ? 1 : 0);
    if (open_with_options(&c, handle, options, __func__) &&
        read_factors(&c, &view, &swaps, type, n, LU, lda, ipiv) && check_address(c.failure, "info", word) &&
        check_apart(c.failure, "info", word, "LU", view) &&
        check_apart(c.failure, "info", word, "ipiv", swaps))
        run_getri(&c, view, swaps, word);
    return finish_call(&c);
}

dlu_status dlu_logdet(dlu_handle *handle, dlu_type type, int64_t n, const void *LU, int64_t lda,
                      const int32_t *ipiv, void *sign, double *log_abs, const dlu_options *options)
{
    context c;
    matrix view, swaps;
    const matrix unit = {sign, 1, 1, 1, type, DLU_COL_MAJOR, false};
    if (open_with_options(&c, handle, options, __func__) &&
        read_factors(&c, &view, &swaps, type, n, LU, lda, ipiv) && check_result(&c, "sign", sign) &&
        check_address(c.failure, "sign", unit) && check_result(&c, "log_abs", log_abs))
        run_logdet(&c, view, swaps, unit, log_abs);
    return finish_call(&c);
}
