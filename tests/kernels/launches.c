/* The minimum of work that launches every kernel, for compute-sanitizer. A kernel is named where it first
 * runs. */
#include "support/scenario.h"
#include "support/suite.h"

static void check(problem p, entry_point e, int64_t rows, int64_t cols)
{
    p.storage = TIGHT;
    p.trans = TRANSES[p.variant % COUNT(TRANSES)];
    check_scenario(scenario_of(p, (sketch){e, rows, cols, rows <= 32 ? 37 : 3}));
}

/* factor_panel, in one block, in a cluster and through the mailbox; deliver_panel; find_info; laswp;
 * factor_unpivoted */
static void panels(problem p)
{
    check(p, CALL_GETRF, 70, 70);
    check(p, CALL_GETRF, 2100, 20);
    check(p, CALL_GETRF, 17000, 10);
    check(p, CALL_GETRF, 33000, 10);
    p.options.block_size = 48;
    check(p, CALL_GETRF, 130, 150);
    p.options.no_pivoting = 1;
    p.entries = mild_factors;
    check(p, CALL_GETRF, 110, 100);
}

/* factor_panel, with several teams that follow each other */
static void wide_panel(problem p)
{
    p.options.layout = DLU_ROW_MAJOR;
    check(p, CALL_GETRF, 3001, 128);
}

/* factor_column; subtract_thin_product; copy_tiles, for a row-major matrix */
static void tall_panels(problem p)
{
    if (falls_to(p, 0, 4)) check(p, CALL_GETRF, 600000, 2);
    if (falls_to(p, 1, 4)) check(p, CALL_GETRF, 33000, 24);
    p.options.block_size = 2;
    if (falls_to(p, 2, 4)) check(p, CALL_GETRF, 33000, 4);
}

/* transpose. No smaller matrix is transposed. */
static void transpose(problem p) { check(p, CALL_GETRF, 3001, 3001); }

/* permute_small; trace_rows; move_slab; trsm_few; trsm_many */
static void solves(problem p)
{
    check(p, CALL_GETRS, 150, 1);
    check(p, CALL_GETRS, 150, 7);
    check(p, CALL_GETRS, 100, 100);
    check(p, CALL_GETRS, 128, 1540);
}

/* laswp with short batches; trsm_short. Both take at most SHORT_ROWS rows of more than 1024 columns, and a
 * solve with up to 2048 columns would go to the batched kernel. */
static void short_rows(problem p)
{
    check(p, CALL_GETRF, 21, 1100);
    check(p, CALL_GETRS, 21, 2100);
}

static number one_tiny_row(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * (i % 2 && j % 2 ? 0x1p-60 : 1);
}

/* split; split_wgmma; survey; pack; multiply_planes; combine */
static void products(problem p)
{
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    p.options.block_size = 64;
    check(p, CALL_GETRF, 135, 130);
    p.entries = one_tiny_row;
    if (is_single(p.type)) check(p, CALL_GETRF, 135, 130);
}

/* measure; convert; convert_each; gather_rows; subtract_with_sizes; assess; orthogonalize; overwrite */
static void passes(problem p)
{
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    scenario s = scenario_of(p, (sketch){CALL_SOLVE, 40, 2, 0});
    s.p.storage = TIGHT;
    open_scenario(&s);
    squash(s.p.A.given, 1, is_single(p.type) ? 1e-3 : 1e-8);
    run_scenario(&s);
    verify_scenario(&s);
    close_scenario(&s);
    check(p, CALL_GETRI, 70, 0);
    check(p, CALL_LANGE, 3000, 5);
}

/* factor_small; factor_strips; swap_by_rows; swap_by_columns; solve_strips; list_members; copy_members */
static void batched_factors(problem p)
{
    const int64_t sizes[] = {3, 13, 32, 70};
    for (int i = 0; i < COUNT(sizes); i++) check(p, CALL_GETRF_BATCHED, sizes[i], sizes[i]);
    if (falls_to(p, 0, 2)) check(p, CALL_GETRF_POINTERS, 600, 140);
    p.storage = SCALAR_ALIGNED;
    check_scenario(scenario_of(p, (sketch){CALL_GETRF_BATCHED, 5, 5, 9}));
}

/* solve_small; solve_large */
static void batched_solves(problem p)
{
    check(p, CALL_GETRS_BATCHED, 7, 1);
    check(p, CALL_GETRS_POINTERS, 30, 3);
    check(p, CALL_GETRS_BATCHED, 100, 1);
    check(p, CALL_GETRS_POINTERS, 70, 5);
    check(p, CALL_GETRS_BATCHED, 50, 20);
}

static const test TESTS[] = {{"kernels/panels", panels, NATIVE},
                             {"kernels/wide_panel", wide_panel, NATIVE | ONCE},
                             {"kernels/tall_panels", tall_panels, NATIVE},
                             {"kernels/transpose", transpose, NATIVE | ONCE},
                             {"kernels/solves", solves, NATIVE},
                             {"kernels/short_rows", short_rows, NATIVE},
                             {"kernels/products", products, NATIVE},
                             {"kernels/passes", passes, NATIVE},
                             {"kernels/batched_factors", batched_factors, NATIVE},
                             {"kernels/batched_solves", batched_solves, NATIVE}};
REGISTER(TESTS)
