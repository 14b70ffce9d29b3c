/* Handles are independent. */
#include "support/scenario.h"
#include "support/suite.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 8, SMALL_STACK_BYTES = 256 << 10 };

typedef struct task {
    problem problem;
    pthread_barrier_t *start;
    uint64_t fingerprint;
} task;

static pthread_t started(const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    (void)needed(pthread_create(&thread, attributes, run, argument) == 0 ? &thread : NULL);
    return thread;
}

static void *solve_with_own_handle(void *argument)
{
    task *t = argument;
    problem p = t->problem;
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    p.options.stream = backend.has_gpu ? backend.create_stream() : NULL;
    open_problem(&p);

    /* The first round races to set things up; the second has the kernels run side by side. */
    for (int round = 0; round < 2; round++) {
        send_inputs(&p);
        (void)pthread_barrier_wait(t->start);
        call_library(&p);
        receive_results(&p);
        EXPECT(p.status == DLU_OK, "%s", dlu_last_error(p.handle));
        t->fingerprint += fingerprint(&p);
    }
    close_problem(&p);
    dlu_destroy(p.handle);
    if (p.options.stream) backend.destroy_stream(p.options.stream);
    return NULL;
}

static void compare_with_solo_run(problem p, const pthread_attr_t *attributes)
{
    const int64_t n = backend.is_real_gpu && p.options.mode == DLU_NATIVE ? 2048 : 400;
    pthread_t threads[THREADS];
    task tasks[THREADS];
    pthread_barrier_t start;

    p = solving(p, GESV, n, 2);
    CHECK(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; i++) {
        tasks[i] = (task){p, &start, 0};
        threads[i] = started(attributes, solve_with_own_handle, &tasks[i]);
    }
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    (void)pthread_barrier_destroy(&start);

    open_problem(&p);
    run_problem(&p);
    verify(&p);
    const uint64_t solo = fingerprint(&p);
    for (int i = 0; i < THREADS; i++)
        EXPECT(tasks[i].fingerprint == 2 * solo, "thread %d differs from a solo run", i);
    close_problem(&p);
}

static void first_calls(problem p) { compare_with_solo_run(p, NULL); }

static void small_stacks(problem p)
{
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES) == 0);
    compare_with_solo_run(p, &attributes);
    (void)pthread_attr_destroy(&attributes);
}

/* Panels in clusters and through the mailbox, emulated products, long triangular solves and large members. */
static const sketch DEMANDING[] = {
    {CALL_GETRF, 3100, 3100, 0},       {CALL_GETRF, 9000, 300, 0},       {CALL_GETRF, 40000, 48, 0},
    {CALL_GETRF, 600000, 3, 0},        {CALL_GESV, 1500, 300, 0},        {CALL_GESV, 1700, 1, 0},
    {CALL_GETRS, 2000, 4, 0},          {CALL_SOLVE, 1300, 2, 0},         {CALL_GETRI, 900, 0, 0},
    {CALL_GETRF_BATCHED, 300, 300, 9}, {CALL_GETRS_POINTERS, 32, 3, 500}};

typedef struct mixer {
    problem problem;
    bool is_demanding;
    double end; /* of the time allowed */
    long calls;
} mixer;

/* Threads and calls differ in type, layout, memory, mode and arithmetic. */
static scenario mixed_call(problem p, int i)
{
    const int k = p.variant + i;
    const entry_point e = (entry_point)i;
    const int64_t n = is_batched(e) ? 40 : is_plain(e) && k % 4 == 0 ? 520 : 130;
    p.type = (dlu_type)(DLU_F32 + (p.variant + i / 4) % 4);
    p.options.layout = (dlu_layout)((p.variant / 4 + i) % 2);
    p.options.arithmetic = k % 3 ? DLU_EMULATED_ARITHMETIC : DLU_FASTEST_ARITHMETIC;
    p.options.no_wait = k / 2 % 2;
    p.options.threads = 2;
    if (backend.has_gpu && k % 4 == 0) p = all_in(p, PAGEABLE);
    if (backend.has_gpu && k % 7 == 0) p.options.mode = DLU_HYBRID;
    return scenario_of(p, e < ENTRY_POINTS ? (sketch){e, n, takes_rectangles(e) ? n : 3, 7}
                                           : DEMANDING[i - ENTRY_POINTS]);
}

/* The first result of each call is verified, and every later one must equal it. */
static void *repeat_mixed_calls(void *argument)
{
    mixer *m = argument;
    problem p = m->problem;
    const int count = ENTRY_POINTS + (m->is_demanding ? COUNT(DEMANDING) : 0);
    scenario *calls = needed(calloc((size_t)count, sizeof *calls));
    uint64_t firsts[ENTRY_POINTS + COUNT(DEMANDING)];
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    p.options.stream = backend.has_gpu ? backend.create_stream() : NULL;

    for (int i = 0; i < count; i++) {
        calls[i] = mixed_call(p, i);
        open_scenario(&calls[i]);
        run_scenario(&calls[i]);
        verify_scenario(&calls[i]);
        firsts[i] = scenario_fingerprint(&calls[i]);
    }
    for (m->calls = count; m->calls < 2 * count || seconds_now() < m->end; m->calls++) {
        const int i = (int)((m->calls + 3 * p.variant) % count);
        if (m->calls % 199 == 0) CHECK(dlu_trim(p.handle) == DLU_OK);
        run_scenario(&calls[i]);
        expect_status(&calls[i].p, DLU_OK, "");
        EXPECT(scenario_fingerprint(&calls[i]) == firsts[i], "call %ld differs from its first run", m->calls);
    }
    for (int i = 0; i < count; i++) close_scenario(&calls[i]);
    free(calls);
    dlu_destroy(p.handle);
    if (p.options.stream) backend.destroy_stream(p.options.stream);
    return NULL;
}

long run_mixed_calls(problem p, bool is_demanding, double seconds)
{
    pthread_t threads[THREADS];
    mixer mixers[THREADS];
    long calls = 0;
    for (p.variant = 0; p.variant < THREADS; p.variant++) {
        mixers[p.variant] = (mixer){p, is_demanding, seconds_now() + seconds, 0};
        threads[p.variant] = started(NULL, repeat_mixed_calls, &mixers[p.variant]);
    }
    for (int i = 0; i < THREADS; i++) {
        CHECK(pthread_join(threads[i], NULL) == 0);
        calls += mixers[i].calls;
    }
    return calls;
}

static void mixed_calls(problem p) { (void)run_mixed_calls(p, false, 0); }

static const test TESTS[] = {{"threads/first_calls", first_calls, NATIVE | CPU_ALONE | ONCE},
                             {"threads/small_stacks", small_stacks, EACH_PATH | ONCE},
                             {"threads/mixed_calls", mixed_calls, NATIVE | CPU_ALONE | ONCE}};
REGISTER(TESTS)
