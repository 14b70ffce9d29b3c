#include "settings.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static settings chosen;

const char *mode_name(dlu_mode mode)
{
    static const char *const names[] = {
        [DLU_AUTO] = "auto", [DLU_NATIVE] = "native", [DLU_HYBRID] = "hybrid", [DLU_CPU] = "cpu"};
    return names[mode];
}

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static void read_environment(void)
{
    chosen.logs = strcmp(variable("DLU_LOG", "0"), "0") != 0;

    const char *mode = variable("DLU_MODE", "auto");
    for (int m = DLU_AUTO; m <= DLU_CPU; m++)
        if (strcmp(mode, mode_name((dlu_mode)m)) == 0) chosen.mode = (dlu_mode)m;
    if (chosen.logs && strcmp(mode, mode_name(chosen.mode)) != 0)
        fprintf(stderr, "dlu: ignoring DLU_MODE=%s, which is not auto, native, hybrid or cpu\n", mode);

    const char *block_size = variable("DLU_BLOCK_SIZE", "0");
    char *end = NULL;
    const int64_t width = strtoll(block_size, &end, 10);
    if (!*end && width >= 0)
        chosen.block_size = width;
    else if (chosen.logs)
        fprintf(stderr, "dlu: ignoring DLU_BLOCK_SIZE=%s, which is not a number of columns\n", block_size);
}

const settings *read_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);
    return &chosen;
}
