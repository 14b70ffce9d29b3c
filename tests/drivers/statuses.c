/* dlu_solve's statuses on families of matrices, beside those of LAPACK's gesvx. */
#include "support/suite.h"
#include "support/trial.h"

#include <lapacke.h>
#include <stdlib.h>

/* Of the matrix as gesvx equilibrates it. Its status is that this is above the unit round-off. */
static double rcond_by_gesvx(matrix given)
{
    const int n = (int)given.rows, layout = LAPACK_COL_MAJOR;
    number *work = needed(calloc((size_t)n * (size_t)(2 * n + 5), sizeof *work)), *rest = work + 2 * n * n;
    void *a = work, *lu = work + n * n, *b = rest, *x = rest + n, *r = rest + 2 * n, *c = rest + 3 * n,
         *ipiv = rest + 4 * n;
    const matrix A = {a, n, n, n, .type = given.type};
    for (int64_t k = 0; k < (int64_t)n * n; k++) set_entry(A, k % n, k / n, entry(given, k % n, k / n));
    char scaled = 'N';
    float s[4] = {0};
    double d[4] = {0};
#define GESVX(t, out)                                                                                        \
    LAPACKE_##t##gesvx(layout, 'E', 'N', n, 1, a, n, lu, n, ipiv, &scaled, r, c, b, n, x, n, out, (out) + 1, \
                       (out) + 2, (out) + 3)
    CHECK((A.type == DLU_F32           ? GESVX(s, s)
           : A.type == DLU_F64         ? GESVX(d, d)
           : A.type == DLU_COMPLEX_F32 ? GESVX(c, s)
                                       : GESVX(z, d)) >= 0);
    free(work);
    return is_single(A.type) ? (double)s[0] : d[0];
}

/* The weights of edges, from i to j. They are short binary fractions, so that their sums are exact. */
static double short_fraction(double x) { return ceil(x * 256) / 256; }
static number symmetric_random(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, imin(i, j), imax(i, j));
}

static number random_graph(const problem *p, int64_t i, int64_t j)
{
    return creal(symmetric_random(p, i, j)) > 0.8 || llabs(i - j) == 1;
}

static number kernel_graph(const problem *p, int64_t i, int64_t j)
{
    return short_fraction(exp(-4 * cabs(random_entries(p, i, -1) - random_entries(p, j, -1))));
}

/* A ring with a few chords, which is ill conditioned even apart from its null vector. */
static number ring_graph(const problem *p, int64_t i, int64_t j)
{
    const bool is_edge = llabs(i - j) == 1 || llabs(i - j) == p->n - 1 ||
                         cimag(symmetric_random(p, i, j)) > 1 - 0.2 / (double)p->n;
    return is_edge ? short_fraction(1.1 + creal(symmetric_random(p, i, j))) : 0;
}

static number markov_rates(const problem *p, int64_t i, int64_t j)
{
    return short_fraction(pow(creal(random_entries(p, i, j)), 4));
}

static generator *const GRAPHS[] = {random_graph, kernel_graph, ring_graph, markov_rates};

/* Weights become the Laplacian, with its diagonal raised by a share. Complex rows and columns are rotated by
 * powers of i. */
static void make_laplacian(const problem *p, double shift)
{
    static const number units[] = {1, I, -1, -I};
    const matrix A = p->A.given;
    for (int64_t i = 0; i < A.rows; i++) {
        double sum = 0;
        for (int64_t j = 0; j < A.cols; j++) sum += i == j ? 0 : creal(entry(A, i, j));
        for (int64_t j = 0; j < A.cols; j++)
            set_entry(A, i, j,
                      (i == j ? sum * (1 + shift) : -creal(entry(A, i, j))) *
                          (is_complex(A.type) ? units[(i + j / 3) % 4] : 1));
    }
}

/* Panels of one column round every update, and so make a singular matrix look the most regular. */
static trial open_graph(problem p, int i, int64_t n, double shift)
{
    p.entries = GRAPHS[i % COUNT(GRAPHS)];
    p.seed += 8 * (uint64_t)i;
    p.trans = TRANSES[i % COUNT(TRANSES)];
    p.options.arithmetic = i / 4 % 2 ? DLU_EMULATED_ARITHMETIC : DLU_FASTEST_ARITHMETIC;
    p.options.block_size = i / 8 % 2;
    const trial t = open_trial(p, n, 1);
    make_laplacian(&t.p, shift);
    return t;
}

