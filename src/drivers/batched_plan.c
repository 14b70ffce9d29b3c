#include "batched_plan.h"

#include "lu/getrf_batched.h"
#include "tuning/batched.h"

static bool is_staged(const batch_job *j, operand o)
{
    return is_used(j, o) ? is_on_host(j->kinds[o]) || j->is_misaligned[o] : o == OPERAND_INFO;
}

static batch_plan plan_groups(const batch_job *j, int64_t group, int64_t streams)
{
    const int64_t list_bytes = group * (int64_t)sizeof(void *), word = sizeof(int32_t);
    const batch A = j->operands[OPERAND_A];
    batch_plan p = {group, .streams = streams};
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        const int64_t bytes = group * (o == OPERAND_INFO ? word : packed_bytes(j->operands[o].shape));
        const bool is_pageable = is_used(j, o) && j->kinds[o] == PAGEABLE;
        p.staged[o] = is_staged(j, o);
        p.packs |= is_pageable && bytes >= 1 << 20;
        p.copy_at[o] = take_bytes(p.bytes, DEVICE_AREA, p.staged[o] ? bytes : 0);
        p.list_at[o] = take_bytes(p.bytes, DEVICE_AREA, j->list_on_host[o] && !is_pageable ? list_bytes : 0);
        p.slot_at[o] = take_bytes(p.bytes, PINNED_AREA, is_pageable ? bytes : 0);
    }
    if (j->each.factors && needs_products(A)) {
        p.blas_at = take_bytes(p.bytes, DEVICE_AREA, BLAS_SCRATCH_BYTES);
        p.product_lists_at = take_bytes(p.bytes, DEVICE_AREA, A.list ? 3 * list_bytes : 0);
    }
    if (j->blocks) {
        p.alarm_at = take_bytes(p.bytes, PINNED_AREA, 2 * word);
        p.searched_at = take_bytes(p.bytes, PINNED_AREA, imin(group, SEARCHED_INFOS) * word);
    }
    for (area a = 0; a < AREA_COUNT; a++) p.bytes[a] *= (size_t)streams;
    return p;
}

batch_plan plan_batch(const batch_job *j, size_t budget)
{
    enum { SAMPLE = 256 }; /* members, whose arrays need no padding */
    const size_t growth =
        plan_groups(j, 2 * SAMPLE, 1).bytes[DEVICE_AREA] - plan_groups(j, SAMPLE, 1).bytes[DEVICE_AREA];
    const bool copies_matrices = is_staged(j, OPERAND_A) || is_staged(j, OPERAND_B);
    const int64_t group = group_size(count_of(j), (int64_t)growth / SAMPLE, copies_matrices);

    batch_plan p = plan_groups(j, group, copies_matrices && group < count_of(j) ? COMPUTE_STREAMS : 1);
    while (p.bytes[DEVICE_AREA] > budget && p.group * p.streams > 1)
        p = p.group > 1 ? plan_groups(j, p.group / 2, p.streams) : plan_groups(j, 1, 1);
    return p;
}
