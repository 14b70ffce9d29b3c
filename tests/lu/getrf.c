/* getrf over shapes, block sizes and awkward values. */
#include "support/suite.h"

/* Either side of each height at which the panel kernels change shape. */
static const int64_t HEIGHTS[] = {1,    31,   33,    128,   129,   257,   513,    1024,   1025,  2049,
                                  4100, 8200, 16384, 16385, 33000, 70000, 140000, 300000, 600000};
static const int64_t WIDTHS[] = {5, 16, 17, 40};

static void check_if_affordable(problem p)
{
    if (is_affordable(p)) check_problem(p);
}

static void each_kernel_shape(problem p)
{
    p.storage = TIGHT;
    for (int i = 0; i < COUNT(HEIGHTS); i++)
        if (falls_to(p, i, 2)) check_if_affordable(factoring(p, HEIGHTS[i], HEIGHTS[i] < 10000 ? 40 : 5));
}

static void look_ahead(problem p)
{
    p.storage = TIGHT;
    p.options.block_size = 48;
    check_problem(factoring(p, 130, 150));
}

static void panels(problem p)
{
    for (int i = 0; i < COUNT(HEIGHTS); i++) {
        const int64_t m = HEIGHTS[i];
        for (int k = 0; k < COUNT(WIDTHS); k++) {
            p.storage = (i + k) % 2 ? TIGHT : PADDED;
            if (falls_to(p, i + k, m < 10000 ? 1 : 4)) check_if_affordable(factoring(p, m, WIDTHS[k]));
        }
        if (m < 100000 && falls_to(p, i, m < 3000 ? 1 : m < 20000 ? 2 : 8))
            check_if_affordable(factoring(p, m, 300));
    }
}

static void ties(problem p)
{
    p.entries = tied_entries;
    for (int i = 0; i < COUNT(HEIGHTS); i++) {
        const int64_t m = HEIGHTS[i];
        if (m < 20000 || falls_to(p, i, 2))
            check_if_affordable(factoring(p, m, m < 20000 ? 40 : m < 200000 ? 17 : 5));
        if (m < 5000 && falls_to(p, i, 2)) check_problem(factoring(p, m, 300));
    }
}

/* Pivots whose reciprocal, or whose square, overflows. */
static void extreme_scales(problem p)
{
    const double scales[] = {tiny(p.type), is_single(p.type) ? 0x1p100 : 0x1p900};
    p.entries = tied_entries;
    p.options.block_size = 24;
    for (int i = 0; i < COUNT(scales); i++) {
        p.context = &scales[i];
        check_problem(factoring(p, 90, 70));
        check_problem(factoring(p, 9000, 5));
    }
}

/* An error that is small only beside the largest row would pass a normwise test. */
static number graded_rows(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * ldexp(1, (int)random_below(random_bits(p->seed, i, -1), 80) - 40);
}

static void badly_scaled_rows(problem p)
{
    p.entries = graded_rows;
    p.options.block_size = 64;
    check_problem(factoring(p, 200, 200));
}

static void squares(problem p)
{
    const int64_t sizes[] = {1,   2,   3,   16,  32,   33,   64,   100,  128,
                             256, 257, 512, 700, 1024, 1025, 1537, 2048, 2500};
    for (int i = 0; i < COUNT(sizes); i++) {
        const int64_t n = sizes[i];
        p.storage = n % 32 ? PADDED : TIGHT;
        if (falls_to(p, i, n < 500 ? 1 : p.options.mode == DLU_NATIVE ? 2 : 8))
            check_if_affordable(factoring(p, n, n));
    }
}

/* Large enough to be transposed in place, and to change its block size on the way. */
static void large_square(problem p)
{
    if (p.options.layout == DLU_COL_MAJOR && (backend.is_real_gpu || p.type == DLU_F32))
        check_problem(factoring(p, 6451, 6451));
}

static void rectangles(problem p)
{
    const int64_t shapes[][2] = {{1, 700},   {700, 1},   {2, 70000}, {19, 10000}, {33, 2000},
                                 {2000, 33}, {300, 700}, {700, 300}, {1100, 1300}};
    for (int i = 0; i < COUNT(shapes); i++)
        if (falls_to(p, i, shapes[i][0] * shapes[i][1] < 1000000 ? 1 : 8))
            check_problem(factoring(p, shapes[i][0], shapes[i][1]));
}

static void block_sizes(problem p)
{
    const int64_t sizes[] = {1, 7, 32, 100, INT64_MAX};
    for (int i = 0; i < COUNT(sizes); i++) {
        const int64_t k = sizes[i] == 1 ? 40 : 210;
        p.options.block_size = sizes[i];
        check_problem(factoring(p, k, k));
        check_problem(factoring(p, k + 45, k));
        check_problem(factoring(p, k, k + 45));
    }
}

/* Pivoting would move nearly every row. */
static number graded_dominant_rows(const problem *p, int64_t i, int64_t j)
{
    const number x = graded_rows(p, i, j);
    return i == j ? x / size_of(random_entries(p, i, j)) * (double)p->n : x;
}

