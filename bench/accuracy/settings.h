#ifndef ACCURACY_SETTINGS_H
#define ACCURACY_SETTINGS_H

#include "matrix.h"

typedef struct settings {
    uint32_t types, families; /* bit i is DLU_F32 + i, and family i */
    int64_t n, columns;
    dlu_options options;
    char **files; /* ends with NULL */
} settings;

settings read_settings(int argc, char **argv);
const char *type_name(int index); /* of DLU_F32 + index; NULL after the last */

#endif
