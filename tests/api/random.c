/* The contract holds for any routine, any shape and any mix of options. A case follows from its seed alone.
 */
#include "support/scenario.h"
#include "support/suite.h"

typedef struct dice {
    uint64_t seed;
    int64_t rolls;
} dice;

static int64_t roll(dice *d, int64_t sides)
{
    return random_below(random_bits(d->seed, -1, d->rolls++), sides);
}

/* Less than `limit`, with small sizes about as likely as large ones. */
static int64_t roll_size(dice *d, int64_t limit)
{
    const int64_t halvings = roll(d, 6);
    return roll(d, limit >> halvings);
}

/* Some are large enough to stream from the host, or for the kernels whose blocks work together. */
static sketch roll_sketch(dice *d, dlu_mode mode)
{
    const int64_t drawn = roll(d, ENTRY_POINTS + 6); /* the plain routines thrice as often */
    const entry_point e = (entry_point)(drawn < ENTRY_POINTS ? drawn : drawn % 3);
    const bool is_large = roll(d, backend.is_real_gpu && mode != DLU_CPU ? 12 : 40) == 0;
    sketch k = {.entry = e};
    k.rows = roll_size(d, is_batched(e) ? 300 : 400);
    k.cols = roll_size(d, is_batched(e) && takes_right_sides(e) ? 100 : 400);
    if (is_large && takes_rectangles(e) && roll(d, 2))
        k.rows = roll_size(d, is_batched(e) ? 2400 : 40000), k.cols /= 4;
    else if (is_large && !is_batched(e) && e != CALL_GECON)
        k.rows = 400 + roll(d, backend.is_real_gpu ? 900 : 200), k.cols *= 3;
    k.count = roll(d, 5 + 20000 / (300 + k.rows * k.cols));
    return k;
}

static double power_of_two(const problem *p, int64_t line)
{
    return ldexp(1, (int)random_below(random_bits(p->seed, line, -2), 41) - 20);
}

static number graded_rows(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * power_of_two(p, i);
}

static number graded_columns(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, j) * power_of_two(p, j);
}

/* Safe with no pivoting, which would move most rows. */
static number graded_dominant_rows(const problem *p, int64_t i, int64_t j)
{
    return mild_factors(p, i, j) * power_of_two(p, i);
}

static number m_matrix(const problem *p, int64_t i, int64_t j)
{
    return i == j ? (double)imax(p->m, p->n) : -fabs(creal(random_entries(p, i, j)));
}

static generator *roll_family(dice *d, const scenario *s)
{
    generator *const any[] = {NULL,        NULL,           singular_entries, tied_entries,
                              graded_rows, graded_columns, m_matrix};
    generator *const trusted[] = {NULL, NULL, singular_entries, graded_dominant_rows};
    generator *const dominant[] = {mild_factors, graded_dominant_rows};
    if (s->p.routine == GETRS && !refines(s->entry)) return NULL; /* A holds factors */
    if (s->p.options.no_pivoting) return dominant[roll(d, COUNT(dominant))];
    return refines(s->entry) ? trusted[roll(d, COUNT(trusted))] : any[roll(d, COUNT(any))];
}

static problem roll_settings(dice *d, problem p)
{
    const dlu_mode modes[] = {DLU_NATIVE, DLU_NATIVE, DLU_NATIVE, DLU_HYBRID, DLU_AUTO, DLU_CPU};
    p.seed = d->seed;
    p.type = (dlu_type)(DLU_F32 + roll(d, 4));
    p.trans = TRANSES[roll(d, COUNT(TRANSES))];
    p.storage = (storage)roll(d, STORAGE_COUNT);
    p.options.mode = backend.has_gpu ? modes[roll(d, COUNT(modes))] : roll(d, 2) ? DLU_CPU : DLU_AUTO;
    p.options.layout = (dlu_layout)roll(d, 2);
    p.options.arithmetic = (dlu_arithmetic)roll(d, DLU_EMULATED_ARITHMETIC + 1);
    p.options.block_size = roll(d, 2) ? roll_size(d, 400) : 0;
    p.options.threads = roll(d, 4);
    p.options.no_wait = (int32_t)roll(d, 2);
    p.options.no_pivoting = roll(d, 6) == 0;
    if (roll(d, 2)) p.options.stream = NULL;
    for (array_index a = 0; a < ARRAY_COUNT && backend.has_gpu; a++)
        p.memory[a] = (memory_kind)roll(d, DEVICE + 1);
    return p;
}

/* A list on the device takes only aligned members that are there too. */
static memory_kind roll_list_memory(dice *d, const problem *p)
{
    const bool may_be_on_device =
        !is_on_host(p->memory[ARRAY_A]) && !is_on_host(p->memory[ARRAY_B]) && p->storage != SCALAR_ALIGNED;
    return (memory_kind)roll(d, !backend.has_gpu ? 1 : may_be_on_device ? DEVICE + 1 : PINNED + 1);
}

/* From the minimum that a plain call needs, which is enough for it, to more than any call wants. */
static uint64_t roll_cap(dice *d, const scenario *s)
{
    problem p = is_plain(s->entry) ? s->p : factoring(s->p, s->p.m, s->p.n);
    const int64_t bytes = (p.m * p.n + s->p.n * s->p.nrhs) * element_bytes(p.type);
    const uint64_t extra = (uint64_t)roll_size(d, 4 * bytes * (is_batched(s->entry) ? s->b.count : 1));
    if (!backend.has_gpu || (is_batched(s->entry) && roll(d, 2))) return 1 + extra;
    if (!needs_gpu(p.options.mode)) p.options.mode = DLU_NATIVE;
    return smallest_cap(p) + extra;
}

static scenario rolled(problem p, uint64_t seed)
{
    dice d = {seed, 0};
    p = roll_settings(&d, p);
    scenario s = scenario_of(p, roll_sketch(&d, p.options.mode));
    if (s.p.options.block_size) s.p.options.block_size += imin(s.p.m, s.p.n) / 32; /* or it takes long */
    s.p.entries = roll_family(&d, &s);
    if (refines(s.entry)) s.t.in_place = roll(&d, 3) == 0;
    if (is_batched(s.entry)) s.b.list_memory = roll_list_memory(&d, &s.p);
    if (roll(&d, 4) == 0) s.p.options.max_device_bytes = roll_cap(&d, &s);
    return s;
}

static void check_within_cap_or_without(scenario s)
{
    open_scenario(&s);
    run_scenario(&s);
    if (s.p.status == DLU_NO_MEMORY && s.p.options.max_device_bytes && !is_plain(s.entry)) {
        expect_scenario_refused(&s, DLU_NO_MEMORY, "max_device_bytes");
        s.p.options.max_device_bytes = 0;
        run_scenario(&s);
    }
    verify_scenario(&s);
    close_scenario(&s);
}

static void any_call(problem p)
{
    p.options.stream = backend.has_gpu ? backend.create_stream() : NULL;
    for (uint64_t i = 0; i < effort.count; i++) check_within_cap_or_without(rolled(p, effort.seed + i));
    if (p.options.stream) backend.destroy_stream(p.options.stream);
}

static const test TESTS[] = {{"random/any_call", any_call, NATIVE | CPU_ALONE | ONCE}};
REGISTER(TESTS)
