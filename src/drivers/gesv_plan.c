#include "gesv_plan.h"

#include "cpu/blas.h"
#include "lu/getrf_cpu.h"
#include "tuning/emulation.h"
#include "tuning/gpu.h"
#include "tuning/host.h"

enum { NARROWEST_SLAB = 16, WHOLE = INT32_MAX /* a width that no matrix exceeds */ };

/* How much a plan spends on workspace that only buys speed. */
typedef enum spending { NOTHING, ON_COPIES, ON_SOME_EMULATION, ON_EMULATION_TOO } spending;

static void plan_copy(gesv_plan *p, const lu_call *call, operand o, matrix part)
{
    if (needs_copy(&p->memory, part, call->kinds[o])) p->copies[o] = take_like(&p->memory, part);
}

static void plan_leaves(gesv_plan *p, const context *c, matrix A)
{
    const int64_t width = p->team.leaf_width = cpu_leaf_width(c->mode, A);
    p->team.tiles =
        take(&p->memory, HOST_AREA, width > 1 ? cpu_leaf_bytes(left(A, width), imax(p->threads, 1)) : 0);
}

/* A limit on the threads of the BLAS, as for several ranks on a node, is meant for these too. */
static void plan_getrf_on_cpu(gesv_plan *p, const context *c, matrix A)
{
    const int64_t cores = cpu_blas_threads(), pool = pool_threads(c->options.threads);
    if (!pays_to_use_blocks(A, cores)) {
        plan_leaves(p, c, A);
        return;
    }
    p->block_threads = imin(block_threads(A, cores), pool);
    p->threads = p->block_threads > 1 ? pool : 0;
    p->transposes_blocks = pays_to_transpose_blocks(A, cores);
    p->team.leaf_width = block_width(A, cores);
    p->team.tiles =
        take(&p->memory, HOST_AREA, getrf_by_blocks_bytes(A, p->team.leaf_width, p->block_threads));
}

static int64_t slab_width(int64_t cols, int64_t width)
{
    return cols <= width ? cols : imin(width, even_part(cols, width, SLAB_STEP));
}

static void plan_slab(gesv_plan *p, const context *c, const lu_call *call, int64_t width)
{
    const matrix A = call->operands[OPERAND_A];
    matrix slab = left(A, call->factors ? slab_width(A.cols, width) : 0);
    if (pays_to_transpose_slab(c->mode, A, slab)) slab.layout = DLU_ROW_MAJOR;
    if (is_very_tall(slab)) slab.layout = DLU_COL_MAJOR;
    p->slab = take_like(&p->memory, slab);
    if (slab.cols == A.cols) return;

    p->solver = OUT_OF_CORE;
    p->panel_cols = panel_buffer_width(imin(width, diagonal_length(A)));
    for (int i = 0; i < 2; i++)
        p->panel_buffers[i] =
            take(&p->memory, DEVICE_AREA, round_up(A.rows, RUN_STEP) * p->panel_cols * element_bytes(A.type));
}

static void plan_staging(gesv_plan *p, const context *c, const lu_call *call, matrix A, matrix B)
{
    const bool stages_B = call->kinds[OPERAND_B] == PAGEABLE && pays_to_pipeline(B);
    if (!p->is_pipelined && !stages_B) return;
    p->slot_bytes = imax(p->is_pipelined ? slot_bytes(A) : 0, stages_B ? slot_bytes(B) : 0);
    p->threads = pool_threads(c->options.threads);
    if (stages_B || call->kinds[OPERAND_A] == PAGEABLE)
        p->slots = take(&p->memory, PINNED_AREA, COPY_STREAMS * p->slot_bytes);
    if (p->is_pipelined && p->slab.layout != A.layout)
        p->transpose_buffers = take(&p->memory, DEVICE_AREA, COPY_STREAMS * p->slot_bytes);
}

static void plan_scratch(gesv_plan *p, const context *c, bool factors, matrix A, matrix B, spending s)
{
    /* The host decides how to emulate doubles, so it must be allowed to wait. */
    const bool may_emulate = s >= ON_SOME_EMULATION && (c->blocks || is_single(A.type));
    const dlu_arithmetic asked = may_emulate ? c->options.arithmetic : DLU_NATIVE_ARITHMETIC;
    const device_profile device = gpu_profile(c->gpu);
    const matrix factored = factors ? A : left(A, 0);
    const purpose of_A = p->solver == OUT_OF_CORE ? TO_FACTOR_SLAB
                         : p->is_pipelined        ? TO_FACTOR_IN_TRANSIT
                                                  : TO_FACTOR;
    const int64_t cut = s == ON_SOME_EMULATION ? 4 : 1; /* products then go in smaller pieces */
    const int64_t emulation = imax(emulation_bytes(device, asked, factored, of_A, MAIN_STREAM),
                                   emulation_bytes(device, asked, B, TO_SOLVE, MAIN_STREAM)) /
                              cut;
    const int64_t operand_bytes[] = {imax(emulation, s >= ON_COPIES ? operand_copy_bytes(factors, A, B) : 0),
                                     emulation_bytes(device, asked, factored, of_A, PANEL_STREAM) / cut};

    gpu_scratch both = {
        .mailbox_bytes = mailbox_bytes(factors, A, B),
        .row_map = take(&p->memory, DEVICE_AREA, is_empty(A) ? 0 : A.rows * (int64_t)sizeof(int32_t)),
        .arithmetic = emulation ? asked : DLU_NATIVE_ARITHMETIC,
        .has_like_products = factors};
    for (stream_id id = 0; id < COMPUTE_STREAMS; id++) {
        both.mailbox = take(&p->memory, MAILBOX_AREA, (int64_t)both.mailbox_bytes);
        both.blas = take(&p->memory, DEVICE_AREA, BLAS_SCRATCH_BYTES);
        both.operands = take(&p->memory, DEVICE_AREA, operand_bytes[id]);
        both.operand_bytes = (size_t)operand_bytes[id];
        p->scratch[id] = both;
    }
}

