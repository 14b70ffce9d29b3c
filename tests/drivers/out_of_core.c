/* Host matrices that do not fit on the device, and go through it in slabs. */
#include "support/suite.h"

/* With the narrowest slabs, and then with wider ones. */
static void check_in_slabs(problem p)
{
    open_problem(&p);
    const uint64_t smallest = smallest_cap(p);
    for (uint64_t extra = 0; extra <= 1; extra++) {
        p.options.max_device_bytes = smallest + extra * (p.A.bytes + p.B.bytes);
        run_problem(&p);
        verify(&p);
    }
    close_problem(&p);
}

static void factors_in_slabs(problem p)
{
    const int64_t shapes[][2] = {{200, 200}, {337, 150}, {90, 421}, {17, 33}, {1, 100}, {1100, 70}};
    generator *const kinds[] = {random_entries, singular_entries, tied_entries};
    for (int i = 0; i < COUNT(shapes) * COUNT(kinds); i++) {
        if (!falls_to(p, i, 2)) continue;
        problem q = factoring(on_host(p, i / 2), shapes[i / COUNT(kinds)][0], shapes[i / COUNT(kinds)][1]);
        q.entries = kinds[i % COUNT(kinds)];
        q.options.block_size = i % 4 < 2 ? 0 : 12;
        check_in_slabs(q);
    }
}

static void solves_in_slabs(problem p)
{
    for (int i = 0; i < COUNT(TRANSES); i++) {
        p.trans = TRANSES[i];
        check_in_slabs(solving(on_host(p, i), GETRS, 150, i == 1 ? 75 : 2));
    }
    check_in_slabs(solving(on_host(p, 0), GESV, 131, 40));

    /* Only B is too large; only A is on the host; the caller would rather not wait. */
    problem q = on_host(p, 1);
    q.memory[ARRAY_A] = DEVICE;
    check_in_slabs(solving(q, GESV, 40, 300));
    q = all_in(p, DEVICE);
    q.memory[ARRAY_A] = PINNED;
    q.options.no_wait = 1;
    check_in_slabs(solving(q, GESV, 100, 3));
}

static void failed_solves_keep_b(problem p)
{
    p = solving(all_in(p, PAGEABLE), GESV, 120, 50);
    p.entries = singular_entries;
    check_in_slabs(p);

    p.entries = NULL;
    p.routine = GETRS;
    open_problem(&p);
    p.options.max_device_bytes = smallest_cap(p);
    integers(p.ipiv.given)[77] = 121;
    run_problem(&p);
    CHECK(p.status == DLU_BAD_ARGUMENT);
    verify(&p);
    close_problem(&p);
}

static void complex_4096_in_64_mib(problem p)
{
    p.type = DLU_COMPLEX_F64;
    p.options.max_device_bytes = 64 << 20;
    check_problem(solving(all_in(p, PAGEABLE), GESV, backend.is_real_gpu ? 4096 : 1500, 2));
}

/* On a real GPU, two slabs that are wide enough for emulated products. */
static void wide_slabs(problem p)
{
    const int64_t n = backend.is_real_gpu ? 8300 : 830;
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC;
    for (int i = 0; i < 2; i++) {
        p.type = i == 0 ? DLU_COMPLEX_F32 : DLU_COMPLEX_F64;
        p.options.max_device_bytes =
            (uint64_t)(n * n * element_bytes(p.type) + (backend.is_real_gpu ? 40 : 9) * MIB);
        check_problem(solving(all_in(p, PAGEABLE), GESV, n, 2));
    }
}

static void factors_stay_on_the_device(problem p)
{
    p.type = DLU_COMPLEX_F64;
    p = all_in(p, DEVICE);
    p.memory[ARRAY_B] = PAGEABLE;
    p.trans = DLU_CONJ_TRANS;
    p.options.max_device_bytes = 96 << 20; /* too little for a second copy of the large one */
    check_problem(solving(p, GETRS, backend.is_real_gpu ? 7000 : 700, 100));
}

static const test TESTS[] = {
    {"out_of_core/factors_in_slabs", factors_in_slabs, GPU_MODES},
    {"out_of_core/solves_in_slabs", solves_in_slabs, GPU_MODES},
    {"out_of_core/failed_solves_keep_b", failed_solves_keep_b, GPU_MODES | ONCE},
    {"out_of_core/complex_4096_in_64_mib", complex_4096_in_64_mib, GPU_MODES | ONCE},
    {"out_of_core/wide_slabs", wide_slabs, GPU_MODES | ONCE},
    {"out_of_core/factors_stay_on_the_device", factors_stay_on_the_device, NATIVE | ONCE}};
REGISTER(TESTS)
