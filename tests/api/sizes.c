/* Sizes that no array can have, and the largest that one can, in every routine. */
#include "support/scenario.h"
#include "support/suite.h"

#include <inttypes.h>
#include <stdio.h>

static const int64_t PAST_ANY_ARRAY[] = {-1, INT64_MIN, INT64_C(1) << 61, INT64_MAX};

typedef enum size_argument {
    ROWS,
    COLUMNS,
    RIGHT_SIDES,
    LDA,
    LDB,
    MEMBERS,
    SIZE_ARGUMENT_COUNT
} size_argument;

/* NULL if the routine has no such argument. */
static int64_t *argument_of(scenario *s, size_argument a)
{
    switch (a) {
    case ROWS: return takes_rectangles(s->entry) ? &s->p.m : NULL;
    case COLUMNS: return &s->p.n;
    case RIGHT_SIDES: return takes_right_sides(s->entry) ? &s->p.nrhs : NULL;
    case LDA: return &s->p.A.placed.ld;
    case LDB: return s->entry == CALL_COPY ? &s->t.X.placed.ld : s->p.nrhs ? &s->p.B.placed.ld : NULL;
    default: return is_batched(s->entry) ? &s->b.count : NULL;
    }
}

static void expect_size_refused(scenario s, size_argument a, int64_t value)
{
    char digits[24];
    (void)snprintf(digits, sizeof digits, "%" PRId64, value);
    open_scenario(&s);
    int64_t *argument = argument_of(&s, a);
    if (argument) {
        *argument = value;
        run_scenario(&s);
        expect_scenario_refused(&s, DLU_BAD_ARGUMENT, a == MEMBERS && value > 0 ? "" : digits);
    }
    close_scenario(&s);
}

static void impossible(problem p)
{
    for (entry_point e = 0; e < ENTRY_POINTS; e++)
        for (size_argument a = 0; a < SIZE_ARGUMENT_COUNT; a++) {
            const scenario s = scenario_of(all_in(p, PAGEABLE), (sketch){e, 3, 2, 2});
            for (int i = 0; i < COUNT(PAST_ANY_ARRAY); i++) expect_size_refused(s, a, PAST_ANY_ARRAY[i]);
            if (a > RIGHT_SIDES) continue;
            expect_size_refused(s, a, INT64_C(1) << 31);
            expect_size_refused(s, a, (INT64_C(1) << 32) + 2); /* right in its low half */
        }
}

/* Each size is allowed, but not their product. */
static void products_that_overflow(problem p)
{
    for (entry_point e = 0; e < ENTRY_POINTS; e++) {
        scenario s = scenario_of(all_in(p, PAGEABLE), (sketch){e, 1, 1, 1});
        open_scenario(&s);
        s.p.m = s.p.n = s.p.A.placed.ld = INT32_MAX;
        if (is_batched(e)) s.b.count = 1;
        run_scenario(&s);
        expect_scenario_refused(&s, DLU_BAD_ARGUMENT, "2^56");
        close_scenario(&s);
    }
}

static void expect_nothing_to_do(scenario s, size_argument a)
{
    const bool by_columns = s.p.options.layout == DLU_COL_MAJOR;
    open_scenario(&s);
    *(int64_t *)needed(argument_of(&s, a)) = INT32_MAX;
    s.p.A.placed.ld = by_columns ? s.p.m : s.p.n;
    s.p.B.placed.ld = by_columns ? s.p.n : s.p.nrhs;
    if (!is_batched(s.entry)) s.t.X.placed.ld = (s.entry == CALL_COPY ? s.p.A : s.p.B).placed.ld;
    run_scenario(&s);
    expect_status(&s.p, DLU_OK, "");
    close_scenario(&s);
}

/* No element, however long the other side. */
static void vast_but_empty(problem p)
{
    for (entry_point e = 0; e < ENTRY_POINTS; e++) {
        const scenario s = scenario_of(p, (sketch){e, 0, 0, 2});
        if (takes_rectangles(e)) expect_nothing_to_do(s, ROWS), expect_nothing_to_do(s, COLUMNS);
        if (takes_right_sides(e)) expect_nothing_to_do(s, RIGHT_SIDES);
    }
}

static void largest_options(problem p)
{
    p.options.block_size = p.options.threads = INT64_MAX;
    p.options.max_device_bytes = UINT64_MAX;
    for (entry_point e = 0; e < ENTRY_POINTS; e++)
        check_scenario(scenario_of(all_in(p, PAGEABLE), (sketch){e, is_batched(e) ? 70 : 520, 3, 40}));
}

static void more_memory_than_there_is(problem p)
{
    void *memory = &p;
    CHECK(dlu_malloc(p.handle, DLU_DEVICE_MEMORY, INT64_MAX, &memory) == DLU_NO_MEMORY && !memory);
    CHECK(dlu_malloc(p.handle, DLU_PINNED_MEMORY, INT64_MAX, &memory) == DLU_NO_MEMORY && !memory);
    check_problem(solving(p, GESV, 100, 2));
}

static const test TESTS[] = {{"sizes/impossible", impossible, NATIVE | CPU_ALONE},
                             {"sizes/products_that_overflow", products_that_overflow, NATIVE | CPU_ALONE},
                             {"sizes/vast_but_empty", vast_but_empty, NATIVE | CPU_ALONE},
                             {"sizes/largest_options", largest_options, EACH_PATH | ONCE},
                             {"sizes/more_memory_than_there_is", more_memory_than_there_is, NATIVE | ONCE}};
REGISTER(TESTS)
