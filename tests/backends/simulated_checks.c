/* Proof that the simulator and the checks see faults. */
#include "simulator/simulator.h"
#include "support/suite.h"

static void sees_faults(problem p)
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

/* The operands of the two streams are apart, so only what they share besides can clash. */
static void sees_races_beside_the_operands(problem p)
{
    enum { SMALL = 256 };
    failure f = {0};
    gpu *g = gpu_create(DLU_CURRENT_DEVICE, &f);
    CHECK(gpu_begin(g, NULL));
    char *memory = gpu_allocate(g, DEVICE, 2 * BLAS_SCRATCH_BYTES + 3 * SMALL),
         *rest = memory + 2 * BLAS_SCRATCH_BYTES;
    const matrix A = {rest, 1, 4, 1, p.type, DLU_COL_MAJOR, false}, input = left(A, 1);
    int32_t *info = (int32_t *)(rest + SMALL);
    gpu_scratch scratch[] = {{.blas = memory}, {.blas = memory + BLAS_SCRATCH_BYTES}};
    const gpu_stream first = {g, MAIN_STREAM, &scratch[0], info},
                     second = {g, PANEL_STREAM, &scratch[1], info};

    gpu_find_info(first, input, (pivots){0}, info + 1, NULL);
    begin_provoking();
    gpu_trsm(second, (triangle){input, .unit = true}, block(A, 0, 1, 1, 1));
    end_provoking("gpu_trsm races with gpu_find_info");

    for (int i = 0; i < COUNT(scratch); i++)
        scratch[i].operands = rest + 2 * SMALL, scratch[i].operand_bytes = SMALL;
    gpu_gemm(first, block(A, 0, 2, 1, 1), input, input);
    begin_provoking();
    gpu_gemm(second, block(A, 0, 3, 1, 1), input, input);
    end_provoking("gpu_gemm races with gpu_gemm");

    gpu_wait(g, MAIN_STREAM, PANEL_STREAM);
    gpu_finish(g, MAIN_STREAM);
    gpu_free(g, DEVICE, memory);
    gpu_end(g);
    gpu_destroy(g);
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

static const test TESTS[] = {
    {"simulator/sees_faults", sees_faults, NATIVE | ONCE},
    {"simulator/sees_races_beside_the_operands", sees_races_beside_the_operands, NATIVE | ONCE},
    {"simulator/checks_see_faults", checks_see_faults, NATIVE | ONCE}};
REGISTER(TESTS)