/* With at most `width` columns of each host matrix on the device. Returns the device memory that it takes. */
static size_t plan_for_gpu(gesv_plan *p, const context *c, const lu_call *call, int64_t width, spending s)
{
    matrix A = call->operands[OPERAND_A], B = call->operands[OPERAND_B];
    const bool is_hybrid = c->mode == DLU_HYBRID && call->factors;
    *p = (gesv_plan){.memory = {c->memory.for_step.store, .on_device = true}};

    p->is_pipelined = is_on_host(call->kinds[OPERAND_A]) && !is_empty(A) &&
                      (width < A.cols || (c->blocks && pays_to_pipeline(A)));
    if (p->is_pipelined)
        plan_slab(p, c, call, width);
    else if (needs_copy(&p->memory, A, call->kinds[OPERAND_A]))
        p->copies[OPERAND_A] = take_like(&p->memory, A);
    else if (s >= ON_COPIES && c->mode == DLU_NATIVE && call->factors && A.layout == DLU_ROW_MAJOR &&
             is_very_tall(A))
        p->copies[OPERAND_A] = take_like(&p->memory, in_other_layout(A));
    if (p->is_pipelined && call->factors) A.cols = p->slab.cols;

    if (is_on_host(call->kinds[OPERAND_B])) B.cols = slab_width(B.cols, width);
    p->rhs_cols = B.cols;
    if (p->solver == BY_TRSM && B.cols == call->operands[OPERAND_B].cols && is_tiny_solve(B))
        p->solver = BY_ONE_KERNEL;
    plan_copy(p, call, OPERAND_IPIV, call->operands[OPERAND_IPIV]);
    plan_copy(p, call, OPERAND_B, B);
    plan_staging(p, c, call, A, B);
    plan_scratch(p, c, call->factors, A, B, s);

    p->device_info = take(&p->memory, DEVICE_AREA, sizeof(int32_t));
    p->pinned_info = take(&p->memory, PINNED_AREA, sizeof(int32_t));
    if (is_hybrid || p->solver == OUT_OF_CORE)
        p->team.pinned_pivots = take(&p->memory, PINNED_AREA, packed_bytes(call->operands[OPERAND_IPIV]));
    if (is_hybrid) {
        if (leaf_threads(A, 2) > 1) p->threads = pool_threads(c->options.threads);
        plan_leaves(p, c, A);
        p->team.pinned_leaf = take(&p->memory, PINNED_AREA, packed_bytes(left(A, p->team.leaf_width)));
    }
    return device_bytes(&p->memory);
}

/* By bisection, the widest slabs that fit. If none do, the smaller of the narrowest and the whole. */
static void plan_slabs(gesv_plan *p, const context *c, const lu_call *call, size_t budget)
{
    const dlu_type type = call->operands[OPERAND_A].type;
    gesv_plan trial;
    if (plan_for_gpu(&trial, c, call, NARROWEST_SLAB, NOTHING) < device_bytes(&p->memory)) *p = trial;
    if (device_bytes(&p->memory) > budget) return;

    for (int64_t fits = 1, too_wide = WHOLE / NARROWEST_SLAB; too_wide - fits > 1;) {
        const int64_t middle = (fits + too_wide) / 2, width = middle * NARROWEST_SLAB;
        if (plan_for_gpu(&trial, c, call, width,
                         is_bound_by_link(type, width) ? NOTHING : ON_EMULATION_TOO) <= budget)
            *p = trial, fits = middle;
        else
            too_wide = middle;
    }
}

void plan_gesv(gesv_plan *p, const context *c, const lu_call *call, size_t budget)
{
    if (c->mode == DLU_CPU) {
        *p = (gesv_plan){.memory.store = c->memory.for_step.store};
        for (operand o = OPERAND_A; o <= OPERAND_B; o++) plan_copy(p, call, o, call->operands[o]);
        if (call->factors) plan_getrf_on_cpu(p, c, call->operands[OPERAND_A]);
        if (pays_to_share_solve(call->operands[OPERAND_A], call->operands[OPERAND_B]) &&
            cpu_blas_threads() != 1)
            p->threads = pool_threads(c->options.threads);
        return;
    }
    const spending choices[] = {ON_EMULATION_TOO, ON_SOME_EMULATION, ON_COPIES, NOTHING};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++)
        if (plan_for_gpu(p, c, call, WHOLE, choices[i]) <= budget) return;
    plan_slabs(p, c, call, budget);
}
