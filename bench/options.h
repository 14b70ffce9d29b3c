/* The command line: a subcommand, and a list of values for each of its options. */
#ifndef BENCH_OPTIONS_H
#define BENCH_OPTIONS_H

#include "problem.h"

/* From the one that varies slowest. Those before TRANS choose a matrix, and those before PEERS a problem. */
/* clang-format off */
typedef enum option_id {
    ROUTINE, TYPE, MODE, ARITHMETIC, PIVOTING, MATRIX, MEMORY, LAYOUT, PAD, BLOCK, CAP, THREADS, SIZES, BATCHES,
    TRANS, NRHS, PEERS, FAMILY, COLUMNS, SEEDS, REPEATS, BUDGET, FIRST_CALL, POINTERS, NO_WAIT, CSV, OPTIONS
} option_id;
typedef enum peer_id { NO_PEER, PEER_CUSOLVER, PEER_CUSOLVER_X, PEER_MIXED, PEER_OPENBLAS, PEER_CUBLAS, PEER_LOOP } peer_id;
/* clang-format on */

#define BIT(option) (1U << (option))
#define ALL_BEFORE(option) (BIT(option) - 1)

enum { LONGEST_LIST = 256, NRHS_IS_N = -1 };

typedef struct settings {
    const machine *machine;
    struct list {
        int count, at; /* a flag counts 1 if it is given */
        int64_t values[LONGEST_LIST], after_x[LONGEST_LIST];
    } of[OPTIONS];
    double budget;
    const char *csv;
    char **files; /* ends with NULL */
} settings;

typedef struct option_use {
    const char *initial;     /* the default; "" for none, and NULL if the subcommand lacks the option */
    const char *without_gpu; /* the default there, if it differs */
    const char *takes;       /* in place of the option's usual values */
    const char *note;        /* for --help */
} option_use;

typedef struct subcommand {
    const char *name, *summary, *details, *files; /* `files` is NULL if it takes none */
    option_use uses[OPTIONS];
    void (*prepare)(char **argv); /* before anything else; may be NULL */
    int (*run)(settings *s);      /* returns the exit status */
} subcommand;

extern const subcommand routines_subcommand, large_subcommand, batched_subcommand, interfaces_subcommand,
    workspace_subcommand, accuracy_subcommand;

/* Exits on a mistake, or after --help, which also lists `all` unless that is NULL. */
void read_options(settings *s, const subcommand *c, int argc, char **argv, const subcommand *const *all);

/* Steps through the options whose bits are set, like an odometer. False once it is back at the start. */
bool advance(settings *s, uint32_t options);
static inline int64_t current(const settings *s, option_id o) { return s->of[o].values[s->of[o].at]; }
problem current_problem(const settings *s);
bool is_listed(const settings *s, option_id o, int64_t value);

const char *name_of(option_id o, int64_t value); /* as the command line spells it, or NULL */

#endif
