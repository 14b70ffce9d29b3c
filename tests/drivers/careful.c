/* dlu_solve and the factors object. */
#include "support/suite.h"
#include "support/trial.h"

#include <stdlib.h>
#include <string.h>

static int wide_or(problem p, int wide, int single) { return is_single(p.type) ? single : wide; }

static void shapes(problem p)
{
    const int64_t cases[][2] = {{0, 2},  {1, 1},   {2, 0},   {3, 2},  {31, 1},   {33, 3},  {64, 4},
                                {65, 7}, {97, 15}, {50, 16}, {9, 70}, {130, 33}, {300, 1}, {257, 5}};
    for (int i = 0; i < COUNT(cases); i++) {
        p.trans = TRANSES[(i + p.variant) % 3];
        p.storage = (storage)(i / 3 % STORAGE_COUNT);
        check_trial(p, cases[i][0], cases[i][1]);
    }
}

/* Past the sizes at which the passes change their shapes, and the factors their layout. */
static void large(problem p)
{
    p.trans = TRANSES[p.variant % 3];
    check_trial(p, 1100, 20);
    if (p.variant % 3 == 1) check_trial(p, 3001, 1);
}

static void more_columns_than_go_together(problem p)
{
    trial t = open_trial(p, 40, needs_gpu(p.options.mode) ? 900 : 3400);
    t.in_place = true;
    t.p.options.max_device_bytes = 10 << 20;
    run_trial(&t);
    expect_solved(&t);
    close_trial(&t);
}

static void any_memory(problem p)
{
    for (int i = 0; i < 64; i++) {
        if (!falls_to(p, i + i / 8, 8)) continue;
        p.memory[ARRAY_A] = (memory_kind)(i % 4);
        p.memory[ARRAY_B] = (memory_kind)(i / 4 % 4);
        p.memory[ARRAY_IPIV] = (memory_kind)(i / 16);
        p.trans = TRANSES[i % 3];
        trial t = open_trial(p, 21, 2);
        t.in_place = i % 5 == 0;
        if (i % 3 == 0) factor_trial(&t);
        run_trial(&t);
        expect_solved(&t);
        close_trial(&t);
    }
}

static void note_progress(double fraction, void *context)
{
    double *last = context;
    EXPECT(fraction > *last && fraction <= 1, "progress goes from %g to %g", *last, fraction);
    *last = fraction;
}

/* The first cap holds A and its factors, the second neither, and the last nothing. */
static void capped(problem p)
{
    const uint64_t caps[] = {40 << 20, 12 << 20, 1 << 20};
    for (int i = 0; i < 2 * COUNT(caps); i++) {
        double progress = 0;
        trial t = open_trial(all_in(p, i % 2 ? DEVICE : PAGEABLE), 600, 2);
        t.p.options.max_device_bytes = caps[i / 2];
        if (i % 2) factor_trial(&t);
        t.p.options.progress = note_progress;
        t.p.options.progress_context = &progress;
        run_trial(&t);
        if (i / 2 == 2 && needs_gpu(p.options.mode)) {
            expect_status(&t.p, DLU_NO_MEMORY, "max_device_bytes");
        } else {
            expect_solved(&t);
            CHECK(progress == 1);
        }
        close_trial(&t);
    }
}

static void condition_numbers(problem p)
{
    const double eps = epsilon(p.type), factors[] = {1, 1e-2, 3e3 * eps, eps / 100, 0};
    for (int i = 0; i < 2 * COUNT(factors); i++) {
        p.trans = TRANSES[i % 3];
        trial t = open_trial(p, i % 2 ? 12 : 60, 2);
        squash(t.p.A.given, 1 + i % 2, factors[i / 2]);
        /* A consistent system has a small backward error however singular it is. */
        for (int64_t k = 0; k < t.p.n; k++)
            set_entry(t.p.B.given, k, 0, entry(with_trans(t.p.A.given, p.trans), k, 1));
        run_trial(&t);
        if (factors[i / 2] > eps) {
            expect_solved(&t);
            if (!t.report.scaled) expect_rcond(t.report.rcond, true_rcond(t.p.A.given));
        } else if (t.p.status != DLU_SINGULAR) {
            expect_status(&t.p, DLU_INACCURATE, "singular to working precision");
            CHECK(t.report.rcond <= eps / 2);
        }
        close_trial(&t);
    }
}

