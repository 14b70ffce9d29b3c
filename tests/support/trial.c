#include "trial.h"

#include "entries.h"
#include "report.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

/* The large entries lie on the antidiagonal, so that rows must move. */
static number benign_entries(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) + (i + j == p->n - 1 ? 2 + sqrt((double)p->n) : 0);
}

trial open_trial(problem p, int64_t n, int64_t nrhs)
{
    trial t = {solving(p, GETRS, n, nrhs), .report = DLU_REPORT_INIT};
    if (!p.entries) t.p.entries = benign_entries;
    open_problem(&t.p);
    t.X = create_array("X", t.p.B.given, p.memory[ARRAY_IPIV], t.p.B.margin);
    return t;
}

void close_trial(const trial *t)
{
    CHECK(dlu_free_factors(t->p.handle, t->factors) == DLU_OK);
    close_problem(&t->p);
    destroy_array(&t->X);
}

void run_trial(trial *t)
{
    problem *p = &t->p;
    if (t->in_place) memcpy(t->X.given.data - t->X.margin, p->B.given.data - t->X.margin, t->X.bytes);
    send_inputs(p);
    send_array(&t->X);
    const matrix A = p->A.placed, X = t->X.placed, B = t->in_place ? X : p->B.placed;
    p->status = t->factors ? dlu_solve_factored(p->handle, t->factors, p->trans, p->nrhs, B.data, B.ld,
                                                X.data, X.ld, &t->report, &p->options)
                           : dlu_solve(p->handle, p->type, p->trans, p->n, p->nrhs, A.data, A.ld, B.data,
                                       B.ld, X.data, X.ld, &t->report, &p->options);
    receive_results(p);
    receive_array(&t->X);
    expect_unchanged(&p->A);
    expect_unchanged(&p->B);
    if (p->status != DLU_OK && p->status != DLU_INACCURATE && p->status != DLU_GPU_ERROR)
        expect_unchanged(&t->X);
}

void factor_trial(trial *t)
{
    problem *p = &t->p;
    send_inputs(p);
    p->status = dlu_factor(p->handle, p->type, p->n, p->A.placed.data, p->A.placed.ld, &t->factors,
                           &t->report, &p->options);
    CHECK(!t->factors == (p->status != DLU_OK && p->status != DLU_INACCURATE));
}

void expect_status(const problem *p, dlu_status status, const char *cause)
{
    const char *message = dlu_last_error(p->handle);
    EXPECT(p->status == status && strstr(message, cause) && (status == DLU_OK) == !message[0],
           "status %d (\"%s\"), not %d (\"%s\")", p->status, message, status, cause);
}

typedef struct column_errors {
    double componentwise, normwise;
} column_errors;

/* Entries of X count as no smaller than the smallest normal number. long double has the range for any
 * product.
 */
static column_errors errors_of_column(const problem *p, matrix X, int64_t k)
{
    const matrix A = with_trans(p->A.given, p->trans), B = p->B.given;
    const long double min_normal = is_single(X.type) ? (double)FLT_MIN : DBL_MIN;
    long double largest_residual = 0, largest_bound = 0;
    double worst = 0;
    for (int64_t i = 0; i < A.rows; i++) {
        long double re = creal(entry(B, i, k)), im = cimag(entry(B, i, k)), bound = fabsl(re) + fabsl(im);
        for (int64_t j = 0; j < A.cols; j++) {
            const number a = entry(A, i, j), x = entry(X, j, k);
            const long double a_re = creal(a), a_im = cimag(a);
            re -= a_re * creal(x) - a_im * cimag(x);
            im -= a_re * cimag(x) + a_im * creal(x);
            bound += (fabsl(a_re) + fabsl(a_im)) * (fabsl(creal(x)) + fabsl(cimag(x)) + min_normal);
        }
        const double error = (double)((fabsl(re) + fabsl(im)) / bound);
        worst = error > worst || isnan(error) ? error : worst;
        largest_residual = fmaxl(largest_residual, fabsl(re) + fabsl(im)),
        largest_bound = fmaxl(largest_bound, bound);
    }
    return (column_errors){worst, isnan(worst) ? worst : (double)(largest_residual / largest_bound)};
}

double normwise_error(const problem *p, matrix X, int64_t column)
{
    return errors_of_column(p, X, column).normwise;
}

static void expect_small_errors(const trial *t, bool is_normwise)
{
    enum { SAMPLES = 5 };
    const problem *p = &t->p;
    const double eps = epsilon(p->type);
    const double noise = (2 + sqrt((double)p->n) / 2) * DBL_EPSILON; /* of the library's residual */
    expect_status(p, DLU_OK, "");
    if (p->status != DLU_OK) return;
    CHECK(t->report.rcond > eps / 2 && t->report.rcond < 1 + 8 * eps);
    const double promised = 4 * eps + sqrt((double)p->n) * DBL_EPSILON;
    EXPECT(t->report.backward_error <= promised, "a backward error of %.3g eps is reported",
           t->report.backward_error / eps);

    const int64_t samples = imin(p->nrhs, SAMPLES);
    for (int64_t k = 0; k < samples; k++) {
        const column_errors e = errors_of_column(p, t->X.result, k * (p->nrhs - 1) / imax(samples - 1, 1));
        const double error = is_normwise ? e.normwise : e.componentwise;
        EXPECT(error <= 1.01 * t->report.backward_error + eps / 2 + noise,
               "the backward error is %.3g eps, but %.3g is reported", error / eps,
               t->report.backward_error / eps);
    }
}

