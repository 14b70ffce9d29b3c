#include "gesv_plan.h"

#include "cpu/leaf.h"
#include "tuning/emulation.h"
#include "tuning/gpu.h"
#include "tuning/host.h"

enum {
    NARROWEST_SLAB = 16,
    WHOLE = INT32_MAX, /* a width that no matrix exceeds */
    RUN_STEP = 16,     /* elements, to which a copy's long runs are padded */
};

/* How much a plan spends on workspace that only buys speed. */
typedef enum spending { NOTHING, ON_COPIES, ON_EMULATION_TOO } spending;

dlu_mode choose_mode(const call *c, const memory_kind kinds[OPERAND_COUNT])
{
    if (c->options.mode != DLU_AUTO) return c->options.mode;
    bool any_pageable = false;
    for (operand o = 0; o < OPERAND_COUNT; o++)
        any_pageable |= kinds[o] == PAGEABLE && !is_empty(c->operands[o]);
    const bool on_device = kinds[OPERAND_A] == DEVICE || kinds[OPERAND_A] == MANAGED;
    const bool can_return_early = c->options.no_wait && !any_pageable;
    return on_device || can_return_early ||
                   pays_to_use_gpu(c->factors, c->operands[OPERAND_A], c->operands[OPERAND_B])
               ? DLU_NATIVE
               : DLU_CPU;
}

matrix staged_copy(matrix A, void *data)
{
    /* Long runs are padded so that each starts aligned, which GEMM is faster for. */
    const int64_t run = as_stored(A).rows;
    return packed_like(A, data, run >= 128 && run < INT32_MAX - RUN_STEP ? RUN_STEP : 1);
}

static size_t take(plan *p, area a, int64_t bytes) { return take_bytes(p->bytes, a, bytes); }

bool needs_copy(dlu_mode mode, matrix A, memory_kind kind)
{
    if (is_empty(A)) return false;
    if (mode == DLU_CPU) return kind == DEVICE || A.ld > INT32_MAX;
    /* C aligns a complex number like its parts; cuBLAS and the kernels load it whole. */
    return is_on_host(kind) || (uintptr_t)A.data % (uintptr_t)element_bytes(A.type) != 0;
}

int64_t copy_bytes(matrix A)
{
    const matrix copy = as_stored(staged_copy(A, NULL));
    return copy.ld * copy.cols * element_bytes(copy.type);
}

static void plan_copies(plan *p, const request *r)
{
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        const bool transposes = o == OPERAND_A && p->transposes;
        const matrix given = transposes ? in_other_layout(r->call->operands[o]) : r->call->operands[o];
        p->staged[o] = transposes || (o != OPERAND_INFO && needs_copy(r->mode, given, r->kinds[o]) &&
                                      !(o == OPERAND_A && p->streams));
        if (p->staged[o])
            p->copy_at[o] = take(p, r->mode == DLU_CPU ? HOST_AREA : DEVICE_AREA,
                                 copy_bytes(o == OPERAND_B ? left(given, p->rhs_cols) : given));
    }
}

static void plan_leaves(plan *p, matrix A)
{
    p->leaf_width = cpu_leaf_width(p->mode, A);
    p->has_tiles = p->leaf_width > 1 && !is_tiny_leaf(A);
    if (p->has_tiles)
        p->leaf_at = take(p, HOST_AREA, cpu_leaf_bytes(left(A, p->leaf_width), imax(p->threads, 1)));
}

static int64_t slab_width(int64_t cols, int64_t width)
{
    return cols <= width ? cols : imin(width, even_part(cols, width, SLAB_STEP));
}

static void plan_out_of_core(plan *p, const request *r, int64_t width)
{
    const matrix A = r->call->operands[OPERAND_A];
    p->slab = left(A, r->call->factors ? slab_width(A.cols, width) : 0);
    if (pays_to_transpose_slab(r->mode, A, p->slab)) p->slab.layout = DLU_ROW_MAJOR;
    if (is_very_tall(p->slab)) p->slab.layout = DLU_COL_MAJOR;
    p->copy_at[OPERAND_A] = take(p, DEVICE_AREA, copy_bytes(p->slab));
    if (p->slab.cols < A.cols) p->panel_cols = panel_buffer_width(imin(width, diagonal_length(A)));
    for (int buffer = 0; buffer < 2; buffer++)
        p->panel_buffer_at[buffer] =
            take(p, DEVICE_AREA, round_up(A.rows, RUN_STEP) * p->panel_cols * element_bytes(A.type));
}

static void plan_staging(plan *p, const request *r, matrix A, matrix B)
{
    const bool carries_B = r->kinds[OPERAND_B] == PAGEABLE && pays_to_pipeline(B);
    if (!p->streams && !carries_B) return;
    p->slot_bytes = imax(p->streams ? slot_bytes(A) : 0, carries_B ? slot_bytes(B) : 0);
    p->threads = pool_threads(r->call->options.threads);
    if (carries_B || r->kinds[OPERAND_A] == PAGEABLE)
        p->slots_at = take(p, PINNED_AREA, COPY_STREAMS * p->slot_bytes);
    if (p->streams && p->slab.layout != A.layout)
        p->transpose_buffers_at = take(p, DEVICE_AREA, COPY_STREAMS * p->slot_bytes);
}

static void plan_hybrid(plan *p, const request *r, matrix A)
{
    if (leaf_threads(A, 2) > 1) p->threads = pool_threads(r->call->options.threads);
    plan_leaves(p, A);
    p->panel_at = take(p, PINNED_AREA, A.rows * p->leaf_width * element_bytes(A.type));
}

