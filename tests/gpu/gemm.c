/* Products on tensor cores, forced at small sizes, on the inputs that their guards must tell apart. */
#include "support/suite.h"

enum { DEPTH = 160 };

static problem emulated(problem p, generator *entries)
{
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    p.options.block_size = DEPTH;
    p.entries = entries;
    return p;
}

static void shapes(problem p)
{
    p = emulated(p, NULL);
    p.storage = TIGHT;
    check_problem(factoring(p, 200, 200));
    p.storage = PADDED;
    check_problem(factoring(p, 601, 435));
}

/* Deeper than one product takes, with more rows than its scratch holds. */
static void pieces_of_products(problem p)
{
    p = emulated(p, NULL);
    p.options.block_size = is_single(p.type) ? 2100 : 4200;
    if (falls_to(p, 0, 2))
        check_problem(factoring(p, p.options.block_size + 1500, p.options.block_size + 700));
}

/* From -reach to reach. Products of two such numbers stay normal. */
static double random_scale(const problem *p, int64_t i, int64_t j)
{
    const int reach = *(const int *)p->context * (is_single(p->type) ? 1 : 8);
    return ldexp(1, (int)random_below(random_bits(p->seed + 1, i, j), 2 * reach + 1) - reach);
}

static number scaled_rows(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * random_scale(p, i, 0);
}
static number scaled_columns(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * random_scale(p, 0, j);
}
static number scaled_entries(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * random_scale(p, i, j);
}

static void scalings(problem p)
{
    generator *const kinds[] = {scaled_rows, scaled_columns, scaled_entries};
    const int reaches[] = {1, 12, 50};
    for (int i = 0; i < COUNT(kinds) * COUNT(reaches); i++) {
        p.context = &reaches[i % COUNT(reaches)];
        if (falls_to(p, i, 2)) check_problem(factoring(emulated(p, kinds[i / COUNT(reaches)]), 300, 300));
    }
}

static number shifted_entries(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * ldexp(1, *(const int *)p->context * (is_single(p->type) ? 1 : 8));
}

/* Columns near both ends of the range, each with entries that span more than half of it. */
static number widest_columns(const problem *p, int64_t i, int64_t j)
{
    const int exponent = i % 7 == 3 ? -100 : j % 2 ? 100 : -20;
    return random_entries(p, i, j) * ldexp(1, exponent * (is_single(p->type) ? 1 : 4));
}

static void ends_of_the_range(problem p)
{
    const int shifts[] = {-110, -67, 67, 115};
    for (int i = 0; i < COUNT(shifts); i++) {
        p.context = &shifts[i];
        check_problem(factoring(emulated(p, shifted_entries), 300, 300));
    }
    check_problem(factoring(emulated(p, widest_columns), 300, 300));
}

/* Each row of L21 has one large entry, which meets a zero in U12. The small ones decide the product. */
static number hidden_by_a_peak(const problem *p, int64_t i, int64_t j)
{
    const double small = ldexp(1, -*(const int *)p->context);
    if (i < DEPTH) return j < DEPTH ? 2 * (i == j) : i == 0 ? 0 : random_entries(p, i, j) * 0x1p45;
    return j == 0 ? 1 : (random_entries(p, i, j) + 2) * small;
}

static void small_terms_count(problem p)
{
    const int gaps[] = {4, 12, 34, 120};
    for (int i = 0; i < COUNT(gaps); i++) {
        p.context = &gaps[i];
        check_problem(factoring(emulated(p, hidden_by_a_peak), 260, 260));
    }
}

/* Every term of every product has one sign, so truncated sums would drift. */
static number m_matrix(const problem *p, int64_t i, int64_t j)
{
    return i == j ? (double)p->n : -fabs(creal(random_entries(p, i, j)));
}

static void sums_do_not_drift(problem p)
{
    p = emulated(p, m_matrix);
    p.options.block_size = 1024;
    check_problem(factoring(p, 1200, 1200));
}