static void scalings(problem p)
{
    const int far = wide_or(p, 900, 100), top = wide_or(p, 1019, 123), bottom = wide_or(p, -1050, -135);
    const struct {
        int all, rows, cols, of_b;
    } cases[] = {{0, 0, 0, 0},     {0, far, 0, 0},         {0, 0, far, 0}, {0, far / 2, far / 2, 0},
                 {top, 0, 0, top}, {bottom, 0, 0, bottom}, {far, 0, 0, 0}, {0, 0, 0, -far}};
    for (int i = 0; i < 2 * COUNT(cases); i++) {
        const int k = i / 2;
        p.trans = i % 2 ? DLU_CONJ_TRANS : DLU_NO_TRANS;
        trial t = open_trial(p, 24, i % 3 ? 2 : 18);
        const double rcond = true_rcond(t.p.A.given);
        scale_entries(with_trans(t.p.A.given, i % 2 ? DLU_TRANS : DLU_NO_TRANS), cases[k].all, cases[k].rows,
                      cases[k].cols);
        scale_entries(t.p.B.given, cases[k].of_b, cases[k].rows, 0);
        run_trial(&t);
        expect_solved(&t);
        CHECK(t.report.scaled == (cases[k].rows || cases[k].cols));
        if (!t.report.scaled) expect_rcond(t.report.rcond, rcond);
        close_trial(&t);
    }
}

/* Even subnormal numbers hold these entries. A weak column is much smaller than the others. */
static void fill_with_few_bits(const problem *p, int exponent, bool has_weak_column)
{
    for (int64_t j = 0; j < p->n; j++)
        for (int64_t i = 0; i < p->n; i++) {
            const number x = 4 * random_entries(p, i, j);
            const number a = i == j ? 16 : __builtin_complex(rint(creal(x)), rint(cimag(x)));
            set_entry(p->A.given, i, j, ldexp(1, has_weak_column && j == 3 ? exponent - 6 : exponent) * a);
        }
}

/* Sums of columns are scaled on the host if they are far from both ends of the range, and measured again if
 * not. Either way, a power of two changes nothing. */
static void scalings_near_the_ends(problem p)
{
    const int exponents[] = {0, 896, 897, 900, 901, 1019, -900, -904, -905, -1066};
    for (int spread = 0; spread <= 1 && !is_single(p.type); spread++) {
        double rcond = 0;
        for (int i = 0; i < COUNT(exponents); i++) {
            trial t = open_trial(p, 40, 1);
            fill_with_few_bits(&t.p, exponents[i], spread);
            for (int64_t k = 0; k < t.p.n; k++) set_entry(t.p.B.given, k, 0, entry(t.p.A.given, k, 0));
            set_entry(t.p.B.given, 0, 0, ldexp(3, exponents[i]));
            run_trial(&t);
            expect_status(&t.p, DLU_OK, "");
            if (i == 0) rcond = t.report.rcond;
            EXPECT(fabs(t.report.rcond / rcond - 1) < 1e-12, "rcond is %g at 2^%d, but %g at 1",
                   t.report.rcond, exponents[i], rcond);
            CHECK(t.report.scaled == spread);
            close_trial(&t);
        }
    }
}

static void solutions_out_of_range(problem p)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        trial t = open_trial(p, 10, 1);
        scale_entries(t.p.A.given, sign * wide_or(p, 600, 80), 0, 0);
        scale_entries(t.p.B.given, -sign * wide_or(p, 600, 80), 0, 0);
        run_trial(&t);
        expect_status(&t.p, DLU_INACCURATE, sign < 0 ? "X overflows" : "underflow");
        close_trial(&t);
    }
}

static number counting_entries(const problem *p, int64_t i, int64_t j) { return (double)(i * p->n + j + 1); }

