#include "plan.h"

#include "host_tuning.h"
#include "tuning.h"

enum { ALIGNMENT = 256 };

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

static size_t take(plan *p, area a, int64_t bytes)
{
    const size_t offset = p->bytes[a];
    p->bytes[a] += (size_t)round_up(bytes, ALIGNMENT);
    return offset;
}

static bool needs_copy(dlu_mode mode, operand o, matrix A, memory_kind kind)
{
    if (is_empty(A) || o == OPERAND_INFO) return false;
    if (mode == DLU_CPU) return kind == DEVICE || A.ld > INT32_MAX;
    /* C aligns a complex number like its parts; cuBLAS and the kernels load it whole. */
    return kind == PAGEABLE || kind == PINNED || (uintptr_t)A.data % (uintptr_t)element_bytes(A.type) != 0;
}

plan make_plan(const call *c, const memory_kind kinds[OPERAND_COUNT], dlu_mode mode, gpu_traits device,
               bool frugal)
{
    const matrix A = c->operands[OPERAND_A];
    plan p = {.mode = mode};

    for (operand o = 0; o < OPERAND_COUNT; o++) {
        p.staged[o] = needs_copy(mode, o, c->operands[o], kinds[o]);
        if (!p.staged[o]) continue;
        const matrix copy = as_stored(staged_copy(c->operands[o], NULL));
        p.copy_at[o] = take(&p, mode == DLU_CPU ? HOST_AREA : DEVICE_AREA,
                            copy.ld * copy.cols * element_bytes(copy.type));
    }
    if (mode == DLU_CPU) return p;

    p.blas_at = take(&p, DEVICE_AREA, (int64_t)LANE_COUNT * BLAS_SCRATCH_BYTES);
    p.row_map_at = take(&p, DEVICE_AREA, is_empty(A) ? 0 : A.rows * (int64_t)sizeof(int32_t));
    p.verdict_at = take(&p, DEVICE_AREA, sizeof(int32_t));
    p.operand_bytes = frugal ? 0 : operand_bytes(c->factors, A, c->operands[OPERAND_B]);
    p.operand_at = take(&p, DEVICE_AREA, (int64_t)p.operand_bytes);
    p.bytes[MAILBOX_AREA] = LANE_COUNT * mailbox_bytes(c->factors, A, c->operands[OPERAND_B]);
    p.info_at = take(&p, PINNED_AREA, sizeof(int32_t));
    if (mode == DLU_HYBRID && c->factors) {
        const int64_t width = panel_width(device, mode, c->options.block_size, A);
        p.panel_at = take(&p, PINNED_AREA, A.rows * width * element_bytes(A.type));
        p.pivots_at = take(&p, PINNED_AREA, diagonal_length(A) * (int64_t)sizeof(int32_t));
    }
    return p;
}
