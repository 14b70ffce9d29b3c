/* Host matrices that go to the device whole, through the staging pipeline. */
#include "support/suite.h"

static void pipelines_whole(problem p)
{
    p.options.block_size = 40;
    p.trans = TRANSES[p.variant % COUNT(TRANSES)];
    p.options.threads = p.variant % 3;
    const problem problems[] = {solving(p, GESV, 530, 3), solving(p, GETRS, 600, 450), factoring(p, 60, 5000),
                                factoring(p, 100000, 3)};
    for (int i = 0; i < COUNT(problems); i++) check_problem(on_host(problems[i], i));
}

static void starts_after_the_callers_work(problem p)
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

static const test TESTS[] = {
    {"staging/pipelines_whole", pipelines_whole, GPU_MODES},
    {"staging/starts_after_the_callers_work", starts_after_the_callers_work, GPU_MODES | ONCE},
    {"staging/factors_while_columns_arrive", factors_while_columns_arrive, GPU_MODES}};
REGISTER(TESTS)
