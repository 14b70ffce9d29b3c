/* The careful routines on a device that fails or is short of memory, and how much they ask of one. */
#include "simulator/simulator.h"
#include "support/suite.h"
#include "support/trial.h"

static trial fresh(problem p, int64_t n)
{
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    return open_trial(all_in(p, PAGEABLE), n, 2);
}

static void close_fresh(const trial *t)
{
    close_trial(t);
    dlu_destroy(t->p.handle);
}

static void run_factored(trial *t)
{
    if (!t->factors) factor_trial(t);
    if (t->factors) run_trial(t);
}

/* Fails each allocation or operation in turn. The same calls must then work, with any factors that are left.
 */
static void fail_each(problem p, int64_t n, int *countdown, dlu_status status, void (*run)(trial *))
{
    int nth = 0;
    for (bool struck = true; struck;) {
        trial t = fresh(p, n);
        *countdown = ++nth;
        run(&t);
        struck = *countdown == 0;
        *countdown = 0;
        if (struck && (p.options.mode != DLU_AUTO || t.p.status != DLU_OK))
            expect_status(&t.p, status, "the simulator");
        else
            expect_solved(&t);
        run(&t);
        expect_solved(&t);
        close_fresh(&t);
    }
    CHECK(nth > 2);
}

static void failed_allocations(problem p)
{
    fail_each(p, 170, &simulator.failing_allocation, DLU_NO_MEMORY, run_trial);
    fail_each(p, 160, &simulator.failing_allocation, DLU_NO_MEMORY, run_factored);
}

/* The solve replaces the single-precision factors. */
static void run_refactored(trial *t)
{
    t->p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    if (!t->factors) factor_trial(t);
    t->p.options.arithmetic = DLU_NATIVE_ARITHMETIC;
    if (t->factors) run_trial(t);
}

static void failed_operations(problem p)
{
    fail_each(p, 6, &simulator.failing_operation, DLU_GPU_ERROR, run_refactored);
}

static void short_memory(problem p)
{
    const size_t limits[] = {12 << 20, 20 << 20};
    CHECK(dlu_trim(p.handle) == DLU_OK);
    for (int i = 0; i < 2 * COUNT(limits); i++) {
        p.options.max_device_bytes = i % 2 ? limits[i / 2] : 0;
        simulator.capacity = i % 2 ? 0 : limits[i / 2];
        trial t = fresh(p, 500);
        run_trial(&t);
        expect_solved(&t);
        CHECK(simulator.device_bytes > 0 && simulator.device_bytes <= limits[i / 2]);
        const int allocations = simulator.allocations;
        run_trial(&t);
        CHECK(simulator.allocations == allocations);

        /* What a careful call keeps gives way to a plain one. */
        if (i == 2) check_problem(factoring(all_in(t.p, DEVICE), 560, 560));
        CHECK(dlu_trim(t.p.handle) == DLU_OK && simulator.device_bytes == 0);
        close_fresh(&t);
    }
}

static int operations_in(trial *t)
{
    enum { NEVER = 1 << 20 };
    simulator.failing_operation = NEVER;
    run_trial(t);
    const int count = NEVER - simulator.failing_operation;
    simulator.failing_operation = 0;
    expect_solved(t);
    return count;
}

/* With more tiny pivots than refinement has steps, single-precision factors are dropped unused. With one,
 * only refinement shows that they do not serve. */
static void hopeless_factors_cost_little(problem p)
{
    int operations[2];
    p.type = DLU_F64;
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    for (int i = 0; i < COUNT(operations); i++) {
        trial t = open_trial(all_in(p, DEVICE), 90, 1);
        squash(t.p.A.given, i == 0 ? 40 : 1, 1e-11);
        operations[i] = operations_in(&t);
        CHECK(t.report.factor_type == DLU_F64);
        close_trial(&t);
    }
    EXPECT(operations[0] + 20 < operations[1], "%d operations, against %d", operations[0], operations[1]);
}

static const test TESTS[] = {
    {"careful/failed_allocations", failed_allocations, GPU_MODES | AUTO | ONCE},
    {"careful/failed_operations", failed_operations, NATIVE | ONCE},
    {"careful/hopeless_factors_cost_little", hopeless_factors_cost_little, NATIVE | ONCE},
    {"careful/short_memory", short_memory, NATIVE | AUTO | ONCE}};
REGISTER(TESTS)
