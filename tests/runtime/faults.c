/* Every routine, with each of its allocations, threads and GPU operations failing in turn. */
#include "backends/simulated_host.h"
#include "simulator/simulator.h"
#include "support/scenario.h"
#include "support/suite.h"

/* The simulator itself reports device and pinned memory that outlives its handle. */
static void destroy_without_leak(dlu_handle *handle, host_state before)
{
    dlu_destroy(handle);
    EXPECT(simulated_host.blocks == before.blocks && simulated_host.threads == before.threads,
           "%d blocks and %d threads leaked", simulated_host.blocks - before.blocks,
           simulated_host.threads - before.threads);
}

static void judge_failure(const scenario *s, const int *countdown)
{
    if (countdown == &simulator.failing_operation)
        expect_status(&s->p, DLU_GPU_ERROR, "the simulator failed");
    else if (s->p.options.mode == DLU_AUTO && s->p.status == DLU_OK)
        verify_scenario(s); /* it found another way */
    else
        expect_scenario_refused(s, DLU_NO_MEMORY, "");
}

/* Whether the call got as far as the nth. Either way, the same call must then work. */
static bool fail_nth(scenario s, int *countdown, int nth)
{
    open_scenario(&s);
    *countdown = nth;
    run_scenario(&s);
    const bool struck = *countdown == 0;
    *countdown = 0;
    if (struck) {
        judge_failure(&s, countdown);
        run_scenario(&s);
    }
    verify_scenario(&s);
    close_scenario(&s);
    return struck;
}

/* Returns how many there were. A handle allocates only once, so for that each attempt has a new one. */
static int fail_each(scenario s, int *countdown)
{
    int failures = 0;
    for (bool struck = true; struck;) {
        const host_state before = simulated_host;
        CHECK(dlu_create(&s.p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
        while ((struck = fail_nth(s, countdown, ++failures)) && countdown == &simulator.failing_operation)
            continue;
        destroy_without_leak(s.p.handle, before);
    }
    return failures - 1;
}

static int fail_each_in_every_routine(problem p, int64_t n, int64_t count, int *countdown)
{
    int failures = 0;
    for (entry_point e = 0; e < ENTRY_POINTS; e++)
        failures += fail_each(scenario_of(p, (sketch){e, n, takes_rectangles(e) ? n : 2, count}), countdown);
    return failures;
}

static void fail_each_in_any_memory(problem p, int *countdown)
{
    int failures = 0;
    p.options.block_size = 8;
    for (int i = 0; i < 2; i++) {
        p.options.arithmetic = i ? DLU_EMULATED_ARITHMETIC : DLU_NATIVE_ARITHMETIC;
        failures += fail_each_in_every_routine(all_in(p, i ? DEVICE : PAGEABLE), 31, 3, countdown);
    }
    CHECK(failures >= ENTRY_POINTS / 2);
}

static void gpu_allocations(problem p) { fail_each_in_any_memory(p, &simulator.failing_allocation); }
static void host_allocations(problem p) { fail_each_in_any_memory(p, &simulated_host.failing_request); }
static void operations(problem p) { fail_each_in_any_memory(p, &simulator.failing_operation); }

/* Large enough for the staging pipeline and the thread pool, and for a batch to go one member at a time. */
static void with_large_host_data(problem p)
{
    p = all_in(p, PAGEABLE);
    p.options.arithmetic = DLU_NATIVE_ARITHMETIC;
    int *const countdowns[] = {&simulator.failing_allocation, &simulated_host.failing_request};
    for (int i = 0; i < COUNT(countdowns); i++) {
        CHECK(fail_each_in_every_routine(p, 370, 1, countdowns[i]) > 0);
        CHECK(fail_each(scenario_of(p, (sketch){CALL_GETRF_BATCHED, 64, 64, 40}), countdowns[i]) >= 0);
    }
}

static void in_slabs_and_groups(problem p)
{
    p = all_in(p, PAGEABLE);
    for (entry_point e = CALL_GETRF; e <= CALL_GETRS_POINTERS; e++) {
        scenario s = scenario_of(p, is_plain(e) ? (sketch){e, 40, 40, 0} : (sketch){e, 20, 20, 9});
        s.p.options.max_device_bytes = is_plain(e) ? smallest_cap(s.p) : 40000;
        CHECK(fail_each(s, &simulator.failing_operation) > 0);
    }
}

static void handles_and_memory(problem p)
{
    const host_state before = simulated_host;
    simulated_host.failing_request = 1;
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_NO_MEMORY && !p.handle && *dlu_last_error(NULL));

    for (int nth = 1; nth <= 3; nth++) {
        const bool is_allocation = nth <= 2; /* starting and allocating; then beginning */
        void *memory = &p;
        CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
        *(is_allocation ? &simulator.failing_allocation : &simulator.failing_operation) = 2 - nth % 2;
        CHECK(dlu_malloc(p.handle, DLU_DEVICE_MEMORY, 64, &memory) ==
              (is_allocation ? DLU_NO_MEMORY : DLU_GPU_ERROR));
        CHECK(!memory && dlu_malloc(p.handle, DLU_DEVICE_MEMORY, 64, &memory) == DLU_OK);
        CHECK(dlu_free(p.handle, memory) == DLU_OK);
        destroy_without_leak(p.handle, before);
    }
}

static void trimming(problem p)
{
    const host_state before = simulated_host;
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    p = solving(all_in(p, PAGEABLE), GESV, 400, 1);
    problem queued = all_in(p, DEVICE);
    queued.options.no_wait = 1;
    open_problem(&queued);
    send_inputs(&queued);
    call_library(&queued);
    simulator.failing_operation = 1;
    CHECK(dlu_trim(p.handle) == DLU_GPU_ERROR);
    close_problem(&queued);
    check_problem(p);
    destroy_without_leak(p.handle, before);
}

static const test TESTS[] = {{"faults/gpu_allocations", gpu_allocations, WITH_GPU | ONCE},
                             {"faults/host_allocations", host_allocations, AUTO | HYBRID | CPU | ONCE},
                             {"faults/operations", operations, GPU_MODES | CPU | ONCE},
                             {"faults/with_large_host_data", with_large_host_data, HYBRID | AUTO | ONCE},
                             {"faults/in_slabs_and_groups", in_slabs_and_groups, GPU_MODES | ONCE},
                             {"faults/handles_and_memory", handles_and_memory, NATIVE | ONCE},
                             {"faults/trimming", trimming, NATIVE | ONCE}};
REGISTER(TESTS)
