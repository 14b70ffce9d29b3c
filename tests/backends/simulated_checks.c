/* Proof that the simulator and the checks see faults. */
#include "simulator/simulator.h"
#include "support/suite.h"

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

static const test TESTS[] = {{"simulator/simulator_sees_faults", simulator_sees_faults, NATIVE | ONCE},
                             {"simulator/checks_see_faults", checks_see_faults, NATIVE | ONCE}};
REGISTER(TESTS)
