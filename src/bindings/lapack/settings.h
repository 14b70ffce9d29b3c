/* DLU_MODE, DLU_BLOCK_SIZE and DLU_LOG, read once. */
#ifndef DLU_LAPACK_SETTINGS_H
#define DLU_LAPACK_SETTINGS_H

#include <dlu.h>
#include <stdbool.h>

typedef struct settings {
    dlu_mode mode;
    int64_t block_size;
    bool logs;
} settings;

const settings *read_settings(void);
const char *mode_name(dlu_mode mode);

#endif
