/* Where a call runs, in the cases that only the simulator can cause or count. */
#include "simulator/simulator.h"
#include "support/scenario.h"
#include "support/suite.h"

static void host_data_on_the_cpu_starts_no_gpu(problem p)
{
    const int begins = simulator.begins;
    p = open_with_handle(p, PAGEABLE, p.options.mode == DLU_AUTO ? 8 : 700);
    run_and_verify(&p);
    close_with_handle(&p);
    CHECK(simulator.begins == begins);
}

static void memory_of_another_gpu(problem p)
{
    p = open_with_handle(p, PAGEABLE, 4);
    send_inputs(&p);
    problem q = p;
    q.B.placed.data = backend.allocate(OTHER_DEVICE, p.B.bytes);
    call_library(&q);
    backend.release(OTHER_DEVICE, q.B.placed.data);
    p.status = q.status;
    receive_results(&p);
    expect_refusal(&p, DLU_BAD_ARGUMENT, "B is on another GPU");
    close_with_handle(&p);
}

static void without_gpu(problem p)
{
    simulator.has_no_gpu = true;
    works_without_gpu(p);
    simulator.has_no_gpu = false;
}

static void cpu_needs_no_cublas(problem p)
{
    const memory_kind kinds[] = {PINNED, MANAGED, DEVICE};
    simulator.has_no_blas = true;
    for (int i = 0; i < COUNT(kinds) * ENTRY_POINTS; i++) {
        const memory_kind kind = kinds[i % COUNT(kinds)];
        if (p.options.mode == DLU_CPU || kind == PINNED)
            check_scenario(
                scenario_of(all_in(p, kind), (sketch){(entry_point)(i / COUNT(kinds)), 200, 20, 2}));
    }
    simulator.has_no_blas = false;
}

static const test TESTS[] = {
    {"place/cpu_needs_no_cublas", cpu_needs_no_cublas, AUTO | CPU | ONCE},
    {"place/host_data_on_the_cpu_starts_no_gpu", host_data_on_the_cpu_starts_no_gpu, CPU | AUTO | ONCE},
    {"place/memory_of_another_gpu", memory_of_another_gpu, WITH_GPU | ONCE},
    {"place/without_gpu", without_gpu, AUTO | ONCE}};
REGISTER(TESTS)
