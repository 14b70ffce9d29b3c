/* A batched call under way, and the three ways to carry it out. */
#ifndef DLU_DRIVERS_BATCHED_H
#define DLU_DRIVERS_BATCHED_H

#include "base/batch.h"
#include "call.h"
#include "runtime/handle.h"

typedef struct batch_job {
    dlu_handle *handle;
    call each; /* what is done to a member; its operands' data are the arguments as given */
    batch operands[OPERAND_COUNT];

    memory_kind kinds[OPERAND_COUNT];  /* of the members */
    bool list_on_host[OPERAND_COUNT];  /* the host has read and checked it */
    bool is_misaligned[OPERAND_COUNT]; /* some member is aligned only as its real numbers are */
    bool blocks;
    failure verdict; /* on the first member with a bad pivot, or else on the first singular one */
    int64_t culprit;
} batch_job;

/* For a job whose first three fields are set. Any failure is left in the handle. */
void run_batch(batch_job *j);

/* The first two return false, with nothing written, if they cannot take the job. */
bool run_batch_on_gpu(batch_job *j);
bool run_batch_on_cpu(batch_job *j);
void run_one_by_one(batch_job *j);

/* Notes that a member's info is not 0. */
void note_info(batch_job *j, int64_t member, int32_t info);
void note_failure(batch_job *j, int64_t member, const failure *f);

static inline int64_t count_of(const batch_job *j) { return j->operands[OPERAND_A].count; }
static inline bool is_used(const batch_job *j, operand o) { return !is_empty(j->operands[o].shape); }
static inline bool has_unread_list(const batch_job *j, operand o)
{
    return j->operands[o].list && !j->list_on_host[o];
}

static inline matrix list_as_words(char *const *list, int64_t count)
{
    return words((int32_t *)list, count * (int64_t)(sizeof *list / sizeof(int32_t)));
}

static inline batch_pivots pivots_in(const batch_job *j, batch ipiv)
{
    const bool no_pivoting = j->each.factors && j->each.options.no_pivoting;
    return (batch_pivots){{(int32_t *)ipiv.shape.data, ipiv.shape.rows, 0, no_pivoting}, ipiv.shape.rows};
}

#endif
