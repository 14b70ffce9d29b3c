/* A call of any routine, with its data and its judge, for the tests that treat all routines alike. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include "batch_problem.h"
#include "trial.h"

typedef enum entry_point {
    CALL_GETRF,
    CALL_GETRS,
    CALL_GESV,
    CALL_GETRF_BATCHED,
    CALL_GETRF_POINTERS,
    CALL_GETRS_BATCHED,
    CALL_GETRS_POINTERS,
    CALL_SOLVE,
    CALL_SOLVE_FACTORED, /* after dlu_factor, the first time */
    CALL_LANGE,
    CALL_GECON,
    CALL_GETRI,
    CALL_LOGDET,
    CALL_COPY,
    ENTRY_POINTS
} entry_point;

/* A is rows x cols if it can be rectangular. Otherwise B is, if there is one. */
typedef struct sketch {
    entry_point entry;
    int64_t rows, cols;
    int64_t count; /* of a batch */
} sketch;

typedef struct scenario {
    entry_point entry;
    union { /* each of the others begins with its problem */
        problem p;
        trial t; /* its X is also where a copy goes */
        batch_problem b;
    };
    double value; /* the scalar results */
    number sign;
} scenario;

scenario scenario_of(problem p, sketch k);

void open_scenario(scenario *s);
void run_scenario(scenario *s); /* sends, calls and receives */
void verify_scenario(const scenario *s);
void close_scenario(const scenario *s);
void check_scenario(scenario s); /* all four */

/* That the call gave this status, with these words in its message, and wrote nothing. */
void expect_scenario_refused(const scenario *s, dlu_status status, const char *cause);

uint64_t scenario_fingerprint(const scenario *s);

static inline bool is_plain(entry_point e) { return e <= CALL_GESV; }
static inline bool is_batched(entry_point e) { return e >= CALL_GETRF_BATCHED && e <= CALL_GETRS_POINTERS; }
static inline bool refines(entry_point e) { return e == CALL_SOLVE || e == CALL_SOLVE_FACTORED; }

static inline bool takes_rectangles(entry_point e)
{
    return e == CALL_GETRF || e == CALL_GETRF_BATCHED || e == CALL_GETRF_POINTERS || e == CALL_LANGE ||
           e == CALL_COPY;
}

static inline bool takes_right_sides(entry_point e) { return e < CALL_LANGE && !takes_rectangles(e); }

#endif
