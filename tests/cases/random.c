/* The contract holds for any shape and any mix of options. */
#include "cases.h"

enum { CASES_PER_VARIANT = 16 };

typedef struct dice {
    uint64_t seed;
    int64_t rolls;
} dice;

static int64_t roll(dice *d, int64_t sides)
{
    return random_below(random_bits(d->seed, -1, d->rolls++), sides);
}

/* Up to 383, with small sizes about as likely as large ones. */
static int64_t roll_size(dice *d) { return roll(d, 6 << roll(d, 7)); }

static problem rolled(problem p)
{
    dice d = {p.seed, 0};
    const routine r = (routine)roll(&d, ROUTINE_COUNT);
    const int64_t rows = roll_size(&d), cols = roll_size(&d);
    generator *const kinds[] = {NULL, NULL, tied_entries, singular_entries};

    p.trans = TRANSES[roll(&d, COUNT(TRANSES))];
    p = r == GETRF ? factoring(p, rows, cols) : solving(p, r, rows, cols);
    p.entries = r == GETRS ? NULL : kinds[roll(&d, COUNT(kinds))];
    p.storage = (storage)roll(&d, STORAGE_COUNT);
    p.options.block_size = roll(&d, 2) ? roll_size(&d) : 0;
    p.options.no_wait = (int32_t)roll(&d, 2);
    if (!backend.has_gpu) return p;

    for (array_index a = 0; a < ARRAY_COUNT; a++) p.memory[a] = (memory_kind)roll(&d, DEVICE + 1);
    return p;
}

static void any_problem(problem p)
{
    stream own = backend.has_gpu ? backend.create_stream() : NULL;
    for (int i = 0; i < CASES_PER_VARIANT; i++) {
        p.seed = 10000U * p.options.mode + (uint64_t)(p.variant * CASES_PER_VARIANT + i);
        p.options.stream = i % 2 ? own : NULL;
        check_problem(rolled(p));
    }
    if (own) backend.destroy_stream(own);
}

const test random_tests[] = {{"random/any_problem", any_problem, EVERYWHERE}, {0}};
