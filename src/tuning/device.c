#include "device.h"

/* A build for older GPUs acts as one of them throughout. */
device_profile profile_of(device_facts facts)
{
    device_profile p = {facts.multiprocessors, facts.largest_cluster, .has_split_gemm = facts.built_for >= 8,
                        .truncation = facts.major >= 9 ? 1.3F : 2.6F, .min_mixed_size = INT64_MAX};

    /* A split product takes three of FP16. NVIDIA's rate for those is at least 14 times that of FP32 on the
     * A100, on Hopper and on the B200, but only 2 to 4 times on its other GPUs. */
    if (p.has_split_gemm &&
        ((facts.major == 8 && facts.minor == 0) || facts.major == 9 || facts.major == 10)) {
        p.emulates_singles = true;
        p.min_mixed_size = 12000, p.mixed_size_per_column = 2048;
    }
    if (facts.major == 9 && facts.built_for == 9)
        p.has_wgmma = p.emulates_doubles = p.has_shared_to_spare = true;
    if (facts.single_to_double_rate >= 16) {
        p.has_slow_doubles = p.emulates_doubles = true;
        p.min_mixed_size = 2000, p.mixed_size_per_column = 128;
    }
    return p;
}
