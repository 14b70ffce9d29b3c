/* The device memory that a handle keeps, which only the simulator can count and limit. */
#include "simulator/simulator.h"
#include "support/scenario.h"
#include "support/suite.h"

static void stays_within_the_cap_and_the_device(problem p)
{
    const size_t limit = 12 << 20;
    CHECK(dlu_trim(p.handle) == DLU_OK);
    for (int is_capped = 0; is_capped <= 1; is_capped++) {
        p.options.max_device_bytes = is_capped ? limit : 0;
        simulator.capacity = is_capped ? 0 : limit;
        problem q = open_with_handle(p, PAGEABLE, 900);
        run_and_verify(&q);
        CHECK(simulator.device_bytes > 0 && simulator.device_bytes <= limit);
        const int allocations = simulator.allocations;
        run_and_verify(&q);
        CHECK(simulator.allocations == allocations);
        close_with_handle(&q);
    }
}

static void is_kept(problem p)
{
    for (memory_kind kind = PAGEABLE; kind <= DEVICE; kind++) {
        const size_t held_by_others = simulator.device_bytes;
        problem q = open_with_handle(p, kind, 200);
        run_and_verify(&q);
        const int allocations = simulator.allocations;
        run_and_verify(&q);
        CHECK(simulator.allocations == allocations);
        CHECK(dlu_trim(q.handle) == DLU_OK && simulator.device_bytes == held_by_others);
        close_with_handle(&q);
    }
}

static void no_second_matrix(problem p)
{
    CHECK(dlu_trim(p.handle) == DLU_OK);
    p = solving(p, GETRS, 4000, 1);
    check_problem(p);
    CHECK(simulator.device_bytes < (size_t)(p.n * p.n * element_bytes(p.type)) / 4);
}

/* Each routine's call has a size of its own, so that no two lay out their workspace alike. */
static scenario call_of(problem p, entry_point e)
{
    const int64_t n = is_batched(e) ? 24 : 200 + 4 * (int64_t)e;
    return scenario_of(all_in(p, PAGEABLE), (sketch){e, n, takes_rectangles(e) ? n : 2, 30});
}

/* The device memory that the call holds at its end, on a handle that held none. */
static size_t need_of(scenario s)
{
    CHECK(dlu_trim(s.p.handle) == DLU_OK);
    open_scenario(&s);
    run_scenario(&s);
    verify_scenario(&s);
    const size_t need = simulator.device_bytes;
    close_scenario(&s);
    return need;
}

/* The device has just enough for the larger of two calls, so the second works only if the first's memory
 * yields. */
static void yields_to_any_other_call(problem p)
{
    size_t needs[ENTRY_POINTS];
    for (entry_point e = 0; e < ENTRY_POINTS; e++) needs[e] = need_of(call_of(p, e));
    for (entry_point first = 0; first < ENTRY_POINTS; first++)
        for (entry_point second = 0; second < ENTRY_POINTS; second++) {
            CHECK(dlu_trim(p.handle) == DLU_OK);
            simulator.capacity = needs[first] > needs[second] ? needs[first] : needs[second];
            check_scenario(call_of(p, first));
            check_scenario(call_of(p, second));
        }
    simulator.capacity = 0;
}

/* The batch fills the device with groups of members, and getrf needs a mailbox besides. */
static void yields_after_a_batch_that_filled_the_device(problem p)
{
    CHECK(dlu_trim(p.handle) == DLU_OK);
    simulator.capacity = 48 << 20;
    p = all_in(p, PAGEABLE);
    check_batch(batch_of(factoring(p, 32, 32), 8000));
    CHECK(simulator.device_bytes > simulator.capacity / 2);
    check_problem(factoring(p, 1500, 1500));
    simulator.capacity = 0;
}

