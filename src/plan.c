#include "plan.h"

#include "cpu_leaf.h"
#include "host_tuning.h"
#include "tuning.h"

enum { NARROWEST_SLAB = 16, WHOLE = INT32_MAX };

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
    return packed_like(A, data, run >= 128 && run < INT32_MAX - 16 ? 16 : 1);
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
        const matrix given = r->call->operands[o];
        p->staged[o] =
            o != OPERAND_INFO && needs_copy(r->mode, given, r->kinds[o]) && !(o == OPERAND_A && p->streams);
        if (p->staged[o])
            p->copy_at[o] = take(p, r->mode == DLU_CPU ? HOST_AREA : DEVICE_AREA,
                                 copy_bytes(o == OPERAND_B ? left(given, p->rhs_cols) : given));
    }
}

static void plan_leaves(plan *p, matrix A)
{
    p->leaf_width = cpu_leaf_width(p->mode, A);
    if (p->leaf_width > 1)
        p->leaf_at = take(p, HOST_AREA, cpu_leaf_bytes(left(A, p->leaf_width), most(p->threads, 1)));
}

/* As few slabs as `width` allows, all about as wide. */
static int64_t slab_width(int64_t cols, int64_t width)
{
    return cols <= width ? cols : least(width, round_up(pieces(cols, pieces(cols, width)), SLAB_STEP));
}

static void plan_streaming(plan *p, const request *r, int64_t width)
{
    const matrix A = r->call->operands[OPERAND_A];
    p->slab = left(A, r->call->factors ? slab_width(A.cols, width) : 0);
    if (pays_to_turn(r->mode, A, p->slab)) p->slab.layout = DLU_ROW_MAJOR;
    p->copy_at[OPERAND_A] = take(p, DEVICE_AREA, copy_bytes(p->slab));
    if (p->slab.cols < A.cols) p->bay_cols = bay_width(least(width, diagonal_length(A)));
    for (int bay = 0; bay < 2; bay++)
        p->bay_at[bay] = take(p, DEVICE_AREA, round_up(A.rows, 16) * p->bay_cols * element_bytes(A.type));
}

static void plan_ring(plan *p, const request *r, matrix A, matrix B)
{
    const bool carries_B = r->kinds[OPERAND_B] == PAGEABLE && pays_to_stream(B);
    if (!p->streams && !carries_B) return;
    p->slot_bytes = most(p->streams ? slot_bytes(A) : 0, carries_B ? slot_bytes(B) : 0);
    p->threads = crew_threads(r->call->options.threads);
    if (carries_B || r->kinds[OPERAND_A] == PAGEABLE)
        p->slots_at = take(p, PINNED_AREA, COPY_LANES * p->slot_bytes);
    if (p->streams && p->slab.layout != A.layout)
        p->landings_at = take(p, DEVICE_AREA, COPY_LANES * p->slot_bytes);
}

static void plan_hybrid(plan *p, const request *r, matrix A)
{
    if (leaf_threads(A, 2) > 1) p->threads = crew_threads(r->call->options.threads);
    plan_leaves(p, A);
    p->panel_at = take(p, PINNED_AREA, A.rows * p->leaf_width * element_bytes(A.type));
}

/* With at most `width` columns of each host matrix on the device. A frugal plan leaves out workspace that
 * only buys speed. */
static plan plan_for_gpu(const request *r, int64_t width, bool frugal)
{
    const call *c = r->call;
    matrix A = c->operands[OPERAND_A], B = c->operands[OPERAND_B];
    const bool hybrid = r->mode == DLU_HYBRID && c->factors;
    const int64_t pivot_bytes = diagonal_length(A) * (int64_t)sizeof(int32_t);
    plan p = {.mode = r->mode};

    p.streams = is_on_host(r->kinds[OPERAND_A]) && !is_empty(A) &&
                (width < A.cols || (r->blocks && pays_to_stream(A)));
    if (p.streams) plan_streaming(&p, r, width);
    if (p.streams && c->factors) A.cols = p.slab.cols;
    if (is_on_host(r->kinds[OPERAND_B])) B.cols = slab_width(B.cols, width);
    p.rhs_cols = B.cols;
    plan_copies(&p, r);
    plan_ring(&p, r, A, B);

    p.blas_at = take(&p, DEVICE_AREA, (int64_t)LANE_COUNT * BLAS_SCRATCH_BYTES);
    p.row_map_at = take(&p, DEVICE_AREA, is_empty(A) ? 0 : A.rows * (int64_t)sizeof(int32_t));
    p.verdict_at = take(&p, DEVICE_AREA, sizeof(int32_t));
    for (lane l = 0; l < LANE_COUNT; l++) {
        const workload w = {A, B, c->factors, r->blocks, c->options.arithmetic, .is_cramped = width != WHOLE};
        p.operand_bytes[l] = frugal ? 0 : operand_bytes(r->device, w, l);
        p.operand_at[l] = take(&p, DEVICE_AREA, (int64_t)p.operand_bytes[l]);
    }
    p.bytes[MAILBOX_AREA] = LANE_COUNT * mailbox_bytes(c->factors, A, B);
    p.info_at = take(&p, PINNED_AREA, sizeof(int32_t));
    if (hybrid || p.bay_cols > 0) p.pivots_at = take(&p, PINNED_AREA, pivot_bytes);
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

/* By bisection, the widest slabs that fit. */
static plan plan_slabs(const request *r, size_t budget)
{
    plan best = plan_for_gpu(r, WHOLE, true);
    if (device_bytes(best.bytes) <= budget) return best;
    const plan narrowest = plan_for_gpu(r, NARROWEST_SLAB, true);
    if (device_bytes(narrowest.bytes) < device_bytes(best.bytes)) best = narrowest;

    for (int64_t fits = 1, too_wide = WHOLE / NARROWEST_SLAB; too_wide - fits > 1;) {
        const int64_t middle = (fits + too_wide) / 2;
        const plan p = plan_for_gpu(r, middle * NARROWEST_SLAB, false);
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
    const plan whole = plan_for_gpu(r, WHOLE, false);
    return device_bytes(whole.bytes) <= budget ? whole : plan_slabs(r, budget);
}
