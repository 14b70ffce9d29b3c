/* The careful routines' arguments. */
#include "arguments.h"
#include "drivers/routines.h"
#include "runtime/handle.h"

#include <inttypes.h>

static bool read_matrix(failure *f, matrix *A, const char *name, const dlu_options *o, dlu_type type,
                        const void *data, argument rows, argument cols, argument ld)
{
    return read_shape(f, A, o->layout, type, data, rows, cols, ld) && check_address(f, name, *A);
}

static bool check_given(failure *f, const char *name, const void *pointer)
{
    return pointer || fail(f, DLU_BAD_ARGUMENT, "%s is NULL", name);
}

/* For a result that the host writes. */
static bool check_result(dlu_handle *h, const char *name, const void *pointer)
{
    if (!check_given(&h->failure, name, pointer)) return false;
    const memory_kind kind = gpu_memory_kind(h->gpu, pointer);
    return (kind != DEVICE && kind != OTHER_DEVICE) ||
           fail(&h->failure, DLU_BAD_ARGUMENT, "%s must be in host memory", name);
}

static bool check_report(dlu_handle *h, const dlu_report *report)
{
    if (!report) return true;
    return check_result(h, "report", report) &&
           ((report->size >= sizeof *report && report->size <= 4096) ||
            fail(&h->failure, DLU_BAD_ARGUMENT,
                 "report.size = %" PRIu32 " is not sizeof(dlu_report): use DLU_REPORT_INIT", report->size));
}

static bool check_norm(failure *f, dlu_norm norm)
{
    return norm == DLU_ONE_NORM || norm == DLU_INFINITY_NORM ||
           fail(f, DLU_BAD_ARGUMENT, "norm = %d is not '1' or 'I'", (int)norm);
}

/* Completes `e`, which has the rest. */
static bool read_equations(dlu_handle *h, equations *e, const dlu_options *o, matrix A, int64_t nrhs,
                           const void *B, int64_t ldb, void *X, int64_t ldx)
{
    failure *f = &h->failure;
    const int64_t n = A.rows;
    return check_trans(f, e->trans) && check_report(h, e->report) &&
           read_matrix(f, &e->B, "B", o, A.type, B, NAMED(n), NAMED(nrhs), NAMED(ldb)) &&
           read_matrix(f, &e->X, "X", o, A.type, X, NAMED(n), NAMED(nrhs), NAMED(ldx)) &&
           check_apart(f, "X", e->X, "A", A) &&
           (X != B || ldx == ldb || is_empty(e->X) ||
            fail(f, DLU_BAD_ARGUMENT, "X is B, but ldx = %" PRId64 " and ldb = %" PRId64, ldx, ldb));
}

static bool read_factors(failure *f, matrix *LU, matrix *swaps, const dlu_options *o, dlu_type type,
                         int64_t n, const void *data, int64_t lda, const int32_t *ipiv)
{
    *swaps = words((int32_t *)ipiv, n);
    return read_matrix(f, LU, "LU", o, type, data, NAMED(n), NAMED(n), NAMED(lda)) &&
           check_address(f, "ipiv", *swaps) && check_apart(f, "ipiv", *swaps, "LU", *LU);
}

dlu_status dlu_solve(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                     const void *A, int64_t lda, const void *B, int64_t ldb, void *X, int64_t ldx,
                     dlu_report *report, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    dlu_options o;
    matrix view;
    equations e = {trans, .report = report};
    if (handle && read_options(f, &o, options) &&
        read_matrix(f, &view, "A", &o, type, A, NAMED(n), NAMED(n), NAMED(lda)) &&
        read_equations(handle, &e, &o, view, nrhs, B, ldb, X, ldx))
        solve_once(handle, view, e, &o);
    return f->status;
}