static void singular(problem p)
{
    p.entries = counting_entries;
    trial t = open_trial(p, 3, 1);
    for (int64_t i = 0; i < 3; i++) set_entry(t.p.B.given, i, 0, 15);
    run_trial(&t);
    CHECK(t.p.status == DLU_SINGULAR || t.p.status == DLU_INACCURATE);
    const matrix A = t.p.A.placed, B = t.p.B.placed;
    CHECK(dlu_solve(p.handle, p.type, DLU_NO_TRANS, 3, 1, A.data, A.ld, B.data, B.ld, B.data, B.ld, NULL,
                    &p.options) == t.p.status);
    close_trial(&t);

    p.entries = singular_entries;
    t = open_trial(p, 70, 2);
    run_trial(&t);
    expect_status(&t.p, DLU_SINGULAR, "U(36, 36) is zero");
    CHECK(t.report.rcond == 0);
    factor_trial(&t);
    expect_status(&t.p, DLU_SINGULAR, "U(36, 36) is zero");
    close_trial(&t);
}

/* The later steps of a small solve write X where it lies, but never before the factors are known to be
 * regular. A solve in one launch leaves its B finite at a zero pivot, so refinement then goes on. */
static void small_solves_write_x_in_place(problem p)
{
    for (int i = 0; i < 8; i++) {
        p.trans = TRANSES[i % 3];
        trial t = open_trial(all_in(p, DEVICE), i % 2 ? 50 : 90, 2);
        const bool is_singular = i >= 4;
        t.in_place = i / 2 % 2;
        for (int64_t k = 0; k < t.p.n && is_singular; k++) set_entry(t.p.A.given, k, 7, 0);
        run_trial(&t);
        is_singular ? expect_status(&t.p, DLU_SINGULAR, "U(8, 8) is zero") : expect_solved(&t);
        close_trial(&t);
    }
}

/* U's last column grows to 2^(n - 1). */
static number wilkinson_entries(const problem *p, int64_t i, int64_t j)
{
    return j == p->n - 1 ? 0.75 + creal(random_entries(p, i, j)) / 4 : i == j ? 1 : i > j ? -1 : 0;
}

static void pivot_growth(problem p)
{
    p.entries = wilkinson_entries;
    trial t = open_trial(p, wide_or(p, 40, 16), 1);
    run_trial(&t);
    expect_solved(&t);
    CHECK(t.report.iterations > 0);
    close_trial(&t);

    t = open_trial(p, wide_or(p, 200, 100), 1);
    run_trial(&t);
    expect_status(&t.p, DLU_INACCURATE, "pivot growth");
    factor_trial(&t);
    expect_status(&t.p, DLU_INACCURATE, "pivot growth");
    close_trial(&t);
}

/* Without pivoting, the corner of A is the first pivot. */
static void without_pivoting(problem p)
{
    const double corners[] = {1, sqrt(epsilon(p.type)), epsilon(p.type) * epsilon(p.type), 0};
    p.options.no_pivoting = 1;
    p.entries = mild_factors;
    for (int i = 0; i < COUNT(corners); i++) {
        trial t = open_trial(p, 50, 2);
        set_entry(t.p.A.given, 0, 0, corners[i]);
        set_entry(t.p.A.given, 0, 1, 1), set_entry(t.p.A.given, 1, 0, 1);
        run_trial(&t);
        if (i < 2)
            expect_solved(&t);
        else if (i == 3 || t.p.status != DLU_SINGULAR)
            expect_status(&t.p, i == 2 ? DLU_INACCURATE : DLU_SINGULAR, i == 2 ? "pivot growth" : "U(1, 1)");
        close_trial(&t);
    }
}

static void not_finite(problem p)
{
    for (int i = 0; i < 8; i++) {
        const bool in_a = i / 2 % 2;
        const double bad = i % 2 ? NAN : INFINITY;
        trial t = open_trial(p, 45, i < 4 ? 2 : 19);
        set_entry(in_a ? t.p.A.given : t.p.B.given, 5 * i, 1,
                  is_complex(p.type) ? __builtin_complex(1.0, bad) : bad);
        run_trial(&t);
        if (in_a && !isnan(bad) && t.p.status == DLU_SINGULAR) {
            close_trial(&t);
            continue;
        }
        expect_status(&t.p, DLU_INACCURATE, in_a ? "A holds NaN or Inf" : "B holds NaN or Inf");
        CHECK(isnan(t.report.backward_error) && !isnan(t.report.rcond) == !in_a);
        if (isnan(bad)) CHECK(isnan(size_of(entry(t.X.result, 0, 1))));
        if (!in_a) CHECK(isfinite(size_of(entry(t.X.result, 0, 0))));
        close_trial(&t);
    }
}

