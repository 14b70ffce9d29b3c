/* The device memory that a handle keeps, which only the simulator can count and limit. */
#include "simulator/simulator.h"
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

static const test TESTS[] = {{"workspace/stays_within_the_cap_and_the_device",
                              stays_within_the_cap_and_the_device, GPU_MODES | AUTO | ONCE},
                             {"workspace/is_kept", is_kept, WITH_GPU | ONCE},
                             {"workspace/no_second_matrix", no_second_matrix, NATIVE | ONCE}};
REGISTER(TESTS)
