/* Careful solves in double precision from single-precision factors. */
#include "support/suite.h"
#include "support/trial.h"

static bool is_mixed(const trial *t) { return t->report.factor_type != t->p.type; }

static trial open_mixed(problem p, int64_t n, int64_t nrhs)
{
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    return open_trial(p, n, nrhs);
}

static void is_used_as_asked(problem p)
{
    for (int i = 0; i < 6; i++) {
        p.trans = TRANSES[i % 3];
        trial t = open_mixed(p, 1 + 37 * i, i == 4 ? 20 : i % 4);
        if (i == 2) t.p.options.arithmetic = DLU_NATIVE_ARITHMETIC;
        if (i == 3) scale_entries(t.p.A.given, is_single(p.type) ? 0 : -700, 20, 0);
        t.in_place = i == 5;
        run_trial(&t);
        expect_solved(&t);
        CHECK(is_mixed(&t) == (!is_single(p.type) && i != 2));
        if (!t.report.scaled) expect_rcond(t.report.rcond, true_rcond(t.p.A.given));
        close_trial(&t);
    }
}

/* The estimator shares some of the refinement's solves, and which ones depends on trans. */
static void rcond_is_the_same_for_each_trans(problem p)
{
    double first = 0;
    p.entries = random_entries;
    for (int i = 0; i < COUNT(TRANSES) && !is_single(p.type); i++) {
        p.trans = TRANSES[i];
        trial t = open_mixed(p, 120, 2);
        run_trial(&t);
        expect_solved(&t);
        if (i == 0) first = t.report.rcond;
        CHECK(is_mixed(&t) && fabs(t.report.rcond / first - 1) < 0.01);
        expect_rcond(t.report.rcond, true_rcond(t.p.A.given));
        close_trial(&t);
    }
}

/* With weights that keep it out of the directions that squash shrinks. */
static number sum_of_row(matrix A, int64_t i)
{
    number sum = 0;
    for (int64_t j = 0; j < A.cols; j++) sum += j % 2 ? entry(A, i, j) : -entry(A, i, j);
    return sum;
}

/* Whichever factors serve, the status and rcond are those of double ones, even for a consistent system. */
static void means_the_same(problem p)
{
    const double factors[] = {1e-4, 1e-6, 1e-7, 1e-8, 1e-9, 1e-12, 1e-18};
    for (int i = 0; i < 2 * COUNT(factors) && !is_single(p.type); i++) {
        const double factor = factors[i / 2];
        trial t = open_mixed(p, 90, 1);
        squash(t.p.A.given, i % 2 ? 15 : 1, factor);
        for (int64_t k = 0; k < t.p.n; k++) set_entry(t.p.B.given, k, 0, sum_of_row(t.p.A.given, k));
        run_trial(&t);
        if (factor > DBL_EPSILON) {
            expect_solved(&t);
            expect_rcond(t.report.rcond, true_rcond(t.p.A.given));
        } else {
            CHECK(t.p.status == DLU_SINGULAR || t.p.status == DLU_INACCURATE);
        }
        if (factor >= 1e-6 || factor <= 1e-12) CHECK(is_mixed(&t) == (factor >= 1e-6));
        close_trial(&t);
    }
}

/* In single precision the last entry is 1 + 4 h, with a pivot of 4 h. The true pivot is 2 h and a little, so
 * that plain refinement gains only one bit a step. */
static void outruns_plain_refinement(problem p)
{
    const double h = 0x1p-25;
    trial t = open_mixed(p, 2, 1);
    for (int k = 0; k < 4; k++) set_entry(t.p.A.given, k / 2, k % 2, k < 3 ? 1 : 1 + 2.1 * h);
    run_trial(&t);
    expect_solved(&t);
    CHECK(is_mixed(&t) && t.report.iterations <= 4);
    expect_rcond(t.report.rcond, true_rcond(t.p.A.given));

    set_entry(t.p.A.given, 1, 1, 1 + h); /* singular in single precision */
    run_trial(&t);
    expect_solved(&t);
    CHECK(!is_mixed(&t));
    close_trial(&t);
}