static dlu_status try_malloc(dlu_handle *handle, size_t bytes)
{
    void *memory = NULL;
    const dlu_status status = dlu_malloc(handle, DLU_DEVICE_MEMORY, (int64_t)bytes, &memory);
    CHECK((status == DLU_OK) == (memory != NULL) && dlu_free(handle, memory) == DLU_OK);
    return status;
}

static void yields_to_dlu_malloc(problem p)
{
    CHECK(dlu_trim(p.handle) == DLU_OK);
    simulator.capacity = 32 << 20;
    for (entry_point e = 0; e < ENTRY_POINTS; e++) {
        check_scenario(call_of(p, e));
        CHECK(try_malloc(p.handle, simulator.capacity) == DLU_OK);
    }
    CHECK(try_malloc(p.handle, simulator.capacity + 1) == DLU_NO_MEMORY);
    simulator.capacity = 0;
}

/* DLU_AUTO would hide a false lack of memory by turning to the CPU. */
static void yields_to_dlu_factor(problem p)
{
    const scenario factored = scenario_of(all_in(p, PAGEABLE), (sketch){CALL_SOLVE_FACTORED, 600, 1, 0});
    simulator.capacity = need_of(factored);
    CHECK(dlu_trim(p.handle) == DLU_OK);
    check_trial(all_in(p, PAGEABLE), 600, 1);

    trial t = open_trial(all_in(p, PAGEABLE), 600, 1);
    const size_t matrices = 2 * (size_t)packed_bytes(t.p.A.given);
    CHECK(simulator.capacity - simulator.device_bytes < matrices);
    factor_trial(&t);
    expect_status(&t.p, DLU_OK, "");

    /* The object is on the device, and is not idle. */
    CHECK(try_malloc(p.handle, simulator.capacity) == DLU_NO_MEMORY && simulator.device_bytes >= matrices);
    run_trial(&t);
    expect_solved(&t);
    close_trial(&t);
    simulator.capacity = 0;
}

static void is_not_idle_in_a_graph(problem p)
{
    CHECK(dlu_trim(p.handle) == DLU_OK);
    simulator.capacity = 32 << 20;
    p.options.stream = backend.create_stream();
    p.options.no_wait = 1;
    p = solving(p, GESV, 200, 2);
    open_problem(&p);
    run_and_verify(&p);
    backend.begin_capture(p.options.stream);
    call_library(&p);
    void *captured = backend.end_capture(p.options.stream);

    CHECK(try_malloc(p.handle, simulator.capacity) == DLU_NO_MEMORY);
    CHECK(try_malloc(p.handle, 1) == DLU_OK); /* which also clears the message */
    send_inputs(&p);
    backend.replay(captured, p.options.stream);
    receive_results(&p);
    verify(&p);

    backend.destroy_graph(captured);
    close_problem(&p);
    backend.destroy_stream(p.options.stream);
    CHECK(dlu_trim(p.handle) == DLU_OK && simulator.device_bytes == 0);
    simulator.capacity = 0;
}

static const test TESTS[] = {{"workspace/yields_to_any_other_call", yields_to_any_other_call, NATIVE | ONCE},
                             {"workspace/yields_after_a_batch_that_filled_the_device",
                              yields_after_a_batch_that_filled_the_device, NATIVE | ONCE},
                             {"workspace/yields_to_dlu_malloc", yields_to_dlu_malloc, NATIVE | ONCE},
                             {"workspace/yields_to_dlu_factor", yields_to_dlu_factor, NATIVE | AUTO | ONCE},
                             {"workspace/is_not_idle_in_a_graph", is_not_idle_in_a_graph, NATIVE | ONCE},
                             {"workspace/stays_within_the_cap_and_the_device",
                              stays_within_the_cap_and_the_device, GPU_MODES | AUTO | ONCE},
                             {"workspace/is_kept", is_kept, WITH_GPU | ONCE},
                             {"workspace/no_second_matrix", no_second_matrix, NATIVE | ONCE}};
REGISTER(TESTS)
