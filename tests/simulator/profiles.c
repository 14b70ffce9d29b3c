/* The GPUs that the simulator can stand in for. */
#include "simulator.h"

#include <string.h>

typedef struct model {
    const char *name;
    device_facts facts;
} model;

static const model MODELS[] = {
    {"h100", {9, 132, 16, 2, 0, 9}},
    {"a100", {8, 108, 1, 2, 0, 8}},
    {"t4", {7, 40, 1, 32, 5, 7}},
    {"rtx4090", {8, 128, 1, 64, 9, 8}},
    {"b200", {10, 148, 16, 2, 0, 10}},
    {"small", {8, 14, 1, 2, 0, 7}}, /* on which small matrices take the paths of large ones */
};

device_profile simulated_device;

device_profile profile_named(const char *name)
{
    for (size_t i = 0; i < sizeof MODELS / sizeof *MODELS; i++)
        if (strcmp(name, MODELS[i].name) == 0) return profile_of(MODELS[i].facts);
    return (device_profile){0};
}
