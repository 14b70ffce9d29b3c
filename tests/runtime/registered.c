/* Host arrays that the program has pinned itself, and lists of pointers in pinned memory. */
#include "support/scenario.h"
#include "support/suite.h"

enum { PAGE = 4096 };

/* Which thirds of an array are pinned, each by itself. The first includes the array's first element. */
static void pin_thirds(const array *a, unsigned which, bool pins)
{
    char *const first = a->placed.data;
    const size_t bytes = a->bytes - 2 * a->margin, third = bytes / 3 / PAGE * PAGE,
                 past_page = (uintptr_t)first % PAGE;
    char *const cuts[] = {first, first + third - past_page, first + 2 * third - past_page, first + bytes};
    for (unsigned i = 0; i < 3 && third > 0; i++)
        if (which >> i & 1U)
            pins ? backend.pin(cuts[i], (size_t)(cuts[i + 1] - cuts[i])) : backend.unpin(cuts[i]);
}

static void partly_or_in_pieces(problem p)
{
    const sketch sketches[] = {{CALL_GESV, 90, 90, 0},           {CALL_GESV, 600, 300, 0},
                               {CALL_SOLVE, 90, 40, 0},          {CALL_GETRI, 90, 0, 0},
                               {CALL_COPY, 300, 70, 0},          {CALL_GETRF_BATCHED, 9, 9, 300},
                               {CALL_GETRF_POINTERS, 9, 9, 300}, {CALL_GETRS_POINTERS, 40, 3, 30}};
    const unsigned patterns[] = {1, 2, 4, 5, 7};
    for (int i = 0; i < COUNT(sketches) * COUNT(patterns); i++) {
        if (!falls_to(p, i, 4)) continue;
        p.storage = (storage)(i % 2);
        scenario s = scenario_of(all_in(p, PAGEABLE), sketches[i / COUNT(patterns)]);
        const array *pinned = i % 3 == 0 && takes_right_sides(s.entry) ? &s.p.B : &s.p.A;
        open_scenario(&s);
        pin_thirds(pinned, patterns[i % COUNT(patterns)], true);
        run_scenario(&s);
        verify_scenario(&s);
        pin_thirds(pinned, patterns[i % COUNT(patterns)], false);
        close_scenario(&s);
    }
}

/* The second call finds its workspace, and so has no cause to wait. */
static void list_is_read_during_the_call(problem p)
{
    p.options.stream = backend.create_stream();
    p.options.no_wait = 1;
    batch_problem b = listed_in(batch_of(factoring(p, 5, 5), 1000), PINNED);
    open_batch(&b);
    for (int round = 0; round < 2; round++) {
        send_inputs(&b.all);
        if (round == 1) backend.stall(p.options.stream, 5000);
        call_batched(&b);
        char **list = (char **)b.lists[0].placed.data;
        for (int64_t k = 0; k < b.count && round == 1; k++) list[k] = list[0];
        round == 1 ? CHECK(backend.resume(p.options.stream)) : backend.finish(p.options.stream);
    }
    receive_results(&b.all);
    verify_batch(&b);
    close_batch(&b);
    backend.destroy_stream(p.options.stream);
}

static const test TESTS[] = {
    {"registered/partly_or_in_pieces", partly_or_in_pieces, NATIVE},
    {"registered/list_is_read_during_the_call", list_is_read_during_the_call, NATIVE | ONCE}};
REGISTER(TESTS)
