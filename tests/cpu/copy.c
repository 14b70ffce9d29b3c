/* The CPU's copy that bypasses the cache. */
#include "cpu/operations.h"
#include "support/suite.h"

/* The staging pipeline does this only for matrices too large for a quick test. */
static void copies_past_the_cache(problem p)
{
    for (int64_t rows = 1; rows < 300; rows += 13) {
        problem q = factoring(all_in(p, PAGEABLE), rows, 17);
        q.storage = (storage)(rows % STORAGE_COUNT);
        open_problem(&q);
        send_array(&q.A);
        for (int64_t i = 0; i < rows * q.n; i++) set_entry(q.A.placed, i % rows, i / rows, 0);
        cpu_copy_past_cache(q.A.placed, q.A.given);
        receive_array(&q.A);
        expect_unchanged(&q.A);
        close_problem(&q);
    }
}

static const test TESTS[] = {{"copy/past_the_cache", copies_past_the_cache, CPU}};
REGISTER(TESTS)
