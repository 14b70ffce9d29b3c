/* Host matrices that stream through the device, whole or in slabs; the thread pool; and progress. */
#include "cases.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static problem on_host(problem p, int i)
{
    p = all_in(p, is_turn_of(p, i, 3) ? PINNED : PAGEABLE);
    p.storage = (storage)(i % STORAGE_COUNT);
    return p;
}

uint64_t smallest_cap(problem p)
{
    static const char NEEDS[] = "the call needs ";
    p.options.max_device_bytes = 1;
    open_problem(&p);
    run_problem(&p);
    expect_refusal(&p, DLU_NO_MEMORY, NEEDS);
    close_problem(&p);
    const char *message = strstr(dlu_last_error(p.handle), NEEDS);
    return message ? strtoull(message + strlen(NEEDS), NULL, 10) : 0;
}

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
        if (!is_turn_of(p, i, 2)) continue;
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

static void streams_whole(problem p)
{
    p.options.block_size = 40;
    p.trans = TRANSES[p.variant % COUNT(TRANSES)];
    p.options.threads = p.variant % 3;
    const problem problems[] = {solving(p, GESV, 530, 3), solving(p, GETRS, 600, 450), factoring(p, 60, 5000),
                                factoring(p, 100000, 3)};
    for (int i = 0; i < COUNT(problems); i++) check_problem(on_host(problems[i], i));
}

static void streams_after_the_callers_work(problem p)
{
    p = solving(all_in(p, PINNED), GESV, 400, 2);
    p.options.stream = backend.create_stream();
    problem source = all_in(p, DEVICE);
    open_problem(&source);
    open_problem(&p);
    run_problem(&p); /* an allocation would wait too */
    send_inputs(&source);

    backend.stall(p.options.stream, 4);
    queue_problem_copy(p.options.stream, &p, &source);
    call_library(&p);
    (void)backend.resume(p.options.stream);
    receive_results(&p);
    verify(&p);

    close_problem(&source);
    close_problem(&p);
    backend.destroy_stream(p.options.stream);
}

static void factors_while_columns_arrive(problem p)
{
    const bool is_plain = p.options.layout == DLU_COL_MAJOR && p.type == DLU_F32;
    if (backend.is_real_gpu || is_plain) check_problem(solving(on_host(p, 1), GESV, 2100, 1));
    if (backend.is_real_gpu && is_plain) check_problem(solving(on_host(p, 1), GESV, 6200, 1));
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
    p.options.max_device_bytes = 96 << 20; /* no room for a second copy of the large one */
    check_problem(solving(p, GETRS, backend.is_real_gpu ? 7000 : 700, 100));
}

static void too_tall_for_a_copy_of_a_leaf(problem p) { check_problem(factoring(p, 4200000, 2)); }

static void threads_do_not_change_results(problem p)
{
    p = factoring(p, 2100, 150);
    p.entries = is_turn_of(p, 0, 2) ? tied_entries : NULL;
    open_problem(&p);
    run_problem(&p);
    verify(&p);
    const uint64_t usual = fingerprint(&p);
    for (p.options.threads = 1; p.options.threads <= 3; p.options.threads++) {
        run_problem(&p);
        CHECK(fingerprint(&p) == usual);
    }
    close_problem(&p);
}

static int threads_in_process(void)
{
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 ? (int)tasks.st_nlink - 2 : -1;
}

static void crew_keeps_to_the_affinity(problem p)
{
    cpu_set_t usual, one;
    p = factoring(all_in(p, PAGEABLE), 600, 600);
    p.options.threads = 1;
    check_problem(p);
    const int without_crew = threads_in_process();

    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_getaffinity(0, sizeof usual, &usual) == 0 && sched_setaffinity(0, sizeof one, &one) == 0);
    p.options.threads = 2;
    check_problem(p);
    CHECK(threads_in_process() <= without_crew);
    CHECK(sched_setaffinity(0, sizeof usual, &usual) == 0);
}

/* The child has a handle whose thread pool did not survive the fork. */
static void cpu_mode_in_a_forked_child(problem p)
{
    p = solving(all_in(p, PAGEABLE), GESV, 600, 1);
    check_problem(p);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        p.options.mode = DLU_CPU;
        check_problem(p);
        dlu_destroy(p.handle);
        _exit(take_failures() != 0);
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

typedef struct reports {
    int count;
    double latest;
} reports;

static void note_progress(double fraction, void *context)
{
    reports *r = context;
    CHECK(fraction >= r->latest && fraction <= 1);
    *r = (reports){r->count + 1, fraction};
}

static void progress_grows_to_one(problem p)
{
    for (routine r = GETRF; r < ROUTINE_COUNT; r++) {
        reports seen = {0};
        problem q = solving(all_in(p, PAGEABLE), r, 600, r == GETRF ? 0 : 20);
        q.options.progress = note_progress;
        q.options.progress_context = &seen;
        q.options.max_device_bytes = 12 << 20;
        check_problem(q);
        CHECK(seen.latest == 1 && (seen.count > 4 || !needs_gpu(p.options.mode)));
    }
}

const test host_tests[] = {
    {"host/factors_in_slabs", factors_in_slabs, GPU_MODES},
    {"host/solves_in_slabs", solves_in_slabs, GPU_MODES},
    {"host/failed_solves_keep_b", failed_solves_keep_b, GPU_MODES | ONCE},
    {"host/streams_whole", streams_whole, GPU_MODES},
    {"host/streams_after_the_callers_work", streams_after_the_callers_work, GPU_MODES | ONCE},
    {"host/factors_while_columns_arrive", factors_while_columns_arrive, GPU_MODES},
    {"host/complex_4096_in_64_mib", complex_4096_in_64_mib, GPU_MODES | ONCE},
    {"host/wide_slabs", wide_slabs, GPU_MODES | ONCE},
    {"host/factors_stay_on_the_device", factors_stay_on_the_device, NATIVE | ONCE},
    {"host/too_tall_for_a_copy_of_a_leaf", too_tall_for_a_copy_of_a_leaf, HYBRID | CPU_ALONE | ONCE},
    {"host/threads_do_not_change_results", threads_do_not_change_results, HYBRID},
    {"host/crew_keeps_to_the_affinity", crew_keeps_to_the_affinity, HYBRID | ONCE},
    {"host/cpu_mode_in_a_forked_child", cpu_mode_in_a_forked_child, HYBRID | CPU_ALONE | ONCE},
    {"host/progress_grows_to_one", progress_grows_to_one, EACH_PATH | ONCE},
    {0}};
