/* Finds a batch's operands, and chooses the way to run it. */
#include "batched.h"

#include "tuning/batched.h"

#include <inttypes.h>

void note_failure(batch_job *j, int64_t member, const failure *f)
{
    const bool is_worse = !has_failed(&j->verdict) || f->status < j->verdict.status;
    if (is_worse || (f->status == j->verdict.status && member < j->culprit)) {
        j->verdict = *f;
        j->culprit = member;
    }
}

void note_info(batch_job *j, int64_t member, int32_t info)
{
    failure f = {DLU_OK, ""};
    report_info(&f, info, j->operands[OPERAND_A].shape.rows);
    note_failure(j, member, &f);
}

static bool locate(batch_job *j, operand o, const void *pointer)
{
    j->kinds[o] = gpu_memory_kind(j->handle->gpu, pointer);
    j->blocks |= j->kinds[o] == PAGEABLE;
    return check_reach(j->handle, operand_name(&j->each, o), j->kinds[o]);
}

/* Asking where a pointer leads takes longer than to factor a small member, so only two are asked. */
static bool check_list(batch_job *j, operand o)
{
    const batch A = j->operands[o];
    const uintptr_t size = (uintptr_t)element_bytes(A.shape.type),
                    part = size / (is_complex(A.shape.type) ? 2 : 1);
    const char *name = operand_name(&j->each, o);
    uintptr_t low_bits = 0;
    for (int64_t k = 0; k < A.count; k++) {
        low_bits |= (uintptr_t)A.list[k] & (size - 1);
        if (!A.list[k] || (low_bits & (part - 1)))
            return fail(&j->handle->failure, DLU_BAD_ARGUMENT, "%s[%" PRId64 "] is %s", name, k,
                        A.list[k] ? "not aligned as its numbers are" : "NULL");
    }
    j->is_misaligned[o] = low_bits != 0;
    j->list_on_host[o] = true;
    return locate(j, o, A.list[0]) && (gpu_memory_kind(j->handle->gpu, A.list[A.count - 1]) == j->kinds[o] ||
                                       fail(&j->handle->failure, DLU_BAD_ARGUMENT,
                                            "the members of %s are not all in one kind of memory", name));
}

static bool locate_operands(batch_job *j)
{
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        const matrix given = j->each.operands[o];
        if (is_empty(given)) continue;
        if (!locate(j, o, given.data)) return false;
        if (!j->operands[o].list)
            j->is_misaligned[o] = (uintptr_t)given.data % (uintptr_t)element_bytes(given.type) != 0;
        else if (!is_on_host(j->kinds[o]))
            j->kinds[o] = DEVICE;
        else if (!check_list(j, o))
            return false;
    }
    return true;
}

static bool is_all_on_host(const batch_job *j)
{
    bool on_host = true;
    for (operand o = 0; o < OPERAND_COUNT; o++) on_host &= is_on_host(j->kinds[o]);
    return on_host;
}

static bool prefers_cpu(const batch_job *j)
{
    if (j->each.options.mode != DLU_AUTO) return j->each.options.mode == DLU_CPU;
    return j->blocks && is_all_on_host(j) &&
           !pays_to_send_batch(j->each.factors, j->operands[OPERAND_A], j->operands[OPERAND_B].shape);
}

static bool suits_kernels(const batch_job *j)
{
    enum { WIDEST_MEMBER = 1 << 24 };
    const batch A = j->operands[OPERAND_A];
    const matrix B = j->operands[OPERAND_B].shape;
    if (is_empty(A.shape)) return true;
    if (A.shape.rows > TALLEST_MEMBER || imax(A.shape.cols, B.cols) > WIDEST_MEMBER) return false;
    const bool would_wait = !j->blocks && (has_unread_list(j, OPERAND_A) || has_unread_list(j, OPERAND_B));
    return would_wait || !pays_to_take_one_by_one(j->each.factors, A, B);
}

/* Like the single routines, DLU_AUTO turns to the CPU when host members find no GPU, or no room on it. */
static bool turns_to_cpu(const batch_job *j)
{
    return j->each.options.mode == DLU_AUTO && is_all_on_host(j) && forgive_shortage(j->handle);
}

static void choose_and_run(batch_job *j)
{
    bool on_cpu = prefers_cpu(j);
    if (!on_cpu && suits_kernels(j)) {
        if (run_batch_on_gpu(j)) return;
        on_cpu = turns_to_cpu(j);
    }
    if (on_cpu && run_batch_on_cpu(j)) return;
    if (!has_failed(&j->handle->failure)) run_one_by_one(j);
}

void run_batch(batch_job *j)
{
    const dlu_options *options = &j->each.options;
    failure *f = &j->handle->failure;
    j->blocks = !options->no_wait;
    if (count_of(j) > 0 && locate_operands(j)) choose_and_run(j);

    if (!j->blocks || has_failed(f)) return;
    if (options->progress && j->verdict.status >= DLU_OK) options->progress(1, options->progress_context);
    if (has_failed(&j->verdict))
        fail(f, j->verdict.status, "member %" PRId64 ": %.200s", j->culprit, j->verdict.message);
}
