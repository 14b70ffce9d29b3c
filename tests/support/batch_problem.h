/* One batched call, with its data. The members are judged as single problems. */
#ifndef TESTS_BATCH_PROBLEM_H
#define TESTS_BATCH_PROBLEM_H

#include "problem.h"

typedef struct batch_problem {
    problem all; /* describes a member, but its arrays hold them all, one after another */
    int64_t count;
    bool by_pointers; /* the lists then give the members in the reverse of their order in memory */
    memory_kind list_memory;
    array lists[2];
} batch_problem;

batch_problem batch_of(problem each, int64_t count);
batch_problem listed_in(batch_problem b, memory_kind kind);

/* Allocates, and generates each member from a seed of its own. */
void open_batch(batch_problem *b);
void close_batch(const batch_problem *b);

/* Its arrays are views of the batch's. */
problem member_problem(const batch_problem *b, int64_t k);

void call_batched(batch_problem *b);
void run_batch_problem(batch_problem *b); /* sends, calls and receives */
void verify_batch(const batch_problem *b);

/* Opens, runs, verifies and closes. */
void check_batch(batch_problem b);

#endif