static number faintly_complex(const problem *p, int64_t i, int64_t j)
{
    const number x = random_entries(p, i, j);
    return creal(x) + (i == j ? (double)p->n : 0) + I * ldexp(cimag(x), -*(const int *)p->context);
}

/* The imaginary parts of the factors are linear in those of A, as complex-step derivatives assume. */
static void tiny_imaginary_parts(problem p)
{
    const int gaps[] = {30, 70};
    if (!is_complex(p.type)) return;
    problem runs[COUNT(gaps)];
    for (int i = 0; i < COUNT(gaps); i++) {
        runs[i] = factoring(emulated(p, faintly_complex), 250, 250);
        runs[i].context = &gaps[i];
        open_problem(&runs[i]);
        run_problem(&runs[i]);
    }
    double worst = 0;
    for (int64_t i = DEPTH; i < runs[0].n; i++)
        worst = fmax(worst, fabs(ldexp(cimag(entry(runs[0].A.result, DEPTH, i)), gaps[0]) -
                                 ldexp(cimag(entry(runs[1].A.result, DEPTH, i)), gaps[1])));
    EXPECT(worst < 50 * epsilon(p.type), "they differ by %g", worst);
    for (int i = 0; i < COUNT(gaps); i++) close_problem(&runs[i]);
}

static void solves(problem p)
{
    p = emulated(p, NULL);
    p.trans = TRANSES[p.variant % COUNT(TRANSES)];
    check_problem(solving(p, GETRS, 1100, 600));
}

/* Only the first update can carry it to the last column. */
static number not_finite_in_u12(const problem *p, int64_t i, int64_t j)
{
    return i == DEPTH - 1 && j == p->n - 1 ? *(const double *)p->context
                                           : random_entries(p, i, j) + 1000 * (i == j);
}

static void nan_is_kept(problem p)
{
    const double values[] = {NAN, INFINITY};
    for (int i = 0; i < COUNT(values); i++) {
        p = factoring(emulated(p, not_finite_in_u12), 250, 250);
        p.context = &values[i];
        open_problem(&p);
        run_problem(&p);
        const number reached = entry(p.A.result, DEPTH, p.n - 1);
        CHECK(isnan(values[i]) || is_complex(p.type) ? !isfinite(size_of(reached)) : isinf(creal(reached)));
        CHECK(isfinite(size_of(entry(p.A.result, p.n - 2, p.n - 2))));
        close_problem(&p);
    }
}

static uint64_t fingerprint_in(problem p, dlu_arithmetic arithmetic)
{
    p.options.arithmetic = arithmetic;
    open_problem(&p);
    run_problem(&p);
    const uint64_t print = fingerprint(&p);
    close_problem(&p);
    return print;
}

/* Every real GPU can emulate doubles, and a Hopper floats too. */
static void option_is_heeded(problem p)
{
    p = factoring(emulated(p, NULL), 300, 300);
    const uint64_t first = fingerprint_in(p, DLU_EMULATED_ARITHMETIC),
                   native = fingerprint_in(p, DLU_NATIVE_ARITHMETIC);
    CHECK(fingerprint_in(p, DLU_EMULATED_ARITHMETIC) == first);
    if (!is_single(p.type) || backend.has_split_gemm()) CHECK(first != native);
}

static const test TESTS[] = {{"small/products", shapes, NATIVE},
                             {"gemm/pieces", pieces_of_products, NATIVE | REAL_GPU},
                             {"gemm/scalings", scalings, NATIVE},
                             {"gemm/ends_of_the_range", ends_of_the_range, NATIVE},
                             {"gemm/small_terms_count", small_terms_count, NATIVE},
                             {"gemm/sums_do_not_drift", sums_do_not_drift, NATIVE | REAL_GPU},
                             {"gemm/tiny_imaginary_parts", tiny_imaginary_parts, NATIVE},
                             {"gemm/solves", solves, NATIVE | REAL_GPU},
                             {"gemm/nan_is_kept", nan_is_kept, NATIVE},
                             {"gemm/option_is_heeded", option_is_heeded, GPU_MODES | REAL_GPU}};
REGISTER(TESTS)
