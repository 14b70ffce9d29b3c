/* The progress callback. */
#include "support/suite.h"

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

static void grows_to_one(problem p)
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

static const test TESTS[] = {{"progress/grows_to_one", grows_to_one, EACH_PATH | ONCE}};
REGISTER(TESTS)
