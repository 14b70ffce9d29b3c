/* Runs a call: find the operands, prepare all that it needs, stage them in, compute, stage them out. */
#include "call.h"

#include "getrf.h"
#include "getrs.h"
#include "handle.h"
#include "plan.h"

#include <inttypes.h>

typedef struct job {
    dlu_handle *handle;
    const call *call;
    memory_kind kinds[OPERAND_COUNT];
    bool blocks;    /* returns only when done, with a status that reflects info */
    bool began_gpu; /* gpu_end is owed */
    plan plan;
    matrix working[OPERAND_COUNT]; /* each operand, or its copy */
} job;

static bool locate_operands(job *j)
{
    j->blocks = !j->call->options.no_wait;
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        if (is_empty(j->call->operands[o])) continue;
        j->kinds[o] = gpu_memory_kind(j->handle->gpu, j->call->operands[o].data);
        j->blocks |= j->kinds[o] == PAGEABLE;
        if (j->kinds[o] == OTHER_DEVICE)
            return fail(&j->handle->failure, DLU_BAD_ARGUMENT, "%s is on another GPU than the handle's",
                        operand_name(j->call, o));
    }
    return true;
}

/* Even on the CPU, a call must come after queued work that could touch its operands. */
static bool involves_gpu(const job *j, dlu_mode mode)
{
    bool involved = mode != DLU_CPU || j->call->options.stream;
    for (operand o = 0; o < OPERAND_COUNT; o++) involved |= j->kinds[o] != PAGEABLE;
    return involved;
}

static bool reserve(job *j, dlu_mode mode, bool frugal)
{
    dlu_handle *h = j->handle;
    const uint64_t cap = j->call->options.max_device_bytes;

    j->plan =
        make_plan(j->call, j->kinds, mode, j->began_gpu ? gpu_describe(h->gpu) : (gpu_traits){0}, frugal);
    const size_t device_bytes = j->plan.bytes[DEVICE_AREA] + j->plan.bytes[MAILBOX_AREA];
    if (cap && device_bytes > cap)
        return fail(&h->failure, DLU_NO_MEMORY,
                    "the call needs %zu bytes of device memory, but max_device_bytes = %" PRIu64,
                    device_bytes, cap);
    return reserve_workspace(&h->workspace, h->gpu, j->plan.bytes, &h->failure);
}

static bool prepare_mode(job *j, dlu_mode mode)
{
    dlu_handle *h = j->handle;

    if (involves_gpu(j, mode) && !j->began_gpu) {
        if (!gpu_begin(h->gpu, j->call->options.stream)) return false;
        j->began_gpu = h->has_used_gpu = true;
    }
    const bool host_waits = j->blocks || mode == DLU_CPU || (mode == DLU_HYBRID && j->call->factors);
    if (j->began_gpu && host_waits && gpu_is_capturing(h->gpu))
        return fail(&h->failure, DLU_UNSUPPORTED,
                    "graph capture takes only native no_wait calls with no pageable argument");

    if (reserve(j, mode, false)) return true;
    if (j->plan.operand_bytes == 0 || h->failure.status == DLU_GPU_ERROR) return false;
    forget_failure(&h->failure);
    return reserve(j, mode, true);
}

/* DLU_AUTO turns to the CPU when a host matrix finds no GPU, or no room on it. */
static bool prepare(job *j)
{
    const dlu_mode mode = choose_mode(j->call, j->kinds);
    if (prepare_mode(j, mode)) return true;

    failure *f = &j->handle->failure;
    const bool on_host = j->kinds[OPERAND_A] == PAGEABLE || j->kinds[OPERAND_A] == PINNED;
    if (j->call->options.mode != DLU_AUTO || mode == DLU_CPU || !on_host) return false;
    if (f->status != DLU_NO_GPU && f->status != DLU_NO_MEMORY) return false;
    forget_failure(f);
    return prepare_mode(j, DLU_CPU);
}

static void move(const job *j, operand o, matrix to, matrix from)
{
    if (j->plan.mode != DLU_CPU || j->kinds[o] == DEVICE)
        gpu_copy(j->handle->gpu, MAIN_LANE, to, from);
    else
        cpu_copy(to, from);
}

static void stage_in(job *j)
{
    char *copies = j->handle->workspace.start[j->plan.mode == DLU_CPU ? HOST_AREA : DEVICE_AREA];
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        const matrix given = j->call->operands[o];
        j->working[o] = j->plan.staged[o] ? staged_copy(given, copies + j->plan.copy_at[o]) : given;
        if (j->plan.staged[o] && !(o == OPERAND_IPIV && j->call->factors)) move(j, o, j->working[o], given);
    }
}

static void stage_out(const job *j, bool solved)
{
    for (operand o = 0; o < OPERAND_COUNT; o++)
        if (j->plan.staged[o] && (o == OPERAND_B ? solved : j->call->factors))
            move(j, o, j->call->operands[o], j->working[o]);
}