static number tridiagonal_entries(const problem *p, int64_t i, int64_t j)
{
    return i == j ? 1 : llabs(i - j) == 1 ? random_entries(p, i, j) / 64 : 0;
}

static number scattered_entries(const problem *p, int64_t i, int64_t j)
{
    const bool is_there = random_below(random_bits(p->seed + 99, i, j), p->n) < 4;
    return (is_there ? random_entries(p, i, j) : 0) + (i + j == p->n - 1 ? 2 : 0);
}

/* The columns of B are zero; a column of A, so that X is nearly all zeros; and the identity's first, so that
 * a banded matrix's X decays until it underflows. */
static void sparse(problem p)
{
    generator *const kinds[] = {tridiagonal_entries, scattered_entries};
    for (int k = 0; k < COUNT(kinds); k++) {
        p.entries = kinds[k];
        trial t = open_trial(p, 200, 3);
        for (int64_t i = 0; i < t.p.n; i++) {
            set_entry(t.p.B.given, i, 0, 0);
            set_entry(t.p.B.given, i, 1, entry(t.p.A.given, i, 7));
            set_entry(t.p.B.given, i, 2, i == 0);
        }
        run_trial(&t);
        expect_normwise_solved(&t); /* some rows meet only the rounding errors in those zeros */
        CHECK(one_norm_of(left(t.X.result, 1)) == 0);
        close_trial(&t);
    }
}

static number identity_entries(const problem *p, int64_t i, int64_t j) { return p && i == j; }

static void wide_right_sides(problem p)
{
    p.entries = identity_entries;
    trial t = open_trial(p, 2, 1);
    const double large_part = is_single(p.type) ? 0x1p120 : 0x1p980;
    set_entry(t.p.B.given, 0, 0, large_part);
    set_entry(t.p.B.given, 1, 0, 1 / large_part);
    run_trial(&t);
    expect_solved(&t);
    CHECK(entry(t.X.result, 0, 0) == large_part && entry(t.X.result, 1, 0) == 1 / large_part);
    close_trial(&t);
}

/* Scaling [s 1/s; 0 1] loses 1/s in double. That matters if x(2) is as large as s, and not otherwise. */
static void entries_lost_to_scaling(problem p)
{
    const double s = is_single(p.type) ? 0x1p90 : 0x1p600;
    p.entries = identity_entries;
    for (int i = 0; i < 4; i++) {
        const bool matters = i % 2;
        trial t = open_trial(p, 2, i < 2 ? 1 : 20);
        set_entry(t.p.A.given, 0, 0, s), set_entry(t.p.A.given, 0, 1, 1 / s);
        set_entry(t.p.B.given, 0, 0, 3), set_entry(t.p.B.given, 1, 0, matters ? s : 1);
        run_trial(&t);
        if (matters && t.p.status != DLU_OK)
            expect_status(&t.p, DLU_INACCURATE, "underflow");
        else
            expect_solved(&t);
        close_trial(&t);
    }
}

/* A is gone by the time of the solves, which have another handle, and every layout and width. */
static void kept_factors(problem p)
{
    trial maker = open_trial(p, 80, 0);
    factor_trial(&maker);
    expect_status(&maker.p, DLU_OK, "");
    expect_rcond(maker.report.rcond, true_rcond(maker.p.A.given));
    scale_entries(maker.p.A.given, 3, 1, 1);
    send_inputs(&maker.p);
    CHECK(dlu_trim(p.handle) == DLU_OK);

    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    for (int i = 0; i < 6; i++) {
        p.trans = TRANSES[i % 3];
        p.options.layout = i % 2 ? DLU_ROW_MAJOR : DLU_COL_MAJOR;
        if (i == 5) p.options.mode = DLU_CPU;
        trial t = open_trial(p, 80, 5 * i);
        t.factors = maker.factors;
        run_trial(&t);
        expect_solved(&t);
        CHECK(t.report.rcond == maker.report.rcond);
        t.factors = NULL;
        close_trial(&t);
    }
    dlu_destroy(p.handle);
    close_trial(&maker);
}