static void plan_products(plan *p, const request *r, matrix A, matrix B, spending s)
{
    /* The host decides how to emulate doubles, so it must be allowed to wait. */
    const bool may_emulate = s == ON_EMULATION_TOO && (r->blocks || is_single(A.type));
    device_profile device = r->device;
    device.arithmetic = may_emulate ? r->call->options.arithmetic : DLU_NATIVE_ARITHMETIC;
    const matrix factored = r->call->factors ? A : left(A, 0);

    p->operand_bytes[MAIN_STREAM] = imax(emulation_bytes(device, factored, p->panel_cols > 0, MAIN_STREAM),
                                         emulation_bytes(device, B, false, MAIN_STREAM));
    p->operand_bytes[PANEL_STREAM] = emulation_bytes(device, factored, p->panel_cols > 0, PANEL_STREAM);
    p->arithmetic = p->operand_bytes[MAIN_STREAM] ? device.arithmetic : DLU_NATIVE_ARITHMETIC;
    if (s >= ON_COPIES)
        p->operand_bytes[MAIN_STREAM] =
            imax(p->operand_bytes[MAIN_STREAM], operand_copy_bytes(r->call->factors, A, B));
    for (stream_id id = 0; id < COMPUTE_STREAMS; id++)
        p->operand_at[id] = take(p, DEVICE_AREA, p->operand_bytes[id]);
}

/* With at most `width` columns of each host matrix on the device. */
static plan plan_for_gpu(const request *r, int64_t width, spending s)
{
    const call *c = r->call;
    matrix A = c->operands[OPERAND_A], B = c->operands[OPERAND_B];
    const bool hybrid = r->mode == DLU_HYBRID && c->factors;
    const int64_t pivot_bytes = diagonal_length(A) * (int64_t)sizeof(int32_t);
    plan p = {.mode = r->mode};

    p.streams = is_on_host(r->kinds[OPERAND_A]) && !is_empty(A) &&
                (width < A.cols || (r->blocks && pays_to_pipeline(A)));
    if (p.streams) plan_out_of_core(&p, r, width);
    if (p.streams && c->factors) A.cols = p.slab.cols;
    if (is_on_host(r->kinds[OPERAND_B])) B.cols = slab_width(B.cols, width);
    p.rhs_cols = B.cols;
    p.transposes = s >= ON_COPIES && r->mode == DLU_NATIVE && c->factors && A.layout == DLU_ROW_MAJOR &&
                   is_very_tall(A) && !needs_copy(r->mode, A, r->kinds[OPERAND_A]);
    plan_copies(&p, r);
    plan_staging(&p, r, A, B);

    p.blas_at = take(&p, DEVICE_AREA, (int64_t)COMPUTE_STREAMS * BLAS_SCRATCH_BYTES);
    p.row_map_at = take(&p, DEVICE_AREA, is_empty(A) ? 0 : A.rows * (int64_t)sizeof(int32_t));
    p.device_info_at = take(&p, DEVICE_AREA, sizeof(int32_t));
    plan_products(&p, r, A, B, s);
    p.bytes[MAILBOX_AREA] = COMPUTE_STREAMS * mailbox_bytes(c->factors, A, B);
    p.info_at = take(&p, PINNED_AREA, sizeof(int32_t));
    if (hybrid || p.panel_cols > 0) p.pivots_at = take(&p, PINNED_AREA, pivot_bytes);
    if (hybrid) plan_hybrid(&p, r, A);
    return p;
}

static plan plan_for_cpu(const request *r)
{
    plan p = {.mode = DLU_CPU, .rhs_cols = r->call->operands[OPERAND_B].cols};
    plan_copies(&p, r);
    if (r->call->factors) plan_leaves(&p, r->call->operands[OPERAND_A]);
    return p;
}

/* By bisection, the widest slabs that fit. If none do, the smaller of the narrowest and `best`. */
static plan plan_slabs(const request *r, size_t budget, plan best)
{
    const dlu_type type = r->call->operands[OPERAND_A].type;
    const plan narrowest = plan_for_gpu(r, NARROWEST_SLAB, NOTHING);
    if (device_bytes(narrowest.bytes) < device_bytes(best.bytes)) best = narrowest;
    if (device_bytes(best.bytes) > budget) return best;

    for (int64_t fits = 1, too_wide = WHOLE / NARROWEST_SLAB; too_wide - fits > 1;) {
        const int64_t middle = (fits + too_wide) / 2;
        const int64_t width = middle * NARROWEST_SLAB;
        const plan p = plan_for_gpu(r, width, is_bound_by_link(type, width) ? NOTHING : ON_EMULATION_TOO);
        if (device_bytes(p.bytes) <= budget)
            best = p, fits = middle;
        else
            too_wide = middle;
    }
    return best;
}

plan make_plan(const request *r, size_t budget)
{
    if (r->mode == DLU_CPU) return plan_for_cpu(r);
    plan whole = plan_for_gpu(r, WHOLE, ON_EMULATION_TOO);
    if (device_bytes(whole.bytes) > budget) whole = plan_for_gpu(r, WHOLE, ON_COPIES);
    if (device_bytes(whole.bytes) > budget) whole = plan_for_gpu(r, WHOLE, NOTHING);
    return device_bytes(whole.bytes) <= budget ? whole : plan_slabs(r, budget, whole);
}
