/* Functions that libdlu must never reach, under names that a BLAS uses. */
#ifndef TESTS_TRAPS_H
#define TESTS_TRAPS_H

#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))
#define TRAP(name)                                                                                           \
    EXPORTED void name(void) /* NOLINT(misc-use-internal-linkage) */                                         \
    {                                                                                                        \
        fputs("a call reached the program's " #name "\n", stderr);                                           \
        _Exit(EXIT_FAILURE);                                                                                 \
    }

#endif
