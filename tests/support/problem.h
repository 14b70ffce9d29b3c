/* One call of the library, with its data. A test sets the description, then opens, runs and closes it. */
#ifndef TESTS_PROBLEM_H
#define TESTS_PROBLEM_H

#include "array.h"
#include "elements.h"

typedef enum routine { GETRF, GETRS, GESV, ROUTINE_COUNT } routine;
typedef enum array_index { ARRAY_A, ARRAY_IPIV, ARRAY_B, ARRAY_INFO, ARRAY_COUNT } array_index;

typedef enum storage {
    PADDED,         /* an odd leading dimension, and guards all round */
    TIGHT,          /* nothing but the elements, so that a memory checker sees any stray access */
    SCALAR_ALIGNED, /* padded, and aligned only as its real numbers need */
    STORAGE_COUNT
} storage;

typedef struct problem problem;
typedef number generator(const problem *p, int64_t i, int64_t j);

struct problem {
    dlu_handle *handle;
    const char *name; /* of the routine, if the problem only holds the data for another */
    routine routine;
    dlu_type type;
    dlu_trans trans;
    storage storage;
    memory_kind memory[ARRAY_COUNT];
    int64_t m, n, nrhs; /* A is m x n; m = n unless the routine is GETRF */
    dlu_options options;

    generator *entries;  /* of A; NULL for random ones, or for GETRS well-conditioned factors */
    const void *context; /* for the generator */
    uint64_t seed;
    int variant; /* 0..7, one for each type and layout: lets them share a long list of cases */

    dlu_status status; /* of the latest call */
    array A, ipiv, B, info;
};

problem factoring(problem p, int64_t m, int64_t n);
problem solving(problem p, routine r, int64_t n, int64_t nrhs);
problem all_in(problem p, memory_kind kind);

/* Allocates and generates the inputs. B is random, and so are the pivots for GETRS: any in 1..n. */
void open_problem(problem *p);
void generate_inputs(problem *p);
void close_problem(const problem *p);

/* The steps of run_problem. */
void send_inputs(const problem *p);
void call_library(problem *p);
void receive_results(const problem *p);
void run_problem(problem *p);

void queue_problem_copy(stream s, const problem *to, const problem *from);

/* A hash of all the results. */
uint64_t fingerprint(const problem *p);

const char *mode_name(dlu_mode mode);
char type_letter(dlu_type type);

#endif