static void without_pivoting(problem p)
{
    const int64_t shapes[][2] = {{1, 1},    {33, 33},   {256, 256},   {257, 257},  {900, 70},
                                 {70, 900}, {700, 700}, {1700, 1700}, {2400, 2350}};
    p.entries = graded_dominant_rows;
    p.options.no_pivoting = 1;
    for (int i = 0; i < COUNT(shapes); i++)
        if (falls_to(p, i, shapes[i][0] > 1000 ? 4 : 2))
            check_problem(factoring(p, shapes[i][0], shapes[i][1]));
    check_problem(solving(p, GESV, 300, 2));
    p = all_in(solving(p, GESV, 400, 2), PAGEABLE);
    if (needs_gpu(p.options.mode)) p.options.max_device_bytes = smallest_cap(p) + 300000;
    check_problem(p);
}

/* Some pivots are too small or too large for a safe reciprocal. */
static number extreme_diagonal(const problem *p, int64_t i, int64_t j)
{
    const double largest = is_single(p->type) ? 0x1p125 : 0x1p1021;
    const double scale = j % 11 == 3 ? largest : j % 11 == 7 ? 1 / largest : 1;
    return scale * (i == j ? 1.5 : i < j && scale < 1 ? 0 : (random_entries(p, i, j) + 2) / 64);
}

static void extreme_pivots(problem p)
{
    p.entries = extreme_diagonal;
    for (p.options.no_pivoting = 0; p.options.no_pivoting <= 1; p.options.no_pivoting++)
        check_problem(factoring(p, 70, 70));
}

/* The identity, with two rows exchanged. */
static number needs_a_pivot(const problem *p, int64_t i, int64_t j)
{
    return j == (i == p->n - 3 ? i + 1 : i == p->n - 2 ? i - 1 : i);
}

static void zero_pivot_is_reported(problem p)
{
    p.entries = needs_a_pivot;
    p.options.no_pivoting = 1;
    for (int64_t n = 3; n < 1000; n *= 10) {
        p = solving(p, GESV, n, 1);
        open_problem(&p);
        run_problem(&p);
        CHECK(p.status == DLU_SINGULAR && *integers(p.info.result) == n - 2 && has_valid_pivots(&p));
        expect_unchanged(&p.B);
        close_problem(&p);
    }
}

static void empty_sizes(problem p)
{
    check_problem(factoring(p, 0, 0));
    check_problem(factoring(p, 0, 5));
    check_problem(factoring(p, 5, 0));
    for (routine r = GETRS; r <= GESV; r++) {
        check_problem(solving(p, r, 0, 0));
        check_problem(solving(p, r, 0, 3));
        check_problem(solving(p, r, 3, 0));
    }
}

static number all_nan(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * (double)NAN;
}

static number one_nan_column(const problem *p, int64_t i, int64_t j)
{
    return j == p->n / 3 ? (double)NAN : random_entries(p, i, j);
}

static number one_infinity(const problem *p, int64_t i, int64_t j)
{
    return i == p->m / 2 && j == p->n / 3 ? (double)INFINITY : random_entries(p, i, j);
}

static void survives(problem p)
{
    open_problem(&p);
    run_problem(&p);
    if (HOLDS(p.status == DLU_OK || p.status == DLU_SINGULAR, "%s", dlu_last_error(p.handle)))
        (void)has_valid_pivots(&p);
    close_problem(&p);

    /* The same height takes the same kernel, and meets whatever that left behind. */
    p.entries = NULL;
    check_problem(factoring(p, p.m, 5));
}

static void not_finite(problem p)
{
    generator *const kinds[] = {all_nan, one_nan_column, one_infinity};
    const struct {
        int64_t m, n;
        int share;
    } shapes[] = {{8, 8, 1}, {150, 150, 1}, {1537, 1537, 8}, {4096, 4096, 8}, {33000, 9, 4}, {600000, 3, 8}};
    for (int i = 0; i < COUNT(shapes); i++)
        for (int k = 0; k < COUNT(kinds); k++) {
            p = factoring(p, shapes[i].m, shapes[i].n);
            p.entries = kinds[k];
            if (falls_to(p, i + k, shapes[i].share) && is_affordable(p)) survives(p);
        }
}

static void too_tall_for_a_copy_of_a_leaf(problem p) { check_problem(factoring(p, 4200000, 2)); }

static const test TESTS[] = {
    {"small/panels", each_kernel_shape, NATIVE},
    {"small/look_ahead", look_ahead, GPU_MODES},
    {"getrf/empty_sizes", empty_sizes, EVERYWHERE},
    {"getrf/panels", panels, NATIVE | CPU_ALONE},
    {"getrf/ties", ties, NATIVE | CPU_ALONE},
    {"getrf/extreme_scales", extreme_scales, EACH_PATH},
    {"getrf/badly_scaled_rows", badly_scaled_rows, EACH_PATH},
    {"getrf/squares", squares, EACH_PATH},
    {"getrf/large_square", large_square, NATIVE},
    {"getrf/rectangles", rectangles, EACH_PATH},
    {"getrf/block_sizes", block_sizes, EACH_PATH},
    {"getrf/without_pivoting", without_pivoting, EACH_PATH},
    {"getrf/extreme_pivots", extreme_pivots, EACH_PATH},
    {"small/zero_pivot_is_reported", zero_pivot_is_reported, EACH_PATH},
    {"getrf/not_finite", not_finite, EACH_PATH},
    {"getrf/too_tall_for_a_copy_of_a_leaf", too_tall_for_a_copy_of_a_leaf, HYBRID | CPU_ALONE | ONCE}};
REGISTER(TESTS)
