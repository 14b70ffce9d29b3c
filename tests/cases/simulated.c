/* What only the simulator can cause or count, and proof that it and the checks see faults. */
#include "cases.h"
#include "cpu/operations.h"
#include "simulator/simulator.h"

#include <string.h>

/* Opened, with a new handle. */
static problem fresh(problem p, memory_kind kind, int64_t n)
{
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    p = solving(all_in(p, kind), GESV, n, 2);
    open_problem(&p);
    return p;
}

static void close_with_handle(const problem *p)
{
    close_problem(p);
    dlu_destroy(p->handle);
}

static void run_and_verify(problem *p)
{
    run_problem(p);
    verify(p);
}

static void stays_within_the_cap_and_the_device(problem p)
{
    const size_t limit = 12 << 20;
    CHECK(dlu_trim(p.handle) == DLU_OK);
    for (int is_capped = 0; is_capped <= 1; is_capped++) {
        p.options.max_device_bytes = is_capped ? limit : 0;
        simulator.capacity = is_capped ? 0 : limit;
        problem q = fresh(p, PAGEABLE, 900);
        run_and_verify(&q);
        CHECK(simulator.device_bytes > 0 && simulator.device_bytes <= limit);
        const int allocations = simulator.allocations;
        run_and_verify(&q);
        CHECK(simulator.allocations == allocations);
        close_with_handle(&q);
    }
}

static void workspace_is_kept(problem p)
{
    for (memory_kind kind = PAGEABLE; kind <= DEVICE; kind++) {
        const size_t held_by_others = simulator.device_bytes;
        problem q = fresh(p, kind, 200);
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

static void host_data_on_the_cpu_starts_no_gpu(problem p)
{
    const int begins = simulator.begins;
    p = fresh(p, PAGEABLE, p.options.mode == DLU_AUTO ? 8 : 700);
    run_and_verify(&p);
    close_with_handle(&p);
    CHECK(simulator.begins == begins);
}

static void memory_of_another_gpu(problem p)
{
    p = fresh(p, PAGEABLE, 4);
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

static void simulator_sees_faults(problem p)
{
    failure f = {0};
    gpu *g = gpu_create(DLU_CURRENT_DEVICE, &f);
    CHECK(gpu_begin(g, NULL));
    const matrix A = {gpu_allocate(g, DEVICE, 64 * sizeof(double)), 8, 8, 8, p.type, DLU_COL_MAJOR, false};
    const matrix source = block(A, 0, 0, 2, 4);

    /* Interleaved in memory, but apart. */
    gpu_copy(g, MAIN_STREAM, block(A, 2, 0, 2, 4), source);
    gpu_copy(g, PANEL_STREAM, block(A, 4, 0, 2, 4), source);

    begin_provoking();
    gpu_copy(g, PANEL_STREAM, block(A, 3, 3, 2, 4), source);
    end_provoking("races with");

    begin_provoking();
    gpu_copy(g, MAIN_STREAM, block(A, 0, 6, 2, 4), source);
    end_provoking("past the end");

    begin_provoking();
    gpu_free(g, DEVICE, A.data);
    end_provoking("freed memory that a queued copy uses");

    begin_provoking();
    gpu_end(g);
    end_provoking("not joined");

    gpu_destroy(g);
    backend.finish(NULL);
    backend.release(DEVICE, A.data);
}

static void checks_see_faults(problem p)
{
    const int64_t sizes[] = {20, 500};
    for (int i = 0; i < COUNT(sizes); i++) {
        p = factoring(p, sizes[i], sizes[i]);
        open_problem(&p);
        run_and_verify(&p);
        set_entry(p.A.result, 1, 7, entry(p.A.result, 1, 7) + 1e-9);
        begin_provoking();
        verify(&p);
        end_provoking("backward error of the factors");
        close_problem(&p);
    }
}

/* The ring does this only for matrices too large for a quick test. */
static void copies_past_the_cache(problem p)
{
    for (int64_t rows = 1; rows < 300; rows += 13) {
        problem q = factoring(all_in(p, PAGEABLE), rows, 17);
        q.storage = (storage)(rows % STORAGE_COUNT);
        open_problem(&q);
        send_array(&q.A);
        for (int64_t i = 0; i < rows * q.n; i++) set_entry(q.A.placed, i % rows, i / rows, 0);
        cpu_copy_past_cache(q.A.placed, q.A.given);
        receive_array(&q.A);
        expect_unchanged(&q.A);
        close_problem(&q);
    }
}

const test simulated_tests[] = {
    {"simulated/copies_past_the_cache", copies_past_the_cache, CPU},
    {"simulated/stays_within_the_cap_and_the_device", stays_within_the_cap_and_the_device,
     GPU_MODES | AUTO | ONCE},
    {"simulated/workspace_is_kept", workspace_is_kept, WITH_GPU | ONCE},
    {"simulated/no_second_matrix", no_second_matrix, NATIVE | ONCE},
    {"simulated/host_data_on_the_cpu_starts_no_gpu", host_data_on_the_cpu_starts_no_gpu, CPU | AUTO | ONCE},
    {"simulated/memory_of_another_gpu", memory_of_another_gpu, WITH_GPU | ONCE},
    {"simulated/without_gpu", without_gpu, AUTO | ONCE},
    {"careful/failed_allocations", careful_failed_allocations, GPU_MODES | AUTO | ONCE},
    {"careful/failed_operations", careful_failed_operations, NATIVE | ONCE},
    {"careful/short_memory", careful_short_memory, NATIVE | AUTO | ONCE},
    {"simulated/simulator_sees_faults", simulator_sees_faults, NATIVE | ONCE},
    {"simulated/checks_see_faults", checks_see_faults, NATIVE | ONCE},
    {0}};