void expect_solved(const trial *t) { expect_small_errors(t, false); }
void expect_normwise_solved(const trial *t) { expect_small_errors(t, true); }

void check_trial(problem p, int64_t n, int64_t nrhs)
{
    trial t = open_trial(p, n, nrhs);
    run_trial(&t);
    expect_solved(&t);
    close_trial(&t);
}

/* A (I - (1 - factor) v v'), for each v that is constant on one class of indices modulo `count`. */
void squash(matrix A, int64_t count, double factor)
{
    for (int64_t i = 0; i < A.rows; i++)
        for (int64_t first = 0; first < count; first++) {
            long double complex mean = 0;
            for (int64_t j = first; j < A.cols; j += count) mean += entry(A, i, j);
            mean *= (1.0L - factor) / (long double)ceil_div(A.cols - first, count);
            for (int64_t j = first; j < A.cols; j += count)
                set_entry(A, i, j, (number)(entry(A, i, j) - mean));
        }
}

static int shift_of(uint64_t seed, int64_t i, int spread)
{
    return (int)random_below(random_bits(seed, i, 0), 2 * spread + 1) - spread;
}

void scale_entries(matrix A, int all, int row_spread, int col_spread)
{
    for (int64_t j = 0; j < A.cols; j++)
        for (int64_t i = 0; i < A.rows; i++) {
            const int shift = all + shift_of(1, i, row_spread) + shift_of(2, j, col_spread);
            const number x = entry(A, i, j);
            set_entry(A, i, j, __builtin_complex(ldexp(creal(x), shift), ldexp(cimag(x), shift)));
        }
}

matrix widest_copy(matrix A)
{
    const matrix W = {needed(malloc((size_t)(A.rows * A.cols + 1) * sizeof(number))),
                      A.rows,
                      A.cols,
                      imax(A.rows, 1),
                      DLU_COMPLEX_F64,
                      DLU_COL_MAJOR,
                      false};
    for (int64_t j = 0; j < A.cols; j++)
        for (int64_t i = 0; i < A.rows; i++) set_entry(W, i, j, entry(A, i, j));
    return W;
}

double one_norm_of(matrix A)
{
    const matrix W = widest_copy(A);
    const double norm =
        LAPACKE_zlange_work(LAPACK_COL_MAJOR, '1', (int)W.rows, (int)W.cols, (void *)W.data, (int)W.ld, NULL);
    free(W.data);
    return norm;
}

double true_rcond(matrix A)
{
    const int n = (int)A.rows;
    const matrix W = widest_copy(A);
    int *ipiv = needed(malloc((size_t)n * sizeof *ipiv));
    const bool is_regular = LAPACKE_zgetrf(LAPACK_COL_MAJOR, n, n, (void *)W.data, n, ipiv) == 0 &&
                            LAPACKE_zgetri(LAPACK_COL_MAJOR, n, (void *)W.data, n, ipiv) == 0;
    const double rcond = is_regular ? 1 / one_norm_of(W) / one_norm_of(A) : 0;
    free(ipiv);
    free(W.data);
    return rcond;
}

matrix true_solution(matrix A, matrix b)
{
    const int n = (int)A.rows;
    const matrix LU = widest_copy(A), x = widest_copy(b), r = widest_copy(b);
    int *ipiv = needed(malloc((size_t)n * sizeof *ipiv));
    CHECK(LAPACKE_zgesv(LAPACK_COL_MAJOR, n, 1, (void *)LU.data, n, ipiv, (void *)x.data, n) == 0);
    for (int step = 0; step < 4; step++) {
        for (int64_t i = 0; i < n; i++) {
            long double complex residual = entry(b, i, 0);
            for (int64_t j = 0; j < n; j++) residual -= (long double complex)entry(A, i, j) * entry(x, j, 0);
            set_entry(r, i, 0, (number)residual);
        }
        LAPACKE_zgetrs_work(LAPACK_COL_MAJOR, 'N', n, 1, (void *)LU.data, n, ipiv, (void *)r.data, n);
        for (int64_t i = 0; i < n; i++) set_entry(x, i, 0, entry(x, i, 0) + entry(r, i, 0));
    }
    free(ipiv), free(LU.data), free(r.data);
    return x;
}

/* The estimator finds a lower bound on the inverse's norm, so it errs upwards. */
void expect_rcond(double estimate, double truth)
{
    EXPECT(estimate > truth / 2 && estimate < 5 * truth, "rcond = %.3g, but it is %.3g", estimate, truth);
}