dlu_status dlu_factor(dlu_handle *handle, dlu_type type, int64_t n, const void *A, int64_t lda,
                      dlu_factors **factors, dlu_report *report, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    dlu_options o;
    matrix view;
    if (factors) *factors = NULL;
    if (handle && check_given(f, "factors", factors) && factors && check_report(handle, report) &&
        read_options(f, &o, options) &&
        read_matrix(f, &view, "A", &o, type, A, NAMED(n), NAMED(n), NAMED(lda)))
        *factors = make_factors(handle, view, report, &o);
    return f->status;
}

dlu_status dlu_solve_factored(dlu_handle *handle, dlu_factors *factors, dlu_trans trans, int64_t nrhs,
                              const void *B, int64_t ldb, void *X, int64_t ldx, dlu_report *report,
                              const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    dlu_options o;
    equations e = {trans, .report = report};
    if (handle && check_given(f, "factors", factors) && read_options(f, &o, options) &&
        read_equations(handle, &e, &o, matrix_of(factors), nrhs, B, ldb, X, ldx))
        solve_with_factors(handle, factors, e, &o);
    return f->status;
}

dlu_status dlu_free_factors(dlu_handle *handle, dlu_factors *factors)
{
    const failure *f = begin_reporting(handle);
    if (handle && factors) free_factors(handle, factors);
    return f->status;
}

dlu_status dlu_lange(dlu_handle *handle, dlu_type type, dlu_norm norm, int64_t m, int64_t n, const void *A,
                     int64_t lda, double *value, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    dlu_options o;
    matrix view;
    if (handle && check_norm(f, norm) && check_result(handle, "value", value) &&
        read_options(f, &o, options) &&
        read_matrix(f, &view, "A", &o, type, A, NAMED(m), NAMED(n), NAMED(lda)))
        find_one_norm(handle, norm == DLU_ONE_NORM ? view : transposed(view), value, &o);
    return f->status;
}

dlu_status dlu_gecon(dlu_handle *handle, dlu_type type, dlu_norm norm, int64_t n, const void *LU, int64_t lda,
                     double anorm, double *rcond, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    dlu_options o;
    matrix view;
    if (handle && check_norm(f, norm) && check_result(handle, "rcond", rcond) &&
        read_options(f, &o, options) &&
        read_matrix(f, &view, "LU", &o, type, LU, NAMED(n), NAMED(n), NAMED(lda)) &&
        (!(anorm < 0) || fail(f, DLU_BAD_ARGUMENT, "anorm = %g is negative", anorm)))
        find_rcond(handle, view, norm, anorm, rcond, &o);
    return f->status;
}

dlu_status dlu_getri(dlu_handle *handle, dlu_type type, int64_t n, void *LU, int64_t lda, const int32_t *ipiv,
                     int32_t *info, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    dlu_options o;
    matrix view, swaps;
    const matrix word = words(info, info ? 1 : 0);
    if (handle && read_options(f, &o, options) &&
        read_factors(f, &view, &swaps, &o, type, n, LU, lda, ipiv) && check_address(f, "info", word) &&
        check_apart(f, "info", word, "LU", view) && check_apart(f, "info", word, "ipiv", swaps))
        invert(handle, view, swaps, word, &o);
    return f->status;
}

dlu_status dlu_logdet(dlu_handle *handle, dlu_type type, int64_t n, const void *LU, int64_t lda,
                      const int32_t *ipiv, void *sign, double *log_abs, const dlu_options *options)
{
    failure *f = begin_reporting(handle);
    dlu_options o;
    matrix view, swaps;
    const matrix unit = {sign, 1, 1, 1, type, DLU_COL_MAJOR, false};
    if (handle && read_options(f, &o, options) &&
        read_factors(f, &view, &swaps, &o, type, n, LU, lda, ipiv) && check_result(handle, "sign", sign) &&
        check_address(f, "sign", unit) && check_result(handle, "log_abs", log_abs))
        find_logdet(handle, view, swaps, unit, log_abs, &o);
    return f->status;
}
