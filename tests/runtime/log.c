/* DLU_LOG. */
#include "support/scenario.h"
#include "support/suite.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of all that one call, by a new handle, writes to stderr. */
static void expect_log(problem p, sketch k, const char *setting, const char *pattern)
{
    char text[600] = "";
    FILE *file = needed(tmpfile());
    const int usual = dup(STDERR_FILENO);
    CHECK(usual >= 0 && setenv("DLU_LOG", setting, 1) == 0 &&
          dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    (void)unsetenv("DLU_LOG");
    scenario s = scenario_of(p, k);
    open_scenario(&s);
    (void)dup2(fileno(file), STDERR_FILENO);
    run_scenario(&s);
    const bool has_read = pread(fileno(file), text, sizeof text - 1, 0) >= 0;
    close_scenario(&s);
    dlu_destroy(p.handle);
    if (usual >= 0) (void)dup2(usual, STDERR_FILENO), (void)close(usual);
    (void)fclose(file);
    EXPECT(has_read && fnmatch(pattern, text, 0) == 0 && strchr(text, '\n') == strrchr(text, '\n'),
           "the log is \"%s\"", text);
}

static void says_why_not_the_gpu(problem p)
{
    const sketch small = {CALL_GESV, 5, 2, 0};
    expect_log(p, small, "0", "");
    expect_log(p, small, "1",
               "libdlu: dlu_gesv A=d,5x5,pageable B=d,5x2,pageable mode=cpu arithmetic=native time=*.???ms "
               "status=0; not on the GPU: the mode is DLU_CPU\n");
    p.options.mode = DLU_AUTO;
    expect_log(p, (sketch){CALL_GETRF_BATCHED, 3, 3, 7}, "1",
               "*dlu_getrf_batched A=d,3x3,pageable count=7 mode=cpu*too small*");
    p.options.max_device_bytes = 1;
    expect_log(p, (sketch){CALL_GETRF, 300, 300, 0}, "1",
               backend.has_gpu ? "*mode=cpu*not on the GPU: *max_device_bytes*"
                               : "*mode=cpu*not on the GPU: *CUDA*");
    p.options.block_size = -1;
    expect_log(p, small, "1", "libdlu: dlu_gesv mode=none*status=-1; options.block_size = -1 is negative\n");
}

static void names_the_arithmetic(problem p)
{
    expect_log(p, (sketch){CALL_GETRF, 600, 600, 0}, "1",
               "*A=d,600x600,device mode=native arithmetic=native*status=0\n");
    p.options.arithmetic = DLU_EMULATED_ARITHMETIC, p.options.block_size = 128;
    expect_log(p, (sketch){CALL_GETRF, 600, 600, 0}, "1", "*mode=native arithmetic=emulated*");
    expect_log(p, (sketch){CALL_SOLVE, 200, 1, 0}, "1", "libdlu: dlu_solve *mode=native arithmetic=mixed*");
}

static const test TESTS[] = {{"log/says_why_not_the_gpu", says_why_not_the_gpu, CPU | CPU_ALONE | ONCE},
                             {"log/names_the_arithmetic", names_the_arithmetic, NATIVE | ONCE}};
REGISTER(TESTS)