static pivots pivots_of(const job *j)
{
    return (pivots){(int32_t *)j->working[OPERAND_IPIV].data, j->working[OPERAND_IPIV].rows, 0};
}

/* Only pivots that the caller brings need a check. */
static pivots foreign_pivots(const job *j) { return j->call->factors ? (pivots){0} : pivots_of(j); }

/* Whether the call is still sound, once the host has waited for what it queued. */
static bool finish(const job *j)
{
    if (j->began_gpu) gpu_finish(j->handle->gpu, MAIN_LANE);
    return !has_failed(&j->handle->failure);
}

static int32_t compute_on_cpu(job *j)
{
    const call *c = j->call;
    if (!finish(j)) return 0; /* the caller's stream may still be writing host operands */
    stage_in(j);
    if (!finish(j)) return 0;

    const matrix A = j->working[OPERAND_A];
    if (c->factors) getrf_recursive(THE_CPU, A, pivots_of(j));
    int32_t info = cpu_inspect(A, foreign_pivots(j));
    const bool solves = c->solves && info == 0;
    if (solves) getrs(THE_CPU, c->trans, A, pivots_of(j), j->working[OPERAND_B]);

    stage_out(j, solves);
    move(j, OPERAND_INFO, c->operands[OPERAND_INFO], words(&info, 1));
    finish(j);
    return info;
}

static void lend_scratch(const job *j)
{
    const workspace *w = &j->handle->workspace;
    gpu_scratch scratch = {.mailbox_bytes = j->plan.bytes[MAILBOX_AREA] / LANE_COUNT,
                           .row_map = (int32_t *)(w->start[DEVICE_AREA] + j->plan.row_map_at),
                           .verdict = (int32_t *)(w->start[DEVICE_AREA] + j->plan.verdict_at),
                           .operand = w->start[DEVICE_AREA] + j->plan.operand_at,
                           .operand_bytes = j->plan.operand_bytes};
    for (lane l = 0; l < LANE_COUNT; l++) {
        scratch.mailbox[l] = w->start[MAILBOX_AREA] + l * scratch.mailbox_bytes;
        scratch.blas[l] = w->start[DEVICE_AREA] + j->plan.blas_at + (size_t)l * BLAS_SCRATCH_BYTES;
    }
    gpu_use_scratch(j->handle->gpu, scratch);
}

static int32_t compute_on_gpu(job *j)
{
    const call *c = j->call;
    gpu *g = j->handle->gpu;
    char *pinned = j->handle->workspace.start[PINNED_AREA];
    int32_t *info = (int32_t *)(pinned + j->plan.info_at);
    int32_t *callers_info = (int32_t *)c->operands[OPERAND_INFO].data;
    const bool gpu_reaches_info = j->kinds[OPERAND_INFO] != PAGEABLE;
    const getrf_setup setup = {g,
                               &j->handle->failure,
                               j->plan.mode,
                               c->options.block_size,
                               pinned + j->plan.panel_at,
                               (int32_t *)(pinned + j->plan.pivots_at)};

    lend_scratch(j);
    stage_in(j);
    const matrix A = j->working[OPERAND_A];
    if (c->factors) getrf_on_gpu(&setup, A, pivots_of(j));
    gpu_inspect(g, MAIN_LANE, A, foreign_pivots(j), info, gpu_reaches_info ? callers_info : NULL);
    /* B must be kept if info is not 0. The GPU sees to that by itself, unless the solve takes products. */
    const bool must_know_info = j->blocks && A.rows > substitution_rows(j->working[OPERAND_B]);
    const bool solves = c->solves && (!must_know_info || (finish(j) && *info == 0));
    if (solves) getrs((worker){g, MAIN_LANE}, c->trans, A, pivots_of(j), j->working[OPERAND_B]);

    stage_out(j, solves);
    if (!j->blocks || !finish(j)) return 0;
    if (callers_info && !gpu_reaches_info) *callers_info = *info;
    return *info;
}

void run_call(dlu_handle *handle, const call *c)
{
    job j = {.handle = handle, .call = c};
    int32_t info = 0;
    if (locate_operands(&j) && prepare(&j))
        info = j.plan.mode == DLU_CPU ? compute_on_cpu(&j) : compute_on_gpu(&j);
    if (j.began_gpu) gpu_end(handle->gpu);

    if (!j.blocks) return;
    if (info > 0) fail(&handle->failure, DLU_SINGULAR, "U(%" PRId32 ", %" PRId32 ") is zero", info, info);
    if (info < 0)
        fail(&handle->failure, DLU_BAD_ARGUMENT, "ipiv holds a pivot outside 1..%" PRId64,
             c->operands[OPERAND_A].rows);
}
