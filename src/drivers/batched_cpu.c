/* A batch on the CPU: each thread takes a range of members. A member is one leaf, which calls no BLAS, so
 * OpenBLAS's own threads stay out of the way. */
#include "batched.h"

#include "cpu/blas.h"
#include "lu/getrf.h"
#include "lu/getrs.h"
#include "tuning/batched.h"

/* At the start of each thread's buffer: its first singular member, and its first with a bad pivot. */
typedef struct findings {
    int64_t member[2];
    int32_t info[2];
} findings;

typedef struct shares {
    const batch_call *call;
    batch_pivots p;
} shares;

static int64_t bytes_each(const batch_call *k)
{
    const matrix A = k->operands[OPERAND_A].shape;
    return round_up((int64_t)sizeof(findings) +
                        (k->each.factors ? cpu_leaf_bytes(left(A, diagonal_length(A)), 1) : 0),
                    256);
}

static findings *findings_of(const batch_call *k, int thread)
{
    return (findings *)(k->host_buffer + thread * bytes_each(k));
}

static int32_t run_member(const shares *s, const cpu_team *team, int64_t i)
{
    const batch_call *k = s->call;
    const matrix A = member_of(k->operands[OPERAND_A], i);
    const pivots p = pivots_of(s->p, i);
    if (k->each.factors) {
        getrf_recursive((executor){.team = team}, A, p);
        return cpu_find_info(A, (pivots){0});
    }
    const matrix B = member_of(k->operands[OPERAND_B], i);
    const int32_t info = cpu_find_info(A, p);
    if (info == 0) getrs((executor){.avoids_blas = pays_to_avoid_blas(B)}, k->each.trans, A, p, B);
    return info;
}

static void run_share(const void *all, int thread, int threads)
{
    const batch_call *k = ((const shares *)all)->call;
    findings *found = findings_of(k, thread);
    const cpu_team team = {.tiles = (char *)(found + 1),
                           .leaf_width = diagonal_length(k->operands[OPERAND_A].shape)};
    int32_t *infos = (int32_t *)k->operands[OPERAND_INFO].shape.data;
    const int64_t share = ceil_div(count_of(k), threads);

    *found = (findings){0};
    for (int64_t i = thread * share; i < imin((thread + 1) * share, count_of(k)); i++) {
        const int32_t info = run_member(all, &team, i);
        if (infos) infos[i] = info;
        if (info != 0 && found->info[info < 0] == 0)
            found->member[info < 0] = i, found->info[info < 0] = info;
    }
}

static void run(batch_call *k, context *c)
{
    if (!wait_for_gpu(c)) return; /* the caller's stream may still be writing host operands */
    const int threads = (int)imin(k->threads, pool_size(c->handle->pool));
    run_on_threads(c->handle->pool, threads, run_share,
                   &(shares){k, pivots_in(k, c, k->operands[OPERAND_IPIV])});
    for (int i = 0; i < 2 * threads; i++) {
        const findings *found = findings_of(k, i / 2);
        if (found->info[i % 2] != 0) note_info(k, found->member[i % 2], found->info[i % 2]);
    }
}

bool lay_out_on_cpu(batch_call *k, context *c)
{
    const batch A = k->operands[OPERAND_A];
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (k->each.kinds[o] == DEVICE || k->operands[o].shape.ld > INT32_MAX) return false;
    if (!pays_to_share_members(A) || !check_cpu_blas(c->failure)) return false;

    const int64_t wanted =
        member_threads(k->each.factors, A, k->operands[OPERAND_B].shape, c->options.threads);
    c->memory.threads = wanted > 1 ? wanted : 0;
    k->threads = wanted > 1 ? imin(usable_threads(wanted), A.count) : 1;
    k->host_buffer = take(&c->memory.for_step, HOST_AREA, k->threads * bytes_each(k));
    k->run = run;
    return true;
}
