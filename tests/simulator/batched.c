/* The batched operations of gpu.h. The race check sees what an operation writes, its pivots, and the batch
 * that it reads, if that is another. Of a batch with a list it sees only the list: the members are not known
 * until the operation runs. */
#include "gpu/gpu.h"
#include "lu/getrf.h"
#include "lu/getrs.h"
#include "simulator.h"
#include "support/elements.h"
#include "support/report.h"
#include "tuning/limits.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct batched_call batched_call;
struct batched_call {
    void (*on_member)(const batched_call *c, int64_t k);
    batch output, inputs[2];
    batch_pivots p;
    batch_info out;
    dlu_trans trans;
    reach reach;
    use scratch[2];
    const matrix *operands; /* while it runs */
    void *owned;
};

/* An operation is too small for all that, so it holds an index. Graphs may run it at any later time. */
static _Thread_local batched_call *calls;
static _Thread_local int64_t call_count;

static pthread_key_t freed_at_thread_exit;

static void free_calls(void *all)
{
    for (int64_t i = 0; i < call_count; i++) free(calls[i].owned);
    free(all);
}

static void create_key(void) { (void)pthread_key_create(&freed_at_thread_exit, free_calls); }

static void grow_calls(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    calls = needed(realloc(calls, (size_t)(2 * call_count + 1) * sizeof *calls));
#ifndef SIMULATOR_IS_SHARED
    (void)pthread_setspecific(freed_at_thread_exit, calls);
#endif
}

static matrix checked(matrix A, reach r)
{
    const allocation *a = allocation_at(A.data);
    const bool is_sound =
        is_empty(A) || (a && is_within(a, A) && (a->kind != PINNED || r == ALSO_PINNED) &&
                        (r == ALSO_PINNED || (uintptr_t)A.data % (uintptr_t)element_bytes(A.type) == 0));
    (void)needed(HOLDS(is_sound, "a member is out of reach, or misaligned") ? &A : NULL);
    return contents_of(A);
}

static matrix reached(const batched_call *c, batch A, int64_t k)
{
    if (A.count == 1 && !A.list && c->reach == ON_DEVICE &&
        A.shape.ld > INT32_MAX) /* the queue has packed it for BLAS */
        return c->operands[A.shape.data != c->output.shape.data];
    if (A.list) A.list = (char **)checked(words((int32_t *)A.list, 2 * A.count), ON_DEVICE).data;
    return checked(member_of(A, k), c->reach);
}

static pivots reached_pivots(const batched_call *c, int64_t k)
{
    pivots p = pivots_of(c->p, k);
    p.data = integers(checked(column_of(p), ON_DEVICE));
    return p;
}

static void report_info(const batched_call *c, int64_t k, int32_t info)
{
    int32_t *place = integers(checked(words(c->out.info + k, 1), ALSO_PINNED));
    const int32_t first = (int32_t)c->p.of_first.first;
    if (first == 0 || (info != 0 && *place == 0)) *place = first + info;
    if (c->out.copy) *integers(checked(words(c->out.copy + k, 1), ALSO_PINNED)) = info;
    if (info != 0 && c->out.alarm) integers(checked(words(c->out.alarm, 2), ALSO_PINNED))[info < 0] = 1;
}

static void perform(const operation *op, const matrix *operands)
{
    batched_call c = calls[op->first_row];
    c.operands = operands;
    for (int64_t k = 0; k < c.output.count; k++) c.on_member(&c, k);
}

static use hull(batch A, bool is_written, reach r)
{
    if (A.list) return reads(words((int32_t *)A.list, 2 * A.count));
    if (is_empty(A.shape)) return (use){0};
    if (A.count == 1 && r == ON_DEVICE) return (use){member_of(A, 0), is_written, r};
    const int64_t bytes = (A.count - 1) * A.stride + span_bytes(A.shape);
    return (use){words(integers(member_of(A, 0)), bytes / (int64_t)sizeof(int32_t)), is_written, r};
}

static void enqueue(gpu_stream s, const char *name, batched_call c, batch other, bool writes_pivots)
{
    if (!REQUIRES(c.output.count > 0 && s.id < COMPUTE_STREAMS) || !accepts_work(s.gpu, name)) return;
    if ((call_count & (call_count + 1)) == 0) grow_calls();
    calls[call_count] = c;

    const pivots p = c.p.of_first;
    const matrix all_pivots = words(p.data, p.count ? (c.output.count - 1) * c.p.stride + p.count : 0);
    submit(s.gpu->streams[s.id],
           (operation){name,
                       perform,
                       {hull(c.output, true, c.reach),
                        hull(other, false, c.reach),
                        {all_pivots, writes_pivots, ON_DEVICE},
                        {words(c.out.info, c.out.info ? c.output.count : 0), true, ALSO_PINNED},
                        {words(c.out.copy, c.out.copy ? c.output.count : 0), true, ALSO_PINNED},
                        c.scratch[0],
                        c.scratch[1]},
                       .first_row = call_count++});
}

