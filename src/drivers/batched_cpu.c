/* A batch on the CPU: each thread takes a range of members. A member is one leaf, which calls no BLAS, so
 * OpenBLAS's own threads stay out of the way. */
#include "batched.h"

#include "cpu/blas.h"
#include "cpu/leaf.h"
#include "lu/getrf.h"
#include "lu/getrs.h"
#include "tuning/batched.h"

/* At the start of each thread's room: its first singular member, and its first with a bad pivot. */
typedef struct findings {
    int64_t member[2];
    int32_t info[2];
} findings;

typedef struct shares {
    const batch_job *job;
    char *room;
    int64_t bytes_each;
} shares;

static findings *findings_of(const shares *s, int thread)
{
    return (findings *)(s->room + thread * s->bytes_each);
}

static void plain_trsm(void *context, executor w, triangle T, matrix B)
{
    (void)context, (void)w;
    cpu_plain_trsm(T, B);
}

static int32_t run_member(const batch_job *j, const cpu_team *team, int64_t k)
{
    const matrix A = member_of(j->operands[OPERAND_A], k);
    const pivots p = pivots_of(pivots_in(j, j->operands[OPERAND_IPIV]), k);
    if (j->each.factors) getrf_recursive((executor){.team = team}, A, p);
    const int32_t info = cpu_find_info(A, p);
    const matrix B = member_of(j->operands[OPERAND_B], k);
    if (info != 0 || is_empty(B)) return info;
    if (pays_to_avoid_blas(B))
        getrs_by(plain_trsm, NULL, THE_CPU, j->each.trans, A, p, B);
    else
        getrs(THE_CPU, j->each.trans, A, p, B);
    return info;
}

static void run_share(const void *context, int thread, int threads)
{
    const shares *s = context;
    const batch_job *j = s->job;
    findings *found = findings_of(s, thread);
    const cpu_team team = {.room = (char *)(found + 1),
                           .leaf_width = diagonal_length(j->operands[OPERAND_A].shape)};
    int32_t *infos = (int32_t *)j->operands[OPERAND_INFO].shape.data;
    const int64_t share = ceil_div(count_of(j), threads);

    *found = (findings){0};
    for (int64_t k = thread * share; k < imin((thread + 1) * share, count_of(j)); k++) {
        const int32_t info = run_member(j, &team, k);
        if (infos) infos[k] = info;
        if (info != 0 && found->info[info < 0] == 0)
            found->member[info < 0] = k, found->info[info < 0] = info;
    }
}

bool run_batch_on_cpu(batch_job *j)
{
    dlu_handle *h = j->handle;
    const batch A = j->operands[OPERAND_A];
    bool involves_gpu = j->each.options.stream != NULL;
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        if (j->kinds[o] == DEVICE || j->operands[o].shape.ld > INT32_MAX) return false;
        involves_gpu |= j->kinds[o] != PAGEABLE;
    }
    if (!pays_to_share_members(A) || !check_cpu_blas(&h->failure)) return false;
    const bool began = involves_gpu && begin_gpu(h, j->each.options.stream, true);
    /* The caller's stream may still be writing host operands. */
    const bool is_ready = wait_if_begun(h, began);
    if (began) gpu_end(h->gpu);
    if (!is_ready) return false;

    const int64_t wanted =
        member_threads(j->each.factors, A, j->operands[OPERAND_B].shape, j->each.options.threads);
    if (wanted > 1 && !start_threads(&h->pool, wanted, &h->failure)) return false;
    const int threads = (int)imin(imin(wanted, pool_size(h->pool)), A.count);
    const int64_t leaf = j->each.factors ? cpu_leaf_bytes(left(A.shape, diagonal_length(A.shape)), 1) : 0;
    shares s = {j, .bytes_each = round_up((int64_t)sizeof(findings) + leaf, 256)};
    const size_t bytes[AREA_COUNT] = {[HOST_AREA] = (size_t)(threads * s.bytes_each)};
    if (!reserve_workspace(&h->workspace, h->gpu, bytes, &h->failure)) return false;
    s.room = h->workspace.start[HOST_AREA];

    run_on_threads(h->pool, threads, run_share, &s);
    for (int i = 0; i < 2 * threads; i++) {
        const findings *found = findings_of(&s, i / 2);
        if (found->info[i % 2] != 0) note_info(j, found->member[i % 2], found->info[i % 2]);
    }
    return true;
}