static void expect_singular(trial *t, bool has_solutions)
{
    for (int64_t k = 0; k < t->p.n && has_solutions; k++)
        set_entry(t->p.B.given, k, 0, entry(with_trans(t->p.A.given, t->p.trans), k, 1));
    run_trial(t);
    if (t->p.status != DLU_SINGULAR) expect_status(&t->p, DLU_INACCURATE, "singular to working precision");
    EXPECT(t->report.rcond <= epsilon(t->p.type) / 2, "rcond is %.2g eps",
           t->report.rcond / epsilon(t->p.type));
    close_trial(t);
}

static void singular_graphs(problem p)
{
    for (int i = 0; i < 48; i++) {
        if (!falls_to(p, i / 16, 2)) continue;
        trial t = open_graph(p, i, 5 + (i * 37 + p.variant * 11) % 200, 0);
        expect_singular(&t, i % 5 == 0);
    }
}

static void large_singular_graphs(problem p)
{
    for (int i = 0; i < 16; i++) {
        const bool is_rounded_most = p.type == DLU_F32 && i == 8;
        if (!is_rounded_most && !(backend.is_real_gpu && falls_to(p, i + i / 4, 4))) continue;
        trial t = open_graph(p, i, i < 8 && i % 2 ? 2100 : 1024, 0);
        expect_singular(&t, p.variant / 4);
    }
}

static double forward_error(matrix X, matrix exact)
{
    double error = 0, size = 0;
    for (int64_t i = 0; i < X.rows; i++) {
        error = fmax(error, size_of(entry(X, i, 0) - entry(exact, i, 0)));
        size = fmax(size, size_of(entry(exact, i, 0)));
    }
    return fmax(error / size, epsilon(X.type));
}

/* X's forward error over that of getrf and getrs. It overwrites the trial's results. */
static double error_beside_gesv(trial *t)
{
    problem *p = &t->p;
    const matrix exact = true_solution(with_trans(p->A.given, p->trans), p->B.given), A = p->A.placed,
                 B = p->B.placed;
    int32_t *ipiv = integers(p->ipiv.placed);
    CHECK(dlu_getrf(p->handle, p->type, p->n, p->n, A.data, A.ld, ipiv, NULL, &p->options) == DLU_OK);
    CHECK(dlu_getrs(p->handle, p->type, p->trans, p->n, 1, A.data, A.ld, ipiv, B.data, B.ld, NULL,
                    &p->options) == DLU_OK);
    receive_results(p);
    const double ratio = forward_error(t->X.result, exact) / forward_error(p->B.result, exact);
    free(exact.data);
    return ratio;
}

/* From just clear of the threshold upwards. One forward error is mostly chance, so they are judged together.
 */
static void shifted_graphs(problem p)
{
    enum { CASES = 32 };
    double logarithms = 0;
    for (int i = 0; i < CASES; i++) {
        trial t =
            open_graph(p, i, 30 + (i * 37 + p.variant * 11) % 100, epsilon(p.type) * ldexp(32, i % 7 * 2));
        const double rcond = rcond_by_gesvx(t.p.A.given);
        CHECK(rcond > epsilon(p.type));
        run_trial(&t);
        expect_solved(&t);
        CHECK(t.report.rcond > rcond / 5 && t.report.rcond < 5 * rcond); /* the scalings differ */
        logarithms += log(error_beside_gesv(&t));
        close_trial(&t);
    }
    const double mean = exp(logarithms / (double)CASES);
    EXPECT(mean < 1.5, "errors are %.1f times gesv's", mean);
}

/* Convection and diffusion, between ends that are fixed. The context is the ratio of neighbouring entries of
 * the solution, which decays towards an exact zero. */
static number boundary_layer(const problem *p, int64_t i, int64_t j)
{
    const double ratio = *(const double *)p->context;
    const number phase = is_complex(p->type) ? 0.6 + 0.8 * I : 1;
    if (i == 0 || i == p->n - 1) return i == j;
    return phase * (i == j ? 2 : j == i - 1 ? -2 * ratio / (1 + ratio) : j == i + 1 ? -2 / (1 + ratio) : 0);
}

