/* The real library on a machine with no GPU. */
#include "support/suite.h"

#include <stdlib.h>

static bool hide_any_gpu(const char *device)
{
    (void)device;
    return setenv("CUDA_VISIBLE_DEVICES", "", 1) == 0;
}

static const test TESTS[] = {{"api/works_without_gpu", works_without_gpu, CPU_ALONE | ONCE}};
REGISTER(TESTS)

const backend_interface backend = {.start = hide_any_gpu};
