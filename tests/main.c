/* Picks tests by the command line, and runs each in its modes, types and layouts. */
#include "support/suite.h"

#include <cblas.h>
#include <fnmatch.h>
#include <getopt.h>
#include <malloc.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmocka.h>

enum { MAX_TESTS = 512, VARIANTS = 8, EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

static const char USAGE[] =
    "usage: %s [--list] [--modes=native,hybrid,cpu,auto] [--types=sdcz]\n"
    "       [--device=h100|a100|t4|rtx4090|b200|small]\n"
    "       [--seed=0] [--count=300] [--seconds=10] [PATTERN...]\n"
    "A pattern is a group (small), a test (getrf/squares) or a glob; the default is all but huge and "
    "stress.\n"
    "--device is the simulator's. random takes --count cases from --seed on; stress lasts --seconds.\n";

static const char *const ONLY_BY_NAME[] = {"huge", "stress", "neighbour"};

test_effort effort = {.count = 300, .seconds = 10};
static const char *modes = "native,hybrid,cpu,auto", *types = "sdcz";
static bool is_narrowed; /* by --modes or --types */
static dlu_handle *shared_handle;
static bool is_running;

static test all_tests[MAX_TESTS];
static int test_count;

void register_tests(const test *list, int count)
{
    memcpy(needed(test_count + count <= MAX_TESTS ? all_tests + test_count : NULL), list,
           (size_t)count * sizeof *list);
    test_count += count;
}

static bool runs_in(const test *t, dlu_mode mode)
{
    if (!strstr(modes, mode_name(mode))) return false;
    return backend.has_gpu ? t->scope & (1U << mode) : mode == DLU_CPU && t->scope & CPU_ALONE;
}

static problem variant_of(dlu_mode mode, int variant)
{
    problem p = {.handle = shared_handle,
                 .type = (dlu_type)(DLU_F32 + variant % 4),
                 .trans = DLU_NO_TRANS,
                 .options = DLU_OPTIONS_INIT,
                 .seed = (uint64_t)variant,
                 .variant = variant};
    p.options.mode = mode;
    p.options.layout = variant < 4 ? DLU_COL_MAJOR : DLU_ROW_MAJOR;
    return all_in(p, needs_gpu(mode) ? DEVICE : PAGEABLE);
}

double seconds_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void run_variants(const test *t)
{
    const double start = seconds_now();
    is_running = true;
    for (dlu_mode mode = DLU_AUTO; mode <= DLU_CPU; mode++)
        for (int variant = 0; variant < VARIANTS && runs_in(t, mode); variant++) {
            const problem p = variant_of(mode, variant);
            const bool is_plain = p.type == DLU_F64 && p.options.layout == DLU_COL_MAJOR;
            name_case("%c %s", type_letter(p.type), mode_name(mode));
            if (t->scope & ONCE ? is_plain : strchr(types, type_letter(p.type)) != NULL) t->run(p);
        }
    is_running = false;
    if (seconds_now() - start > 1) printf("  took %.1f s\n", seconds_now() - start);
}

/* A test passes only if it has checked something. */
static void run_and_judge(void **state)
{
    const test *t = *state;
    (void)take_expectations();
    if (t->scope & REAL_GPU && !backend.is_real_gpu)
        skip_for_lack_of("a real GPU");
    else
        run_variants(t);

    const bool is_skipped = take_skip(), has_checked = take_expectations();
    if (!is_skipped && !has_checked && !is_narrowed) report("the test checked nothing");
    const int failures = take_failures();
    assert_int_equal(failures, 0);
    if (is_skipped || !has_checked) skip();
}

static bool matches(const char *pattern, const test *t)
{
    return fnmatch(pattern, t->name, FNM_LEADING_DIR) == 0;
}

static bool is_selected(const test *t, char *const *patterns)
{
    bool runs = false, named = !*patterns;
    for (int i = 0; i < COUNT(ONLY_BY_NAME); i++) named &= !matches(ONLY_BY_NAME[i], t);
    for (dlu_mode mode = DLU_AUTO; mode <= DLU_CPU; mode++) runs |= runs_in(t, mode);
    for (; *patterns; patterns++) named |= matches(*patterns, t);
    return runs && named;
}

/* cmocka comes here after a crash too. */
static int name_any_crash(void **state)
{
    (void)state;
    if (is_running) print_current_case();
    return 0;
}

static size_t select_tests(struct CMUnitTest *selected, char *const *patterns)
{
    size_t count = 0;
    /* The group `threads` comes first, so that its threads make the process's first calls. */
    for (int pass = 0; pass < 2; pass++)
        for (const test *t = all_tests; t < all_tests + test_count; t++)
            if (matches("threads", t) == (pass == 0) && is_selected(t, patterns))
                selected[count++] = (struct CMUnitTest){.name = t->name,
                                                        .test_func = run_and_judge,
                                                        .teardown_func = name_any_crash,
                                                        .initial_state = (void *)t};
    return count;
}

/* So that a hang that `timeout` ends has a name. */
static void name_case_and_exit(int signal_number)
{
    print_current_case(); /* NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): it only writes */
    _Exit(128 + signal_number);
}

static int run_suite(const struct CMUnitTest *tests, size_t count)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)signal(SIGTERM, name_case_and_exit);
    /* The checks make many small products, which threads only slow down. */
    if (!getenv("OPENBLAS_NUM_THREADS")) openblas_set_num_threads(1);
    /* Reuse freed memory: fresh pages cost more than the checks. */
    (void)mallopt(M_MMAP_MAX, 0);
    (void)mallopt(M_TRIM_THRESHOLD, -1);

    CHECK(dlu_create(&shared_handle, DLU_CURRENT_DEVICE) == DLU_OK);
    const int failed = _cmocka_run_group_tests("libdlu", tests, count, NULL, NULL);
    dlu_destroy(shared_handle);
    return failed || take_failures() ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const struct option flags[] = {
        {"list", no_argument, NULL, 'l'},          {"modes", required_argument, NULL, 'm'},
        {"types", required_argument, NULL, 't'},   {"device", required_argument, NULL, 'd'},
        {"seed", required_argument, NULL, 's'},    {"count", required_argument, NULL, 'c'},
        {"seconds", required_argument, NULL, 'S'}, {0}};
    const char *device = NULL;
    bool lists = false, understood = true;
    for (int flag = 0; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) switch (flag) {
        case 'l': lists = true; break;
        case 'm': modes = optarg, is_narrowed = true; break;
        case 't': types = optarg, is_narrowed = true; break;
        case 'd': device = optarg; break;
        case 's': effort.seed = strtoull(optarg, NULL, 10); break;
        case 'c': effort.count = strtoull(optarg, NULL, 10); break;
        case 'S': effort.seconds = strtod(optarg, NULL); break;
        default: understood = false;
        }

    struct CMUnitTest tests[MAX_TESTS];
    const size_t count = select_tests(tests, argv + optind);
    if (!understood || count == 0 || effort.count == 0 || !strpbrk(types, "sdcz")) {
        (void)fprintf(stderr, USAGE, argv[0]);
        return EXIT_USAGE;
    }
    for (size_t i = 0; lists && i < count; i++) puts(tests[i].name);
    if (lists) return EXIT_SUCCESS;
    return backend.start(device) ? run_suite(tests, count) : EXIT_SKIPPED;
}