/* The same rows, but every seventh unknown is fixed at zero too. */
static number layers_with_zeros(const problem *p, int64_t i, int64_t j)
{
    return i % 7 == 0 ? i == j : boundary_layer(p, i, j);
}

static void zeros_beside_decay(problem p)
{
    const double ratios[] = {1.5, 4, 100};
    const int64_t sizes[] = {9, 22, 40, 75, 200};
    for (int i = 0; i < 4 * COUNT(ratios) * COUNT(sizes); i++) {
        p.context = &ratios[i % COUNT(ratios)];
        p.entries = i % 4 == 3 ? layers_with_zeros : boundary_layer;
        p.options.arithmetic = i % 4 == 1 ? DLU_EMULATED_ARITHMETIC : DLU_FASTEST_ARITHMETIC;
        trial t = open_trial(p, sizes[i % COUNT(sizes)], 1);
        for (int64_t k = 0; k < t.p.n; k++)
            set_entry(t.p.B.given, k, 0, k == t.p.n - 1 || (i % 4 == 2 && k == 3));
        CHECK(rcond_by_gesvx(t.p.A.given) > 16 * epsilon(p.type));
        run_trial(&t);
        expect_normwise_solved(&t);
        const double ratio = error_beside_gesv(&t);
        EXPECT(ratio <= 4, "the error is %.3g times gesv's", ratio);
        close_trial(&t);
    }
}

/* Wright's matrix, from multiple shooting, has a condition number of 8.4. Its factors grow until the last
 * pivot cancels to zero, and then until they overflow. */
static number shooting_entries(const problem *p, int64_t i, int64_t j)
{
    if (i == j || (i < 2 && j == p->n - 2 + i)) return 1;
    return i / 2 != j / 2 + 1 ? 0 : i % 2 == j % 2 ? -0.9944 : -0.2897;
}

static void growth_is_named(problem p)
{
    const int64_t sizes[] = {400, 500, 1000};
    p.entries = shooting_entries;
    for (int i = 0; i < COUNT(sizes); i++) {
        if (!falls_to(p, i, 2)) continue;
        p.options.arithmetic = i == 1 ? DLU_EMULATED_ARITHMETIC : DLU_FASTEST_ARITHMETIC;
        trial t = open_trial(p, sizes[i], 1);
        run_trial(&t);
        expect_status(&t.p, DLU_INACCURATE, "pivot growth");
        factor_trial(&t);
        run_trial(&t);
        expect_status(&t.p, DLU_INACCURATE, "pivot growth");
        close_trial(&t);
    }
}

/* A tiny first pivot, which is not exchanged, ruins the factors. Each step of refinement may then add error.
 */
static void divergence_is_undone(problem p)
{
    p.options.no_pivoting = 1;
    p.entries = random_entries;
    for (int i = 0; i < 8; i++, p.seed += 8) {
        trial t = open_trial(p, 100, 1);
        set_entry(t.p.A.given, 0, 0, epsilon(p.type) * 4);
        run_trial(&t);
        const double refined = normwise_error(&t.p, t.X.result, 0);
        t.p.routine = GESV;
        run_problem(&t.p);
        const double plain = normwise_error(&t.p, t.p.B.result, 0);
        EXPECT(refined <= 1.001 * plain || t.p.status == DLU_SINGULAR,
               "the backward error went from %.3g to %.3g", plain, refined);
        close_trial(&t);
    }
}

static const test TESTS[] = {{"statuses/singular_graphs", singular_graphs, EACH_PATH},
                             {"statuses/large_singular_graphs", large_singular_graphs, NATIVE},
                             {"statuses/shifted_graphs", shifted_graphs, EACH_PATH},
                             {"statuses/zeros_beside_decay", zeros_beside_decay, EACH_PATH},
                             {"statuses/growth_is_named", growth_is_named, NATIVE | CPU_ALONE},
                             {"statuses/divergence_is_undone", divergence_is_undone, NATIVE | CPU_ALONE}};
REGISTER(TESTS)
