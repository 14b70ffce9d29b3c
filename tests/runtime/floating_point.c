/* Calls from a thread that traps, flushes to zero or rounds another way. */
#include "support/scenario.h"
#include "support/suite.h"

#include <fenv.h>
#include <string.h>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef enum oddity { TRAPS, FLUSHES, ROUNDS_UP, HAS_FLAGS, ODDITIES } oddity;

static void flush_to_zero(void)
{
#ifdef __SSE2__
    _mm_setcsr(_mm_getcsr() | 0x8040U);
#elif defined __aarch64__
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24U));
#endif
}

typedef struct state {
    int traps, flags, rounding, flushes;
} state;

static state current_state(void)
{
    state s = {fegetexcept(), fetestexcept(FE_ALL_EXCEPT), fegetround(), 0};
    fenv_t held;
    feholdexcept(&held);
    const volatile double least = 0x1p-1022, half = least / 2;
    s.flushes = half == 0;
    fesetenv(&held);
    return s;
}

static state enter(oddity o)
{
    feclearexcept(FE_ALL_EXCEPT);
    if (o == TRAPS) feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
    if (o == FLUSHES) flush_to_zero();
    if (o == ROUNDS_UP) fesetround(FE_UPWARD);
    if (o == HAS_FLAGS) feraiseexcept(FE_DIVBYZERO | FE_OVERFLOW); /* on x86, one in each unit */
    return current_state();
}

static void expect_state(state wanted)
{
    const state found = current_state();
    EXPECT(memcmp(&found, &wanted, sizeof found) == 0, "the floating-point state has changed");
}

static void check_callback(double fraction, void *wanted)
{
    (void)fraction, expect_state(*(const state *)wanted);
}

/* Each odd run comes first, with a new handle, so that it is the one that starts the threads. */
static void expect_same_results(scenario s)
{
    dlu_handle *const shared = s.p.handle;
    open_scenario(&s);
    for (oddity o = 0; o < ODDITIES; o++) {
        const dlu_options usual = s.p.options;
        state wanted = enter(o);
        s.p.options.progress = check_callback, s.p.options.progress_context = &wanted;
        CHECK(dlu_create(&s.p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
        run_scenario(&s);
        expect_state(wanted);
        fesetenv(FE_DFL_ENV);
        const uint64_t odd = scenario_fingerprint(&s);
        const dlu_status status = s.p.status;

        s.p.options = usual;
        run_scenario(&s);
        EXPECT(s.p.status == status && scenario_fingerprint(&s) == odd, "oddity %d changes the results", o);
        dlu_destroy(s.p.handle);
    }
    s.p.handle = shared;
    close_scenario(&s);
}

static number subnormal_entries(const problem *p, int64_t i, int64_t j)
{
    return (random_number(random_bits(p->seed, i, j)) + 4 * (i == j)) *
           (is_single(p->type) ? 0x1p-130 : 0x1p-1026);
}

static number infinite_entries(const problem *p, int64_t i, int64_t j)
{
    return i + j == 1 ? INFINITY : random_number(random_bits(p->seed, i, j));
}

static number zeros(const problem *p, int64_t i, int64_t j) { return (void)p, (void)i, (void)j, 0; }

/* The arrays are pageable, since the test's own calls to CUDA could raise flags. */
static void every_routine(problem p)
{
    p = all_in(p, PAGEABLE);
    generator *const families[] = {NULL, subnormal_entries, infinite_entries, zeros};
    for (int i = 0; i < COUNT(families) * ENTRY_POINTS; i++) {
        const entry_point e = (entry_point)(i / COUNT(families));
        p.entries = families[i % COUNT(families)];
        if (e != CALL_SOLVE_FACTORED && falls_to(p, i, needs_gpu(p.options.mode) ? 7 : 3))
            expect_same_results(scenario_of(p, (sketch){e, i % 3 ? 40 : 1, 3, 5}));
    }
}

static void threads_of_a_batch(problem p)
{
    p.entries = subnormal_entries;
    p.options.threads = 4;
    expect_same_results(scenario_of(all_in(p, PAGEABLE), (sketch){CALL_GETRF_BATCHED, 2, 2, 4000}));
}

/* The solution of tridiag(-1, 4, -1) x = e1 decays through the subnormal numbers. */
static void decaying_solution(problem p)
{
    enum { N = 700 };
    static double A[N][N], b[N] = {1}, x[N];
    for (int i = 0; i < N; i++) A[i][i] = 4;
    for (int i = 1; i < N; i++) A[i][i - 1] = A[i - 1][i] = -1;
    for (oddity o = TRAPS; o <= FLUSHES; o++) {
        const state wanted = enter(o);
        const dlu_status status =
            dlu_solve(p.handle, DLU_F64, DLU_NO_TRANS, N, 1, A, N, b, N, x, N, NULL, &p.options);
        expect_state(wanted);
        fesetenv(FE_DFL_ENV);
        CHECK(status == DLU_OK && fabs(x[0] - (2 - sqrt(3))) < 1e-15 && x[550] > 0 && x[550] < 0x1p-1022);
    }
}

static const test TESTS[] = {{"floating_point/every_routine", every_routine, NATIVE | CPU_ALONE},
                             {"floating_point/threads_of_a_batch", threads_of_a_batch, CPU_ALONE | ONCE},
                             {"floating_point/decaying_solution", decaying_solution, EACH_PATH | ONCE}};
REGISTER(TESTS)
