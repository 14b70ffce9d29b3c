/* Handles are independent. */
#include "cases.h"

#include <pthread.h>

enum { THREADS = 8, SMALL_STACK_BYTES = 256 << 10 };

typedef struct task {
    problem problem;
    pthread_barrier_t *start;
    uint64_t fingerprint;
} task;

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
    const int64_t n = backend.is_fast && p.options.mode == DLU_NATIVE ? 2048 : 400;
    pthread_t threads[THREADS];
    task tasks[THREADS];
    pthread_barrier_t start;

    p = solving(p, GESV, n, 2);
    CHECK(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (int i = 0; i < THREADS; i++) {
        tasks[i] = (task){p, &start, 0};
        (void)needed(pthread_create(&threads[i], attributes, solve_with_own_handle, &tasks[i]) == 0
                         ? &threads[i]
                         : NULL);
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

const test thread_tests[] = {{"threads/first_calls", first_calls, NATIVE | CPU_ALONE | ONCE},
                             {"threads/small_stacks", small_stacks, EACH_PATH | ONCE},
                             {0}};
