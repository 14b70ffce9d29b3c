/* The real library on a machine with no GPU. */
#include "cases/cases.h"

#include <stdlib.h>

static bool hide_any_gpu(const char *device)
{
    (void)device;
    return setenv("CUDA_VISIBLE_DEVICES", "", 1) == 0;
}

static const test cpu_tests[] = {{"api/works_without_gpu", works_without_gpu, CPU_ALONE | ONCE}, {0}};

const backend_interface backend = {.start = hide_any_gpu, .own_tests = {cpu_tests}};
