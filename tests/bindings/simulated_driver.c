/* As much of NVIDIA's driver as the drop-in asks before it loads libdlu. */
#include <stdlib.h>

enum { CUDA_SUCCESS = 0, CUDA_ERROR_NO_DEVICE = 100 };

/* NOLINTNEXTLINE(misc-use-internal-linkage): the drop-in looks it up */
__attribute__((visibility("default"))) int cuInit(unsigned flags)
{
    (void)flags;
    return getenv("HIDE_SIMULATED_GPU") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}
