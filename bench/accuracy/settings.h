#ifndef ACCURACY_SETTINGS_H
#define ACCURACY_SETTINGS_H

#include "base/matrix.h"

typedef struct settings {
    uint32_t types, families, modes, arithmetics, tasks; /* bit i is the one with name i */
    int64_t n, columns, seeds, block_size;
    char **files; /* ends with NULL */
} settings;

settings read_settings(int argc, char **argv, bool has_gpu);

/* NULL after the last. Types count from DLU_F32, and modes from DLU_NATIVE. */
const char *type_name(int index), *mode_name(int index), *arithmetic_name(int index), *task_name(int index);

#endif
