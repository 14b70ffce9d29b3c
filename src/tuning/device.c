#include "device.h"

device_profile profile_of(device_facts facts)
{
    device_profile p = {facts.multiprocessors, facts.largest_cluster, .min_mixed_size = INT64_MAX};

    /* Hopper. A build for older GPUs, which has no clusters, acts as one of them throughout. */
    if (facts.major == 9 && facts.largest_cluster > 1) {
        p.has_split_gemm = p.has_residue_gemm = p.emulates_doubles = p.has_shared_to_spare = true;
        p.min_mixed_size = 12000, p.mixed_size_per_column = 2048;
    }
    if (facts.single_to_double_rate >= 16) {
        p.has_slow_doubles = p.emulates_doubles = true;
        p.min_mixed_size = 2000, p.mixed_size_per_column = 128;
    }
    return p;
}
