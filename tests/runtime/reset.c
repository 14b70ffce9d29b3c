/* Handles and factors after their device has been reset. */
#include "support/scenario.h"
#include "support/suite.h"

static void handle_starts_afresh(problem p)
{
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    const entry_point entries[] = {CALL_GESV, CALL_SOLVE, CALL_GETRF_BATCHED};
    for (int i = 0; i < COUNT(entries); i++) {
        check_scenario(scenario_of(all_in(p, PAGEABLE), (sketch){entries[i], 400, 400, 2}));
        check_scenario(scenario_of(p, (sketch){entries[i], 400, 400, 2}));
        backend.reset();
    }
    /* This may well lie where the handle's workspace was. */
    problem other = open_with_handle(p, DEVICE, 400);
    run_and_verify(&other);
    CHECK(dlu_trim(p.handle) == DLU_OK);
    dlu_destroy(p.handle);
    run_and_verify(&other);
    close_with_handle(&other);
}

static void factors_are_lost(problem p)
{
    trial lost = open_trial(all_in(p, PAGEABLE), 100, 1),
          made_since = open_trial(all_in(p, PAGEABLE), 100, 1);
    factor_trial(&lost);
    backend.reset();
    factor_trial(&made_since);
    run_trial(&lost);
    expect_status(&lost.p, DLU_BAD_ARGUMENT, "the factors were lost");
    expect_unchanged(&lost.X);
    close_trial(&lost);
    run_trial(&made_since);
    expect_solved(&made_since);
    close_trial(&made_since);
}

static const test TESTS[] = {{"reset/handle_starts_afresh", handle_starts_afresh, NATIVE | ONCE},
                             {"reset/factors_are_lost", factors_are_lost, NATIVE | ONCE}};
REGISTER(TESTS)
