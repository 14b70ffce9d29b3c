/* The threads that factor panels and copy on the host. */
#include "support/suite.h"

#include <sched.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void threads_do_not_change_results(problem p)
{
    p = factoring(p, 2100, 150);
    p.entries = falls_to(p, 0, 2) ? tied_entries : NULL;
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

static void keeps_to_the_affinity(problem p)
{
    cpu_set_t usual, one;
    p = factoring(all_in(p, PAGEABLE), 600, 600);
    p.options.threads = 1;
    check_problem(p);
    const int without_pool = threads_in_process();

    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_getaffinity(0, sizeof usual, &usual) == 0 && sched_setaffinity(0, sizeof one, &one) == 0);
    p.options.threads = 2;
    check_problem(p);
    CHECK(threads_in_process() <= without_pool);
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

static const test TESTS[] = {
    {"thread_pool/threads_do_not_change_results", threads_do_not_change_results, HYBRID},
    {"thread_pool/keeps_to_the_affinity", keeps_to_the_affinity, HYBRID | CPU_ALONE | ONCE},
    {"thread_pool/cpu_mode_in_a_forked_child", cpu_mode_in_a_forked_child, HYBRID | CPU_ALONE | ONCE}};
REGISTER(TESTS)