static void doubtful_factors_stay_doubtful(problem p)
{
    trial t = open_trial(p, 60, 1);
    squash(t.p.A.given, 1, 0);
    factor_trial(&t);
    run_trial(&t);
    if (t.factors) expect_status(&t.p, DLU_INACCURATE, "singular to working precision");
    close_trial(&t);
}

static void repeats_bit_for_bit(problem p)
{
    trial t = open_trial(p, 150, 3);
    run_trial(&t);
    const matrix first = widest_copy(t.X.result);
    const dlu_report before = t.report;
    check_trial(p, 170, 20);
    run_trial(&t);
    const matrix second = widest_copy(t.X.result);
    CHECK(memcmp(first.data, second.data, (size_t)(first.rows * first.cols) * sizeof(number)) == 0);
    CHECK(before.rcond == t.report.rcond && before.backward_error == t.report.backward_error);
    free(first.data), free(second.data);
    close_trial(&t);
}

static void on_a_stream(problem p)
{
    p.options.stream = backend.create_stream();
    p.options.no_wait = 1;
    trial t = open_trial(all_in(p, PINNED), 20, 1), late = open_trial(all_in(p, DEVICE), 20, 1);
    send_inputs(&late.p);
    scale_entries(t.p.A.given, 1, 0, 0);
    send_inputs(&t.p);
    send_array(&t.X);
    backend.stall(p.options.stream, 20);
    queue_array_copy(p.options.stream, &t.p.A, &late.p.A);
    const matrix A = t.p.A.placed, B = t.p.B.placed, X = t.X.placed;
    t.p.status = dlu_solve(p.handle, p.type, p.trans, 20, 1, A.data, A.ld, B.data, B.ld, X.data, X.ld,
                           &t.report, &p.options);
    receive_array(&t.X);
    scale_entries(t.p.A.given, -1, 0, 0);
    expect_solved(&t);
    backend.resume(p.options.stream);

    backend.begin_capture(p.options.stream);
    t.p.status = dlu_solve(p.handle, p.type, p.trans, 20, 1, A.data, A.ld, B.data, B.ld, X.data, X.ld, NULL,
                           &p.options);
    backend.destroy_graph(backend.end_capture(p.options.stream));
    expect_status(&t.p, DLU_UNSUPPORTED, "graph");
    close_trial(&t), close_trial(&late);
    backend.destroy_stream(p.options.stream);
}

#define REFUSES(call, cause) (p.status = (call), expect_status(&p, DLU_BAD_ARGUMENT, cause))

/* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange) */
static void bad_arguments(problem p)
{
    double A[] = {1, 2, 3, 4}, B[] = {5, 6, 7, 8, 9, 10}, X[] = {0, 0}, value = 7;
    const int32_t ipiv[] = {1, 2};
    dlu_handle *h = p.handle;
    dlu_report no_size = {0};
    dlu_factors *factors = (dlu_factors *)&p;
    const dlu_trans N = DLU_NO_TRANS;

    REFUSES(dlu_solve(h, DLU_F64, (dlu_trans)'X', 2, 1, A, 2, B, 2, X, 2, NULL, NULL), "trans");
    REFUSES(dlu_solve(h, DLU_F64, N, 2, -1, A, 2, B, 2, X, 2, NULL, NULL), "nrhs = -1");
    REFUSES(dlu_solve(h, DLU_F64, N, 2, 1, A, 2, B, 2, X, 1, NULL, NULL), "ldx = 1");
    REFUSES(dlu_solve(h, DLU_F64, N, 2, 1, A, 2, B, 2, NULL, 2, NULL, NULL), "X is NULL");
    REFUSES(dlu_solve(h, DLU_F64, N, 2, 1, A, 2, B, 2, A, 2, NULL, NULL), "X is the same array as A");
    REFUSES(dlu_solve(h, DLU_F64, N, 2, 2, A, 2, B, 2, B, 3, NULL, NULL), "X is B, but");
    REFUSES(dlu_solve(h, DLU_F64, N, 2, 1, A, 2, B, 2, X, 2, &no_size, NULL), "report.size");
    REFUSES(dlu_factor(h, DLU_F64, 2, A, 2, NULL, NULL, NULL), "factors is NULL");
    REFUSES(dlu_factor(h, DLU_F64, 2, A, 1, &factors, NULL, NULL), "lda = 1");
    REFUSES(dlu_solve_factored(h, factors, N, 1, B, 2, X, 2, NULL, NULL), "factors is NULL");
    REFUSES(dlu_lange(h, DLU_F64, (dlu_norm)'F', 2, 2, A, 2, &value, NULL), "norm");
    REFUSES(dlu_lange(h, DLU_F64, DLU_ONE_NORM, 2, 2, A, 2, NULL, NULL), "value is NULL");
    REFUSES(dlu_gecon(h, DLU_F64, DLU_ONE_NORM, 2, A, 2, -1, &value, NULL), "anorm = -1");
    REFUSES(dlu_getri(h, DLU_F64, 2, A, 2, NULL, NULL, NULL), "ipiv is NULL");
    REFUSES(dlu_logdet(h, DLU_F64, 2, A, 2, ipiv, NULL, &value, NULL), "sign is NULL");
    if (backend.has_gpu) {
        double *far = backend.allocate(DEVICE, sizeof *far);
        REFUSES(dlu_logdet(h, DLU_F64, 2, A, 2, ipiv, &value, far, NULL), "log_abs must be in host memory");
        backend.release(DEVICE, far);
    }
    CHECK(dlu_solve(NULL, DLU_F64, N, 2, 1, A, 2, B, 2, X, 2, NULL, NULL) == DLU_BAD_ARGUMENT);
    CHECK(A[0] == 1 && B[0] == 5 && X[0] == 0 && value == 7);
}
/* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */

static void without_gpu(problem p)
{
    trial t = open_trial(p, 730, 1); /* large enough for the GPU, and for the thread pool */
    t.p.options.mode = DLU_NATIVE;
    run_trial(&t);
    expect_status(&t.p, DLU_NO_GPU, "");
    t.p.options.mode = DLU_AUTO;
    run_trial(&t);
    expect_solved(&t);
    close_trial(&t);
}

static const test TESTS[] = {
    {"careful/shapes", shapes, EACH_PATH},
    {"careful/large", large, NATIVE | REAL_GPU},
    {"careful/more_columns_than_go_together", more_columns_than_go_together, NATIVE | CPU_ALONE},
    {"careful/any_memory", any_memory, WITH_GPU},
    {"careful/capped", capped, GPU_MODES | AUTO | ONCE},
    {"careful/condition_numbers", condition_numbers, NATIVE | CPU_ALONE},
    {"careful/scalings", scalings, NATIVE | CPU_ALONE},
    {"careful/scalings_near_the_ends", scalings_near_the_ends, NATIVE | CPU_ALONE},
    {"careful/solutions_out_of_range", solutions_out_of_range, NATIVE | CPU_ALONE},
    {"careful/singular", singular, EACH_PATH},
    {"careful/small_solves_write_x_in_place", small_solves_write_x_in_place, GPU_MODES},
    {"careful/pivot_growth", pivot_growth, EACH_PATH},
    {"careful/without_pivoting", without_pivoting, EACH_PATH},
    {"careful/not_finite", not_finite, EACH_PATH},
    {"careful/sparse", sparse, NATIVE | CPU_ALONE},
    {"careful/wide_right_sides", wide_right_sides, NATIVE | CPU_ALONE},
    {"careful/entries_lost_to_scaling", entries_lost_to_scaling, NATIVE | CPU_ALONE},
    {"careful/kept_factors", kept_factors, EACH_PATH},
    {"careful/doubtful_factors_stay_doubtful", doubtful_factors_stay_doubtful, NATIVE | CPU_ALONE},
    {"careful/repeats_bit_for_bit", repeats_bit_for_bit, NATIVE | CPU_ALONE},
    {"careful/on_a_stream", on_a_stream, WITH_GPU | ONCE},
    {"careful/bad_arguments", bad_arguments, AUTO | CPU_ALONE | ONCE},
    {"careful/without_gpu", without_gpu, CPU_ALONE | ONCE}};
REGISTER(TESTS)
