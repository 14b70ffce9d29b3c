/* What each GPU does by default: first as the tuning says, and then as whole calls on the simulator show. */
#include "simulator/simulator.h"
#include "support/suite.h"
#include "support/trial.h"
#include "tuning/careful.h"
#include "tuning/emulation.h"

static void defaults_of_each_gpu(problem p)
{
    const struct {
        const char *name;
        bool emulates_floats, emulates_doubles, mixes_at_3000, mixes_at_20000;
    } gpus[] = {{"h100", true, true, false, true},
                {"a100", true, false, false, true},
                {"t4", false, true, true, true},
                {"rtx4090", false, true, true, true},
                {"b200", true, false, false, true}};
    for (int i = 0; i < COUNT(gpus); i++) {
        name_case("%s", gpus[i].name);
        const device_profile d = profile_named(gpus[i].name);
        CHECK(emulates(d, DLU_FASTEST_ARITHMETIC, DLU_F32) == gpus[i].emulates_floats);
        CHECK(emulates(d, DLU_FASTEST_ARITHMETIC, DLU_F64) == gpus[i].emulates_doubles);
        CHECK(pays_to_mix(d, &p.options, (matrix){NULL, 3000, 3000, .type = DLU_F64}, 1) ==
              gpus[i].mixes_at_3000);
        CHECK(pays_to_mix(d, &p.options, (matrix){NULL, 20000, 20000, .type = DLU_F64}, 1) ==
              gpus[i].mixes_at_20000);
    }
}

static int emulated_products_in(problem p)
{
    const int before = simulator.emulated_products;
    check_problem(p);
    return simulator.emulated_products - before;
}

/* At these sizes fast tensor cores emulate floats, and only a GPU with slow doubles emulates those. */
static void products_are_emulated_by_default(problem p)
{
    if (!falls_to(p, 0, 2)) return;
    const int64_t n = !is_single(p.type) ? 1100 : is_complex(p.type) ? 2304 : 3400;
    const bool pays =
        is_single(p.type) ? simulated_device.emulates_singles : simulated_device.has_slow_doubles;
    p = factoring(p, n, n);
    CHECK((emulated_products_in(p) > 0) == pays);
    if (!pays) return;

    /* The host must wait to emulate doubles. */
    p.options.no_wait = 1;
    CHECK((emulated_products_in(p) > 0) == is_single(p.type));
    p.options.no_wait = 0, p.options.arithmetic = DLU_NATIVE_ARITHMETIC;
    CHECK(emulated_products_in(p) == 0);
}

/* A Hopper's threshold is beyond a quick test, so it is lowered. */
static void precisions_are_mixed_by_default(problem p)
{
    if (is_single(p.type) || !falls_to(p, 0, 2)) return;
    const device_profile usual = simulated_device;
    const bool ever_mixes = usual.min_mixed_size < INT64_MAX;
    const int64_t size = imax(2000, 2 * usual.mixed_size_per_column);
    if (ever_mixes) simulated_device.min_mixed_size = imin(usual.min_mixed_size, size);

    trial t = open_trial(p, is_complex(p.type) ? size / 2 : size, 1);
    run_trial(&t);
    expect_solved(&t);
    CHECK((t.report.factor_type != p.type) == ever_mixes);
    close_trial(&t);
    simulated_device = usual;
}

static const test TESTS[] = {
    {"device/defaults_of_each_gpu", defaults_of_each_gpu, NATIVE | ONCE},
    {"device/products_are_emulated_by_default", products_are_emulated_by_default, NATIVE},
    {"device/precisions_are_mixed_by_default", precisions_are_mixed_by_default, NATIVE}};
REGISTER(TESTS)