/* Three rows of rank two, such that both B and the probe of one fixed seed lie in A's range. */
static void sees_a_matrix_made_for_a_probe(problem p)
{
    const double other[] = {1, -0.5, 0.75};
    p.entries = random_entries;
    trial t = open_mixed(p, 200, 1);
    const matrix A = t.p.A.given;
    uint64_t state = 1;
    for (int i = 0; i < COUNT(other); i++, state = next_random(state)) {
        state = next_random(state);
        const double x = (double)(int32_t)(state >> 32U) * 0x1p-32, probe = x + copysign(0.5, x);
        for (int64_t j = 0; j < A.cols; j++) {
            const number r = 512 * random_entries(&t.p, -1, j);
            set_entry(A, i, j, (probe * rint(creal(r)) + other[i] * rint(cimag(r))) / 1024);
        }
    }
    for (int64_t i = 0; i < A.rows; i++) set_entry(t.p.B.given, i, 0, entry(A, i, 5) + entry(A, i, 6));
    run_trial(&t);
    CHECK(t.p.status == DLU_SINGULAR || t.p.status == DLU_INACCURATE);
    close_trial(&t);
}

static void factors_change_when_they_must(problem p)
{
    if (is_single(p.type)) return;
    trial t = open_mixed(p, 70, 2), wide = open_trial(p, 70, 40);
    factor_trial(&t);
    CHECK(is_mixed(&t));
    for (int i = 0; i < COUNT(TRANSES); i++) {
        t.p.trans = TRANSES[i];
        run_trial(&t);
        expect_solved(&t);
        CHECK(is_mixed(&t));
    }
    const number held = entry(t.p.B.given, 0, 0);
    set_entry(t.p.B.given, 0, 0, NAN);
    run_trial(&t);
    expect_status(&t.p, DLU_INACCURATE, "B holds NaN");
    CHECK(is_mixed(&t));
    set_entry(t.p.B.given, 0, 0, held);

    wide.factors = t.factors;
    run_trial(&wide);
    expect_solved(&wide);
    wide.factors = NULL;
    run_trial(&t);
    expect_solved(&t);
    CHECK(!is_mixed(&wide) && !is_mixed(&t));
    close_trial(&t), close_trial(&wide);
}

/* The cap holds A and its factors, but not the history of the steps. */
static void short_memory_falls_back(problem p)
{
    trial t = open_mixed(p, 300, 30);
    t.p.options.max_device_bytes = 14 << 20;
    run_trial(&t);
    expect_solved(&t);
    CHECK(!is_mixed(&t));
    close_trial(&t);
}

static void large(problem p)
{
    if (is_single(p.type)) return;
    p.entries = random_entries;
    p.trans = TRANSES[p.variant % 3];
    trial t = open_mixed(p, is_complex(p.type) ? 1500 : 3100, 1);
    run_trial(&t);
    expect_solved(&t);
    CHECK(is_mixed(&t));
    close_trial(&t);
}

static const test TESTS[] = {
    {"mixed/is_used_as_asked", is_used_as_asked, GPU_MODES},
    {"mixed/rcond_is_the_same_for_each_trans", rcond_is_the_same_for_each_trans, NATIVE},
    {"mixed/means_the_same", means_the_same, NATIVE},
    {"mixed/outruns_plain_refinement", outruns_plain_refinement, NATIVE | ONCE},
    {"mixed/sees_a_matrix_made_for_a_probe", sees_a_matrix_made_for_a_probe, NATIVE | ONCE},
    {"mixed/factors_change_when_they_must", factors_change_when_they_must, NATIVE},
    {"mixed/short_memory_falls_back", short_memory_falls_back, NATIVE | ONCE},
    {"mixed/large", large, NATIVE | REAL_GPU}};
REGISTER(TESTS)
