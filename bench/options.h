/* The command line: a list of values along each axis. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "problem.h"

/* From the one that varies slowest. A matrix is chosen by those before TRANS. */
typedef enum axis {
    ROUTINE,
    TYPE,
    MODE,
    ARITHMETIC,
    PIVOTING,
    MATRIX,
    MEMORY,
    LAYOUT,
    PAD,
    BLOCK,
    CAP,
    THREADS,
    SIZES,
    TRANS,
    NRHS,
    PEERS,
    AXES
} axis;

enum { LONGEST_LIST = 256, NRHS_IS_N = -1 };
typedef enum peer { NO_PEER, PEER_CUSOLVER, PEER_CUSOLVER_X, PEER_MIXED, PEER_OPENBLAS } peer;

typedef struct settings {
    int counts[AXES];
    int64_t values[AXES][LONGEST_LIST]; /* of SIZES, the rows */
    int64_t columns[LONGEST_LIST];
    timing timing;
    const char *csv;
} settings;

/* Exits after --help, or on a mistake. */
settings read_options(int argc, char **argv, bool has_gpu);

/* As the command line spells it. */
const char *name_of(axis a, int64_t value);

#endif
