/* Errors that are too small for one entry's residual to show: biases, and the digits of tiny parts. */
#include "support/suite.h"
#include "support/trial.h"

#include <stdlib.h>

static double unit_of(const problem *p) { return epsilon(p->type) / 2; }

/* Each update of the diagonal is a quarter of a unit, which rounds away unless it is summed with others. */
static number weakly_coupled(const problem *p, int64_t i, int64_t j)
{
    return i == j ? 1.5 : -(double)(float)sqrt(1.5 * unit_of(p) / 4);
}

static void small_updates_add_up(problem p)
{
    const int64_t shapes[][2] = {{200, 200}, {600, 600}, {2040, 2040}, {5000, 256}, {40000, 128}};
    p.entries = weakly_coupled;
    for (int i = 0; i < COUNT(shapes); i++) {
        p = factoring(p, shapes[i][0], shapes[i][1]);
        if (!is_affordable(p) || !falls_to(p, i, 2)) continue;
        open_problem(&p);
        run_problem(&p);
        /* A is d I - t 1 1', and its leading minors are d^(k - 1) (d - k t). */
        const long double t = -creal(weakly_coupled(&p, 1, 0)), d = 1.5L + t;
        double worst = 0;
        for (int64_t k = 0; k < p.n; k++) {
            const long double pivot = d * (d - (long double)(k + 1) * t) / (d - (long double)k * t);
            worst = fmax(worst, (double)fabsl(creal(entry(p.A.result, k, k)) - pivot) / unit_of(&p));
        }
        EXPECT(p.status == DLU_OK && worst < 16, "a pivot is off by %.0f units", worst);
        close_problem(&p);
    }
}

/* The context says which triangle is not the identity. */
static number faint_triangle(const problem *p, int64_t i, int64_t j)
{
    return i == j ? 1 : (i < j) == *(const bool *)p->context ? -unit_of(p) / 4 : 0;
}

static void small_terms_of_solves_add_up(problem p)
{
    const int64_t widths[] = {1, 4, 8, 30, 200, 1600};
    p.entries = faint_triangle;
    for (int i = 0; i < 2 * COUNT(widths); i++) {
        const bool upper = i % 2;
        p.context = &upper;
        p.trans = TRANSES[(i / 2 + p.variant) % COUNT(TRANSES)];
        p = solving(p, GETRS, 512, widths[i / 2]);
        if (!falls_to(p, i + i / 2, 2)) continue;
        open_problem(&p);
        for (int64_t k = 0; k < p.n * p.nrhs; k++) set_entry(p.B.given, k % p.n, k / p.n, 1);
        for (int32_t k = 0; k < p.n; k++) integers(p.ipiv.given)[k] = k + 1;
        run_problem(&p);
        double worst = 0;
        for (int64_t k = 0; k < p.n; k++) {
            const int64_t terms = upper == (p.trans == DLU_NO_TRANS) ? p.n - 1 - k : k;
            const double gain = (creal(entry(p.B.result, k, p.nrhs - 1)) - 1) / unit_of(&p);
            worst = fmax(worst, fabs(gain - expm1((double)terms * unit_of(&p) / 4) / unit_of(&p)));
        }
        EXPECT(p.status == DLU_OK && worst < 24, "a solution is off by %.0f units", worst);
        close_problem(&p);
    }
}

enum { DEPTH = 1024 };

/* [I A12; A21 0], with positive blocks. The context is how often their entries are squared. */
static number positive_blocks(const problem *p, int64_t i, int64_t j)
{
    double x = (0.9 + creal(random_entries(p, i, j)) * 0.8 + cimag(random_entries(p, i, j)) * 1e-9) / 1.7;
    for (int k = 0; k < *(const int *)p->context; k++) x *= x;
    return (i < DEPTH) == (j < DEPTH) ? i == j && i < DEPTH : x;
}

