/* Where the arrays lie, and that results do not depend on the workspace. */
#include "support/suite.h"

#include <string.h>
#include <sys/mman.h>

enum { KINDS = DEVICE + 1, MIXES = KINDS * KINDS * KINDS * KINDS };

static number counting_entries(const problem *p, int64_t i, int64_t j) { return (double)(i * p->n + j + 1); }

/* The variants share the mixes, and each meets every kind for every array. */
static void every_mix(problem p)
{
    p.entries = counting_entries;
    for (int mix = 0; mix < MIXES; mix++) {
        if (!falls_to(p, mix + mix / 8 + mix / 64, 8)) continue;
        for (int a = 0, rest = mix; a < ARRAY_COUNT; a++, rest /= KINDS)
            p.memory[a] = (memory_kind)(rest % KINDS);
        check_problem(solving(p, GESV, 2, 1));
    }
}

static void each_kind(problem p)
{
    p.options.block_size = 48;
    for (memory_kind kind = PAGEABLE; kind <= (backend.has_gpu ? DEVICE : PAGEABLE); kind++) {
        p = all_in(p, kind);
        p.storage = PADDED;
        check_problem(solving(p, GESV, 130, 3));
        p.storage = SCALAR_ALIGNED;
        check_problem(solving(p, GESV, 130, 3));
    }
}

static void copy_runs(memory_kind kind, matrix to, matrix from)
{
    to = as_stored(to), from = as_stored(from);
    const size_t bytes = (size_t)(to.rows * element_bytes(to.type));
    for (int64_t j = 0; j < to.cols; j++)
        if (kind == DEVICE)
            backend.copy(NULL, element(to, 0, j), element(from, 0, j), bytes);
        else
            memcpy(element(to, 0, j), element(from, 0, j), bytes);
    if (kind == DEVICE) backend.finish(NULL);
}

/* Solves with A and B moved into `space`, side by side, with leading dimension `ld`. */
static void solve_spread_out(problem p, char *space, int64_t ld)
{
    open_problem(&p);
    send_inputs(&p);
    problem spread = p;
    spread.A.placed.data = space;
    spread.B.placed.data = space + p.n * element_bytes(p.type);
    spread.A.placed.ld = spread.B.placed.ld = ld;

    copy_runs(p.A.kind, spread.A.placed, p.A.placed);
    copy_runs(p.B.kind, spread.B.placed, p.B.placed);
    call_library(&spread);
    copy_runs(p.A.kind, p.A.placed, spread.A.placed);
    copy_runs(p.B.kind, p.B.placed, spread.B.placed);

    p.status = spread.status;
    receive_results(&p);
    verify(&p);
    close_problem(&p);
}

static void leading_dimension_past_32_bits(problem p)
{
    const int64_t ld = (INT64_C(1) << 31) + 3, n = p.type == DLU_F32 ? 3 : 2;
    const size_t bytes = (size_t)(((n - 1) * ld + 2 * n) * element_bytes(p.type));
    p = solving(p, GESV, n, n);
    p.options.block_size = falls_to(p, 0, 2);

    char *host =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!HOLDS(host != MAP_FAILED, "cannot reserve %zu bytes of addresses", bytes)) return;
    solve_spread_out(all_in(p, PAGEABLE), host, ld);
    (void)munmap(host, bytes);

    if (!backend.has_gpu) return;
    char *device = backend.allocate(DEVICE, bytes);
    if (!device) {
        skip_for_lack_of("a GPU with more memory");
        return;
    }
    solve_spread_out(all_in(p, DEVICE), device, ld);
    backend.release(DEVICE, device);
}

static void device_memory_cap(problem p)
{
    p = solving(p, GESV, 400, 2);
    open_problem(&p);
    p.options.max_device_bytes = 64 << 20;
    run_problem(&p);
    verify(&p);

    /* The cap counts even though the handle now holds enough. */
    p.options.max_device_bytes = 1000;
    run_problem(&p);
    if (needs_gpu(p.options.mode))
        expect_refusal(&p, DLU_NO_MEMORY, "max_device_bytes = 1000");
    else
        verify(&p);
    close_problem(&p);
}

/* Whatever the workspace held before, and with a new one. */
static void results_repeat(problem p)
{
    const problem problems[] = {solving(p, GESV, 300, 5), factoring(p, 9000, 24)};
    for (int i = 0; i < COUNT(problems); i++) {
        problem q = problems[i];
        open_problem(&q);
        run_problem(&q);
        const uint64_t first = fingerprint(&q);
        if (falls_to(p, i, 8))
            CHECK(dlu_trim(p.handle) == DLU_OK);
        else
            check_problem(solving(p, GESV, 90, 9));
        run_problem(&q);
        CHECK(q.status == DLU_OK && fingerprint(&q) == first);
        close_problem(&q);
    }
}

static const test TESTS[] = {
    {"memory/every_mix", every_mix, WITH_GPU},
    {"memory/each_kind", each_kind, EVERYWHERE},
    {"memory/leading_dimension_past_32_bits", leading_dimension_past_32_bits, EACH_PATH | CPU},
    {"memory/device_memory_cap", device_memory_cap, EVERYWHERE | ONCE},
    {"memory/results_repeat", results_repeat, EACH_PATH}};
REGISTER(TESTS)
