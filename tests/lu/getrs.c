/* getrs and gesv. */
#include "support/suite.h"

#include <lapacke.h>
#include <string.h>

/* Either side of each width at which the solve kernels change shape. */
static const int64_t WIDTHS[] = {1, 2, 3, 5, 8, 9, 16, 17, 32, 33, 100, 600};

static void each_kernel_shape(problem p)
{
    p.storage = TIGHT;
    for (int k = 0; k < COUNT(WIDTHS); k++) {
        p.trans = TRANSES[(k + p.variant) % 3];
        check_problem(solving(p, GETRS, 200, WIDTHS[k]));
    }
}

static void shapes(problem p)
{
    const int64_t sizes[] = {1, 31, 64, 65, 200, 1100};
    for (int i = 0; i < COUNT(sizes); i++)
        for (int k = 0; k < COUNT(WIDTHS); k++)
            for (int t = 0; t < COUNT(TRANSES); t++) {
                p.trans = TRANSES[t];
                p.storage = (k + t) % 2 ? TIGHT : PADDED;
                if (falls_to(p, i + k + 3 * t, sizes[i] < 1000 ? 2 : 8))
                    check_problem(solving(p, GETRS, sizes[i], WIDTHS[k]));
            }
}

static void few_rows_of_many_columns(problem p)
{
    p.trans = TRANSES[p.variant % 3];
    check_problem(solving(p, GETRS, 11, 6001));
}

static void gesv(problem p)
{
    check_problem(solving(p, GESV, 1, 1));
    check_problem(solving(p, GESV, 300, 3));
    check_problem(solving(p, GESV, 70, 300));
    p.entries = singular_entries;
    check_problem(solving(p, GESV, 150, 3));
}

static void check_bad_pivot(problem p, int64_t place, int32_t pivot)
{
    open_problem(&p);
    integers(p.ipiv.given)[place] = pivot;
    run_problem(&p);
    verify(&p);
    CHECK(*integers(p.info.result) == -1);
    close_problem(&p);
}

static void bad_pivots(problem p)
{
    const int32_t sizes[] = {3, 200};
    for (int i = 0; i < COUNT(sizes); i++) {
        const int32_t n = sizes[i], bad[] = {0, -1, n + 1, 2147480000, INT32_MIN};
        for (int k = 0; k < COUNT(bad); k++) {
            p.trans = TRANSES[(k + p.variant) % 3];
            p = solving(p, GETRS, n, 2);
            p.options.no_wait = backend.has_gpu && falls_to(p, k, 2);
            if (backend.has_gpu) p = all_in(p, DEVICE);
            if (backend.has_gpu && (i + p.variant / 2) % 2)
                p.memory[ARRAY_IPIV] = p.options.no_wait ? PINNED : PAGEABLE;
            check_bad_pivot(p, k * (n - 1) / (COUNT(bad) - 1), bad[k]);
        }
    }
}

enum { STEEP_BLOCK = 32, STEEP_SIZE = 100 };

/* Unit lower triangular blocks on the diagonal, whose inverses grow by about 1.75 a row. */
static number steep_lower(const problem *p, int64_t i, int64_t j)
{
    if (j >= i || i / STEEP_BLOCK != j / STEEP_BLOCK) return i == j;
    return -0.75 + 0.2 * creal(random_entries(p, i, j));
}

static number steep_upper(const problem *p, int64_t i, int64_t j) { return steep_lower(p, j, i); }

/* Sets each column of B to T x for a modest x: the product T^-1 B then cancels, and substitution does not. */
static void make_solutions_modest(const problem *p, matrix T, matrix B)
{
    for (int64_t j = 0; j < B.cols; j++)
        for (int64_t i = 0; i < B.rows; i++) {
            number sum = 0;
            for (int64_t k = 0; k < T.cols; k++) sum += entry(T, i, k) * random_entries(p, k, j);
            set_entry(B, i, j, sum);
        }
}

/* Shows that the case has teeth. */
static void expect_inversion_to_fail(const problem *p)
{
    problem inverse = solving(*p, GETRS, p->n, p->n);
    open_problem(&inverse);
    memcpy(inverse.ipiv.given.data, p->ipiv.given.data, (size_t)p->n * sizeof(int32_t));
    for (int64_t j = 0; j < p->n; j++)
        for (int64_t i = 0; i < p->n; i++) set_entry(inverse.B.given, i, j, i == j);
    run_problem(&inverse);
    for (int64_t i = 0; i < p->n; i++) {
        number sum = 0;
        for (int64_t k = 0; k < p->n; k++) sum += entry(inverse.B.result, i, k) * entry(p->B.given, k, 0);
        set_entry(p->B.result, i, 0, sum);
    }
    close_problem(&inverse);
    begin_provoking();
    verify(p);
    end_provoking("backward error of the solution");
}

