/* Where the arrays lie, and the workspace. */
#include "cases.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

enum { KINDS = DEVICE + 1, MIXES = KINDS * KINDS * KINDS * KINDS };

static number counting_entries(const problem *p, int64_t i, int64_t j) { return (double)(i * p->n + j + 1); }

/* The variants share the mixes, and each meets every kind for every array. */
static void every_mix(problem p)
{
    p.entries = counting_entries;
    for (int mix = 0; mix < MIXES; mix++) {
        if (!is_turn_of(p, mix + mix / 8 + mix / 64, 8)) continue;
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
    p.options.block_size = is_turn_of(p, 0, 2);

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
        if (is_turn_of(p, i, 8))
            CHECK(dlu_trim(p.handle) == DLU_OK);
        else
            check_problem(solving(p, GESV, 90, 9));
        run_problem(&q);
        CHECK(q.status == DLU_OK && fingerprint(&q) == first);
        close_problem(&q);
    }
}

static void copy_between_kinds(problem p, int m, int n)
{
    const int kinds = backend.has_gpu ? KINDS : 1;
    for (int pair = 0; pair < kinds * kinds; pair++) {
        problem from = factoring(all_in(p, (memory_kind)(pair % kinds)), m, n);
        open_problem(&from);
        send_inputs(&from);
        const matrix A = from.A.placed;
        const array B = create_array("B", packed_like(A, NULL, 16), (memory_kind)(pair / kinds), 64);
        send_array(&B);
        CHECK(dlu_copy(p.handle, p.type, m, n, A.data, A.ld, B.placed.data, B.placed.ld, &p.options) ==
              DLU_OK);
        receive_array(&B);
        bool same = true;
        for (int i = 0; i < m * n; i++)
            same &= entry(B.result, i % m, i / m) == entry(from.A.given, i % m, i / m);
        CHECK(same);
        destroy_array(&B);
        close_problem(&from);
    }
}

static void copies_between_kinds(problem p)
{
    copy_between_kinds(p, 37, 21);
    if (is_turn_of(p, 0, 4)) copy_between_kinds(p, 701, 500);
}

/* Large enough for the widest slots, and with runs that begin all over a cache line. */
static void copies_back_a_large_matrix(problem p)
{
    p = factoring(all_in(p, DEVICE), 4201, 4200);
    open_problem(&p);
    send_inputs(&p);
    const array B = create_array("B", packed_like(p.A.given, NULL, 1), PAGEABLE, 8);
    send_array(&B);
    CHECK(dlu_copy(p.handle, p.type, p.m, p.n, p.A.placed.data, p.A.placed.ld, B.placed.data, B.placed.ld,
                   NULL) == DLU_OK);
    receive_array(&B);
    bool same = true;
    for (int64_t j = 0; j < p.n; j++)
        same &= memcmp(element(B.result, 0, j), element(p.A.given, 0, j),
                       (size_t)(p.m * element_bytes(p.type))) == 0;
    CHECK(same);
    destroy_array(&B);
    close_problem(&p);
}

static void allocations_keep_factors(problem p)
{
    const double A[] = {1, 3, 2, 4};
    for (dlu_memory kind = DLU_DEVICE_MEMORY; kind <= DLU_PINNED_MEMORY; kind++) {
        double b[] = {3, 7};
        int32_t ipiv[2];
        void *LU = b;
        const dlu_status status = dlu_malloc(p.handle, kind, sizeof A, &LU);
        CHECK(backend.has_gpu ? status == DLU_OK : status == DLU_NO_GPU && !LU);
        if (!LU) continue;
        CHECK(dlu_copy(p.handle, DLU_F64, 2, 2, A, 2, LU, 2, NULL) == DLU_OK);
        CHECK(dlu_dgetrf(p.handle, 2, 2, LU, 2, ipiv, NULL, &p.options) == DLU_OK);
        CHECK(dlu_trim(p.handle) == DLU_OK);
        CHECK(dlu_dgetrs(p.handle, DLU_NO_TRANS, 2, 1, LU, 2, ipiv, b, 2, NULL, &p.options) == DLU_OK);
        CHECK(fabs(b[0] - 1) + fabs(b[1] - 1) < 1e-14);
        CHECK(dlu_free(p.handle, LU) == DLU_OK);
    }
}

static bool was_refused(dlu_handle *handle, dlu_status status, const char *cause)
{
    return status == DLU_BAD_ARGUMENT && strstr(dlu_last_error(handle), cause);
}

static void helpers_check_arguments(problem p)
{
    dlu_handle *h = p.handle;
    double A[4] = {0}, B[4];
    void *memory = A;
    CHECK(dlu_malloc(h, DLU_DEVICE_MEMORY, 0, &memory) == DLU_OK && !memory);
    CHECK(dlu_free(h, NULL) == DLU_OK);
    CHECK(dlu_copy(h, DLU_F64, 0, 2, NULL, 0, NULL, 0, NULL) == DLU_OK);
    CHECK(was_refused(NULL, dlu_malloc(NULL, DLU_DEVICE_MEMORY, 8, &memory), "handle is NULL"));
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
    CHECK(was_refused(h, dlu_malloc(h, (dlu_memory)0, 8, &memory), "kind = 0"));
    CHECK(was_refused(h, dlu_malloc(h, DLU_PINNED_MEMORY, -8, &memory), "bytes = -8"));
    CHECK(was_refused(h, dlu_malloc(h, DLU_PINNED_MEMORY, 8, NULL), "memory is NULL"));
    CHECK(was_refused(h, dlu_free(h, A), "dlu_malloc"));
    CHECK(was_refused(h, dlu_copy(h, DLU_F64, 2, 2, NULL, 2, B, 2, NULL), "A is NULL"));
    CHECK(was_refused(h, dlu_copy(h, DLU_F64, 2, 2, A, 2, B, 1, NULL), "ldb = 1"));
}

const test memory_tests[] = {
    {"memory/copies_between_kinds", copies_between_kinds, AUTO | CPU_ALONE},
    {"memory/copies_back_a_large_matrix", copies_back_a_large_matrix, AUTO | ONCE},
    {"memory/allocations_keep_factors", allocations_keep_factors, EVERYWHERE | ONCE},
    {"memory/helpers_check_arguments", helpers_check_arguments, AUTO | CPU_ALONE | ONCE},
    {"memory/every_mix", every_mix, WITH_GPU},
    {"memory/each_kind", each_kind, EVERYWHERE},
    {"memory/leading_dimension_past_32_bits", leading_dimension_past_32_bits, EACH_PATH | CPU},
    {"memory/device_memory_cap", device_memory_cap, EVERYWHERE | ONCE},
    {"memory/results_repeat", results_repeat, EACH_PATH},
    {0}};
