/* Makes the simulator a libdlu.so for whole programs, which fail at exit if it saw a fault. */
#include "simulator/simulator.h"
#include "support/report.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void start(void)
{
    simulated_device = profile_named("h100");
    if (getenv("FAIL_FIRST_GPU_ALLOCATION")) simulator.failing_allocation = 1;
    if (getenv("FAIL_FIRST_GPU_OPERATION")) simulator.failing_operation = 1;
}

__attribute__((destructor)) static void finish(void)
{
    if (take_failures() == 0) return;
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}