static void ill_conditioned_factor(problem p)
{
    const int64_t widths[] = {1, 16, 70};
    for (int k = 0; k < 2 * COUNT(widths); k++) {
        p.entries = k % 2 ? steep_upper : steep_lower;
        p.trans = TRANSES[(k / 2 + p.variant) % 3];
        p = solving(p, GETRS, STEEP_SIZE, widths[k / 2]);
        open_problem(&p);
        for (int32_t i = 0; i < p.n; i++) integers(p.ipiv.given)[i] = i + 1;
        make_solutions_modest(&p, with_trans(p.A.given, p.trans), p.B.given);
        run_problem(&p);
        verify(&p);
        if (p.nrhs == 1) expect_inversion_to_fail(&p);
        close_problem(&p);
    }
}

/* The same triangle as L11 of a factorization, which solves with it for U12. */
static void ill_conditioned_panel(problem p)
{
    p = factoring(p, STEEP_SIZE, STEEP_SIZE + 40);
    p.entries = steep_lower;
    open_problem(&p);
    make_solutions_modest(&p, left(p.A.given, p.m), beyond(p.A.given, p.m));
    run_problem(&p);
    verify(&p);
    close_problem(&p);
}

#define CALL_LAPACK(getrf, getrs)                                                                            \
    (p->routine == GETRF ? getrf(order, n, n, A, lda, ipiv)                                                  \
                         : getrs(order, trans, n, nrhs, A, lda, ipiv, B, ldb))

/* Stands in for run_problem, for GETRF or GETRS. */
static void run_lapack(problem *p)
{
    const int order = p->options.layout == DLU_COL_MAJOR ? LAPACK_COL_MAJOR : LAPACK_ROW_MAJOR;
    const int n = (int)p->n, nrhs = (int)p->nrhs, lda = (int)p->A.result.ld, ldb = (int)p->B.result.ld;
    const char trans = (char)p->trans;
    void *A = p->A.result.data, *B = p->B.result.data;
    int32_t *ipiv = integers(p->ipiv.result), *info = integers(p->info.result);

    send_inputs(p);
    receive_results(p);
    switch (p->type) {
    case DLU_F32: *info = CALL_LAPACK(LAPACKE_sgetrf, LAPACKE_sgetrs); break;
    case DLU_F64: *info = CALL_LAPACK(LAPACKE_dgetrf, LAPACKE_dgetrs); break;
    case DLU_COMPLEX_F32: *info = CALL_LAPACK(LAPACKE_cgetrf, LAPACKE_cgetrs); break;
    case DLU_COMPLEX_F64: *info = CALL_LAPACK(LAPACKE_zgetrf, LAPACKE_zgetrs); break;
    }
    p->status = DLU_OK;
}

static void take_results(const array *to, const array *from)
{
    memcpy(to->given.data, from->result.data, to->bytes - 2 * to->margin);
}

/* Solves with the factors in every mode that the machine has, and with LAPACK. */
static void hand_round(const problem *factored)
{
    problem p = solving(*factored, GETRS, factored->n, 3);
    p.trans = TRANSES[p.variant % 3];
    open_problem(&p);
    take_results(&p.A, &factored->A);
    take_results(&p.ipiv, &factored->ipiv);
    for (p.options.mode = DLU_AUTO; p.options.mode <= DLU_CPU; p.options.mode++) {
        if (!backend.has_gpu && p.options.mode != DLU_CPU) continue;
        run_problem(&p);
        verify(&p);
    }
    p.options.mode = DLU_CPU;
    run_lapack(&p);
    verify(&p);
    close_problem(&p);
}

static void exchanged_factors(problem p)
{
    p = factoring(p, 150, 150);
    open_problem(&p);
    run_problem(&p);
    verify(&p);
    hand_round(&p);
    if (p.options.mode == DLU_CPU) {
        run_lapack(&p);
        verify(&p);
        hand_round(&p);
    }
    close_problem(&p);
}

static const test TESTS[] = {{"getrs/few_rows_of_many_columns", few_rows_of_many_columns, NATIVE},
                             {"small/solves", each_kernel_shape, NATIVE},
                             {"small/bad_pivots", bad_pivots, EACH_PATH | CPU},
                             {"getrs/shapes", shapes, NATIVE | CPU_ALONE},
                             {"getrs/gesv", gesv, EVERYWHERE},
                             {"getrs/ill_conditioned_factor", ill_conditioned_factor, EACH_PATH},
                             {"getrs/ill_conditioned_panel", ill_conditioned_panel, EACH_PATH},
                             {"getrs/exchanged_factors", exchanged_factors, EACH_PATH | CPU}};
REGISTER(TESTS)
