/* Locates a batch's operands, and chooses the way to run it. */
#include "batched.h"

#include "tuning/batched.h"

void note_failure(batch_call *k, int64_t member, const failure *f)
{
    const bool is_worse = !has_failed(&k->worst) || f->status < k->worst.status;
    if (is_worse || (f->status == k->worst.status && member < k->worst_member)) {
        k->worst = *f;
        k->worst_member = member;
    }
}

void note_info(batch_call *k, int64_t member, int32_t info)
{
    failure f = {DLU_OK, ""};
    report_info(&f, info, k->operands[OPERAND_A].shape.rows);
    note_failure(k, member, &f);
}

/* Kernels read pinned members where they lie, so one that is not wholly pinned makes them all pageable. */
static bool are_all_pinned(const context *c, batch A)
{
    uintptr_t from = 0, to = 0; /* known to be pinned */
    for (int64_t i = 0; i < A.count; i++) {
        const uintptr_t first = (uintptr_t)A.list[i], end = first + (uintptr_t)span_bytes(A.shape);
        if (first < from || end > to)
            from = first, to = first + (uintptr_t)gpu_pinned_bytes(c->gpu, A.list[i]);
        if (end > to) return false;
    }
    return true;
}

/* Asking where a pointer leads takes longer than to factor a small member, so only two are asked. */
static void locate_members(context *c, batch_call *k, operand o)
{
    const batch A = k->operands[o];
    const uintptr_t size = (uintptr_t)element_bytes(A.shape.type),
                    part = size / (is_complex(A.shape.type) ? 2 : 1);
    const char *name = operand_name(&k->each, o);
    uintptr_t low_bits = 0;
    for (int64_t i = 0; i < A.count; i++) {
        low_bits |= (uintptr_t)A.list[i] & (size - 1);
        if (!A.list[i] || (low_bits & (part - 1))) {
            fail(c->failure, DLU_BAD_ARGUMENT, "%s[%" PRId64 "] is %s", name, i,
                 A.list[i] ? "not aligned as its numbers are" : "NULL");
            return;
        }
    }
    k->is_misaligned[o] = low_bits != 0;
    k->list_on_host[o] = true;
    const memory_kind first = locate_bytes(c, name, A.list[0], 1),
                      last = locate_bytes(c, name, A.list[A.count - 1], 1);
    if (first != last && !(is_on_host(first) && is_on_host(last)))
        fail(c->failure, DLU_BAD_ARGUMENT, "the members of %s are not all in one kind of memory", name);
    k->each.kinds[o] = first == PINNED && !are_all_pinned(c, A) ? PAGEABLE : first;
    c->blocks |= k->each.kinds[o] == PAGEABLE;
}

static void locate_operand(context *c, batch_call *k, operand o)
{
    const matrix given = k->each.operands[o];
    const batch A = k->operands[o];
    if (is_empty(given)) return;
    const int64_t bytes =
        A.list ? A.count * (int64_t)sizeof(void *) : (A.count - 1) * A.stride + span_bytes(given);
    k->each.kinds[o] = locate_bytes(c, operand_name(&k->each, o), given.data, bytes);
    if (!A.list)
        k->is_misaligned[o] = (uintptr_t)given.data % (uintptr_t)element_bytes(given.type) != 0;
    else if (is_on_host(k->each.kinds[o]))
        locate_members(c, k, o);
    else
        k->each.kinds[o] = DEVICE;
    if (c->log)
        log_array(c->log, operand_name(&k->each, o), given, k->each.kinds[o]), c->log->count = A.count;
}

static bool suits_kernels(const batch_call *k, const context *c)
{
    enum { WIDEST_MEMBER = 1 << 24 };
    const batch A = k->operands[OPERAND_A];
    const matrix B = k->operands[OPERAND_B].shape;
    if (is_empty(A.shape)) return true;
    if (A.shape.rows > TALLEST_MEMBER || imax(A.shape.cols, B.cols) > WIDEST_MEMBER) return false;
    const bool would_wait = !c->blocks && (has_unread_list(k, OPERAND_A) || has_unread_list(k, OPERAND_B));
    return would_wait || !pays_to_take_one_by_one(k->each.factors, A, B);
}

static void lay_out(void *call, context *c, size_t budget)
{
    if (c->mode == DLU_CPU ? lay_out_on_cpu(call, c)
                           : suits_kernels(call, c) && lay_out_on_gpu(call, c, budget))
        return;
    clear_layout(c, false);
    lay_out_loop(call, c);
}

static void run(void *call, context *c)
{
    batch_call *k = call;
    k->run(k, c);
    if (c->blocks && has_failed(&k->worst))
        fail(c->failure, k->worst.status, "member %" PRId64 ": %.200s", k->worst_member, k->worst.message);
}

void run_batch(context *c, batch_call *k)
{
    if (count_of(k) == 0) return;
    bool on_host = true;
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        locate_operand(c, k, o);
        on_host &= is_on_host(k->each.kinds[o]);
    }
    const bool pays =
        !on_host || pays_to_send_batch(k->each.factors, k->operands[OPERAND_A], k->operands[OPERAND_B].shape);
    run_routine(c, &(routine){k, pays, on_host, .lay_out = lay_out, run});
}
