/* Order on streams, no_wait and graphs. */
#include "support/suite.h"

/* A call that wrongly waits costs the long stall; one that wrongly goes ahead shows within the short one. */
enum { SHORT_STALL_MS = 4, LONG_STALL_MS = 2000 };

/* Opened, on a new stream with no_wait, and run once, so that nothing is left to allocate or load. */
static problem warmed_up(problem p, int64_t n)
{
    p = solving(p, GESV, n, 2);
    p.options.stream = backend.create_stream();
    p.options.no_wait = 1;
    open_problem(&p);
    run_problem(&p);
    return p;
}

static void close_with_stream(const problem *p)
{
    close_problem(p);
    backend.destroy_stream(p->options.stream);
}

static void call_as(problem *p, routine r, stream s)
{
    problem q = *p;
    q.routine = r;
    q.options.stream = s;
    call_library(&q);
    p->status = q.status;
    EXPECT(q.status == DLU_OK, "%s", dlu_last_error(p->handle));
}

/* Slow work, fill, factor, solve, consume. */
static void between_the_callers_work(problem p)
{
    const bool never_waits = p.options.mode == DLU_NATIVE || p.options.mode == DLU_AUTO;
    p.options.block_size = 64;
    p = warmed_up(all_in(p, falls_to(p, 0, 4) ? PINNED : DEVICE), 200);
    stream s = p.options.stream;
    problem mirror = all_in(p, falls_to(p, 0, 4) ? DEVICE : PINNED); /* CUDA waits in a host-to-host copy */
    open_problem(&mirror);
    send_inputs(&mirror);

    backend.stall(s, never_waits ? LONG_STALL_MS : SHORT_STALL_MS);
    queue_problem_copy(s, &p, &mirror);
    call_as(&p, GETRF, s);
    call_as(&p, GETRS, s);
    queue_problem_copy(s, &mirror, &p);
    EXPECT(backend.resume(s) || !never_waits, "the host waited");

    receive_results(&mirror);
    verify(&mirror);
    close_problem(&mirror);
    close_with_stream(&p);
}

static void in_the_order_made(problem p)
{
    p = warmed_up(all_in(p, DEVICE), 200);
    stream earlier = backend.create_stream();
    send_inputs(&p);

    backend.stall(earlier, SHORT_STALL_MS);
    call_as(&p, GETRF, earlier);
    call_as(&p, GETRS, p.options.stream);
    receive_results(&p);
    verify(&p);

    (void)backend.resume(earlier);
    backend.destroy_stream(earlier);
    close_with_stream(&p);
}

/* The workspace is replaced, and then freed, while a call that uses it is still queued. */
static void workspace_outlives_queued_work(problem p)
{
    CHECK(dlu_trim(p.handle) == DLU_OK);
    const problem larger = solving(all_in(p, PAGEABLE), GESV, 300, 2);
    p = warmed_up(p, 100);
    for (int trims = 0; trims <= 1; trims++) {
        send_inputs(&p);
        backend.stall(p.options.stream, 10 * SHORT_STALL_MS);
        call_library(&p);
        if (trims)
            CHECK(dlu_trim(p.handle) == DLU_OK);
        else
            check_problem(larger);
        (void)backend.resume(p.options.stream);
        receive_results(&p);
        verify(&p);
    }
    close_with_stream(&p);
}

static void graph_replays(problem p)
{
    enum { REPLAYS = 10, SINGULAR_REPLAY = 3, GROWTH_REPLAY = 6 };
    if (!falls_to(p, 0, 2)) return;
    CHECK(dlu_trim(p.handle) == DLU_OK);
    const problem larger = solving(all_in(p, PAGEABLE), GESV, 700, 2);
    p.options.block_size = is_complex(p.type) ? 0 : 256;
    p = warmed_up(p, 640);
    stream s = p.options.stream;

    backend.begin_capture(s);
    call_as(&p, GETRF, s);
    call_as(&p, GETRS, s);
    void *graph = backend.end_capture(s);

    for (int replay = 0; graph && replay < REPLAYS; replay++) {
        if (replay == GROWTH_REPLAY) check_problem(larger);
        p.seed++;
        p.entries = replay == SINGULAR_REPLAY ? singular_entries : NULL;
        generate_inputs(&p);
        send_inputs(&p);
        backend.replay(graph, s);
        receive_results(&p);
        verify(&p);
        CHECK((*integers(p.info.result) != 0) == (replay == SINGULAR_REPLAY));
    }
    if (graph) backend.destroy_graph(graph);
    close_with_stream(&p);
}

static void expect_no_capture(problem p, const char *cause)
{
    send_inputs(&p);
    backend.begin_capture(p.options.stream);
    call_library(&p);
    void *graph = backend.end_capture(p.options.stream);
    if (graph) backend.destroy_graph(graph);
    receive_results(&p);
    expect_refusal(&p, DLU_UNSUPPORTED, cause);
}

static void graph_refusals(problem p)
{
    p = warmed_up(all_in(p, DEVICE), 20);
    if (p.options.mode == DLU_NATIVE) {
        CHECK(dlu_trim(p.handle) == DLU_OK);
        expect_no_capture(p, "make the same call once before");
        p.options.no_wait = 0;
    }
    expect_no_capture(p, "only native no_wait calls");
    close_with_stream(&p);
}

static const test TESTS[] = {
    {"streams/between_the_callers_work", between_the_callers_work, WITH_GPU},
    {"streams/in_the_order_made", in_the_order_made, GPU_MODES},
    {"streams/workspace_outlives_queued_work", workspace_outlives_queued_work, NATIVE | ONCE},
    {"streams/graph_replays", graph_replays, NATIVE},
    {"streams/graph_refusals", graph_refusals, GPU_MODES | CPU | ONCE}};
REGISTER(TESTS)