static void copy(const batched_call *c, int64_t k)
{
    cpu_copy(reached(c, c->output, k), reached(c, c->inputs[0], k));
}

void gpu_copy_batched(gpu_stream s, batch to, batch from)
{
    if (REQUIRES(to.count == from.count && to.shape.rows == from.shape.rows &&
                 to.shape.cols == from.shape.cols))
        enqueue(s, __func__, (batched_call){copy, to, {from}, .reach = ALSO_PINNED}, from, false);
}

static void write_list(const batched_call *c, int64_t k)
{
    cpu_copy(reached(c, c->output, k), c->inputs[0].shape);
}

/* The list lives as long as the calls do. */
void gpu_send_list(gpu_stream s, char **to, char *const *from, int64_t count)
{
    const batch list = {words((int32_t *)to, 2 * count), .count = 1},
                kept = {words(needed(malloc((size_t)count * sizeof *from)), 2 * count), .count = 1};
    cpu_copy(kept.shape, words((int32_t *)from, 2 * count));
    enqueue(s, __func__, (batched_call){write_list, list, {kept}, .owned = kept.shape.data}, (batch){0},
            false);
}

static void factor(const batched_call *c, int64_t k)
{
    const matrix A = reached(c, c->output, k);
    getrf_recursive(THE_CPU, A, reached_pivots(c, k));
    report_info(c, k, cpu_find_info(A, (pivots){0}));
}

void gpu_getrf_batched(gpu_stream s, batch A, batch_pivots p, batch_info out)
{
    if (REQUIRES(is_empty(A.shape) || A.shape.rows <= TALLEST_MEMBER) &&
        REQUIRES(p.of_first.count == diagonal_length(A.shape)))
        enqueue(s, __func__, (batched_call){factor, A, .p = p, .out = out}, (batch){0}, true);
}

static void laswp_member(const batched_call *c, int64_t k)
{
    cpu_laswp(reached(c, c->output, k), reached_pivots(c, k));
}

void gpu_laswp_batched(gpu_stream s, batch A, batch_pivots p)
{
    enqueue(s, __func__, (batched_call){laswp_member, A, .p = p}, (batch){0}, false);
}

static void trsm_member(const batched_call *c, int64_t k)
{
    trsm(THE_CPU, (triangle){reached(c, c->inputs[0], k), .unit = true}, reached(c, c->output, k));
}

void gpu_trsm_batched(gpu_stream s, batch L, batch B)
{
    if (REQUIRES(L.shape.rows == B.shape.rows && L.shape.cols == B.shape.rows &&
                 B.shape.rows <= STRIP_THREADS))
        enqueue(s, __func__, (batched_call){trsm_member, B, .inputs = {L}}, (batch){0}, false);
}

static void gemm_member(const batched_call *c, int64_t k)
{
    cpu_gemm(reached(c, c->output, k), reached(c, c->inputs[0], k), reached(c, c->inputs[1], k));
}

void gpu_gemm_batched(gpu_stream s, batch C, batch A, batch B, char **lists)
{
    if (has_failed(s.gpu->failure)) return;
    const batched_call c = {
        gemm_member,
        C,
        {A, B},
        .scratch = {scratch_use(s.scratch->blas, BLAS_SCRATCH_BYTES),
                    scratch_use((void *)lists, C.list ? 3 * (size_t)C.count * sizeof *lists : 0)}};
    if (REQUIRES(A.shape.rows == C.shape.rows && B.shape.cols == C.shape.cols &&
                 A.shape.cols == B.shape.rows))
        enqueue(s, __func__, c, (batch){0}, false);
}

static void solve(const batched_call *c, int64_t k)
{
    const matrix LU = reached(c, c->inputs[0], k);
    const pivots p = reached_pivots(c, k);
    const int32_t info = cpu_find_info(LU, p);
    report_info(c, k, info);
    if (info == 0 && !is_empty(c->output.shape)) getrs(THE_CPU, c->trans, LU, p, reached(c, c->output, k));
}

void gpu_getrs_batched(gpu_stream s, dlu_trans trans, batch LU, batch_pivots p, batch B, batch_info out)
{
    if (REQUIRES(LU.shape.rows == B.shape.rows && LU.shape.rows <= TALLEST_MEMBER && LU.count == B.count))
        enqueue(s, __func__, (batched_call){solve, B, {LU}, p, out, .trans = trans}, LU, false);
}