/* Row DEPTH of U is a row of -A21 A12. A bias in it would be magnified by the condition number. */
static void products_have_no_bias(problem p)
{
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    p.options.block_size = DEPTH;
    p.entries = positive_blocks;
    const int squarings = p.variant / 4;
    p.context = &squarings;
    p = factoring(p, DEPTH + 40, DEPTH + 600);
    open_problem(&p);
    run_problem(&p);
    const int64_t row = integers(p.ipiv.result)[DEPTH] - 1;
    long double bias = 0;
    for (int64_t j = DEPTH; j < p.n; j++) {
        long double exact = 0;
        for (int64_t k = 0; k < DEPTH; k++)
            exact -= (long double)creal(entry(p.A.given, row, k)) * creal(entry(p.A.given, k, j));
        bias += (creal(entry(p.A.result, DEPTH, j)) / exact - 1) / (long double)(p.n - DEPTH) / unit_of(&p);
    }
    EXPECT(fabsl(bias) < (is_single(p.type) ? 0.5 : 0.15), "the mean error is %.2Lf units", bias);
    close_problem(&p);
}

/* 1 / r on a plane grid. */
static number plane_kernel(const problem *p, int64_t i, int64_t j)
{
    enum { SIDE = 19 };
    const int64_t across = i % SIDE - j % SIDE, down = i / SIDE - j / SIDE;
    return p && i == j ? 3.53 : 1 / hypot((double)across, (double)down);
}

typedef struct complex_step {
    int64_t at; /* the row and column that are multiplied by 1 + i h; or if negative, an entry of B */
    double h;
    number phase; /* of all of B: by i, it is the real parts that are tiny */
} complex_step;

static void take_step(const problem *p, complex_step s)
{
    const matrix A = p->A.given, B = p->B.given;
    const number factor = 1 + I * s.h;
    for (int64_t k = 0; k < p->n; k++) {
        set_entry(B, k, 0, s.phase * (k == -s.at ? factor : 1));
        if (s.at < 0) continue;
        set_entry(A, s.at, k, entry(A, s.at, k) * factor);
        set_entry(A, k, s.at, entry(A, k, s.at) * factor);
    }
}

static void expect_derivative(const problem *p, matrix X, complex_step s)
{
    const matrix exact = true_solution(p->A.given, p->B.given);
    double error = 0, size = 0;
    for (int64_t i = 0; i < p->n; i++) {
        error = fmax(error,
                     fabs(cimag(entry(X, i, 0) * conj(s.phase)) - cimag(entry(exact, i, 0) * conj(s.phase))));
        size = fmax(size, fabs(cimag(entry(exact, i, 0) * conj(s.phase))));
    }
    EXPECT(p->status == DLU_OK && size > 0 && error <= 1000 * epsilon(p->type) * size,
           "a step of %g at %d: status %d, and the derivative is off by %.2g", s.h, (int)s.at, p->status,
           error / size);
    free(exact.data);
}

/* Im x / h is a derivative, wherever the step lies: in the first panel, at its edge, beyond it, or in B. */
static void complex_steps(problem p)
{
    const double far = is_single(p.type) ? 1e-20 : 1e-100;
    const complex_step steps[] = {{3, 1e-20, 1},   {159, 1e-12, I}, {159, far, 1}, {200, 1e-20, I},
                                  {359, 1e-12, 1}, {77, 1e-42, 1},  {-50, far, 1}, {-300, 1e-12, I}};
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    p.options.block_size = 160;
    p.entries = plane_kernel;
    for (int i = 0; i < COUNT(steps) && is_complex(p.type); i++) {
        if (steps[i].h < far || !falls_to(p, i, 2)) continue;
        trial t = open_trial(p, 360, 1);
        take_step(&t.p, steps[i]);
        run_trial(&t);
        expect_derivative(&t.p, t.X.result, steps[i]);
        t.p.routine = GESV;
        run_problem(&t.p);
        expect_derivative(&t.p, t.p.B.result, steps[i]);
        close_trial(&t);
    }
}

static const test TESTS[] = {
    {"rounding/small_updates_add_up", small_updates_add_up, EACH_PATH},
    {"rounding/small_terms_of_solves_add_up", small_terms_of_solves_add_up, NATIVE | CPU_ALONE},
    {"rounding/products_have_no_bias", products_have_no_bias, NATIVE | REAL_GPU},
    {"rounding/complex_steps", complex_steps, GPU_MODES}};
REGISTER(TESTS)
