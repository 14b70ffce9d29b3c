/* A batched call, and the three ways to carry it out. */
#ifndef DLU_DRIVERS_BATCHED_H
#define DLU_DRIVERS_BATCHED_H

#include "lu_call.h"
#include "runtime/context.h"

/* For a group of members on one stream. */
typedef struct group_buffers {
    char *copies[OPERAND_COUNT]; /* packed, on the device; also for an info that is NULL */
    char *slots[OPERAND_COUNT];  /* pinned, for pageable operands */
    char **lists[OPERAND_COUNT], **gemm_lists;
    int32_t *alarm, *searched_infos;
    gpu_scratch scratch;
} group_buffers;

typedef struct batch_call batch_call;
struct batch_call {
    lu_call each; /* what is done to a member, with the arguments as given and the members' kinds */
    batch operands[OPERAND_COUNT];
    bool list_on_host[OPERAND_COUNT];  /* the host has read and checked it */
    bool is_misaligned[OPERAND_COUNT]; /* some member is aligned only as its real numbers are */

    void (*run)(batch_call *k, context *c);
    group_buffers buffers[COMPUTE_STREAMS]; /* on the GPU */
    int64_t group_size, streams;
    char *host_buffer; /* for the other two ways */
    int64_t threads;

    failure worst; /* of the first member with a bad pivot, or else of the first singular one */
    int64_t worst_member;
};

/* For a call whose first two fields are set. */
void run_batch(context *c, batch_call *k);

/* Each sets `run`. The first two return false if they cannot take the call. */
bool lay_out_on_gpu(batch_call *k, context *c, size_t budget);
bool lay_out_on_cpu(batch_call *k, context *c);
void lay_out_loop(batch_call *k, context *c);

void note_failure(batch_call *k, int64_t member, const failure *f);
void note_info(batch_call *k, int64_t member, int32_t info); /* that is not 0 */

static inline int64_t count_of(const batch_call *k) { return k->operands[OPERAND_A].count; }
static inline bool is_used(const batch_call *k, operand o) { return !is_empty(k->operands[o].shape); }
static inline bool has_unread_list(const batch_call *k, operand o)
{
    return k->operands[o].list && !k->list_on_host[o];
}

static inline matrix list_as_words(char *const *list, int64_t count)
{
    return words((int32_t *)list, count * (int64_t)(sizeof *list / sizeof(int32_t)));
}

static inline batch_pivots pivots_in(const batch_call *k, const context *c, batch ipiv)
{
    const bool no_pivoting = k->each.factors && c->options.no_pivoting;
    return (batch_pivots){{(int32_t *)ipiv.shape.data, ipiv.shape.rows, 0, no_pivoting}, ipiv.shape.rows};
}

#endif
