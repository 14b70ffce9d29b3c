/* Runs a call: finds the operands, and prepares all that it needs before anything is written. */
#include "call.h"

#include "cpu/blas.h"
#include "job.h"

#include <inttypes.h>

static bool locate_operands(job *j)
{
    j->blocks = !j->call->options.no_wait;
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        if (is_empty(j->call->operands[o])) continue;
        j->kinds[o] = gpu_memory_kind(j->handle->gpu, j->call->operands[o].data);
        j->blocks |= j->kinds[o] == PAGEABLE;
        if (!check_reach(j->handle, operand_name(j->call, o), j->kinds[o])) return false;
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

static void plan_within(job *j, dlu_mode mode, size_t budget)
{
    const device_profile device = j->began_gpu ? gpu_profile(j->handle->gpu) : (device_profile){0};
    j->plan = make_plan(&(request){j->call, j->kinds, mode, device, j->blocks}, budget);
}

/* The device is asked what it has free only when the workspace would have to grow. */
static bool plan_job(job *j, dlu_mode mode)
{
    dlu_handle *h = j->handle;
    const size_t cap = j->call->options.max_device_bytes ? j->call->options.max_device_bytes : SIZE_MAX;

    plan_within(j, mode, cap);
    if (device_bytes(j->plan.bytes) > cap)
        return fail(&h->failure, DLU_NO_MEMORY,
                    "the call needs %zu bytes of device memory, but max_device_bytes = %zu",
                    device_bytes(j->plan.bytes), cap);
    if (holds_on_device(&h->workspace, j->plan.bytes)) return true;
    if (gpu_is_capturing(h->gpu)) { /* the call before may have made do with less */
        plan_within(j, mode, device_bytes(h->workspace.bytes));
        return true;
    }
    size_t room = device_room(h);
    if (device_bytes(j->plan.bytes) > room && !j->spares_careful_room) {
        release_device_area(&h->careful_room, h->gpu);
        room = device_room(h);
    }
    if (device_bytes(j->plan.bytes) > room) plan_within(j, mode, room);
    return !has_failed(&h->failure);
}

static bool prepare_mode(job *j, dlu_mode mode)
{
    dlu_handle *h = j->handle;

    if (mode == DLU_CPU && !check_cpu_blas(&h->failure)) return false;
    if (involves_gpu(j, mode) && !j->began_gpu) {
        if (!begin_gpu(h, j->call->options.stream, false)) return false;
        j->began_gpu = true;
    }
    if (!plan_job(j, mode)) return false;

    const bool host_waits =
        j->blocks || j->plan.streams || mode == DLU_CPU || (mode == DLU_HYBRID && j->call->factors);
    if (j->began_gpu && host_waits && !check_may_wait(h)) return false;
    return reserve_workspace(&h->workspace, h->gpu, j->plan.bytes, &h->failure) &&
           (j->plan.threads == 0 || start_threads(&h->pool, j->plan.threads, &h->failure));
}

/* DLU_AUTO turns to the CPU when a host matrix finds no GPU, or no room on it. */
bool prepare(job *j)
{
    const dlu_mode mode = choose_mode(j->call, j->kinds);
    if (prepare_mode(j, mode)) return true;

    const bool on_host = is_on_host(j->kinds[OPERAND_A]);
    if (j->call->options.mode != DLU_AUTO || mode == DLU_CPU || !on_host) return false;
    return forgive_shortage(j->handle) && prepare_mode(j, DLU_CPU);
}

void report_info(failure *f, int32_t info, int64_t n)
{
    if (info > 0) fail(f, DLU_SINGULAR, "U(%" PRId32 ", %" PRId32 ") is zero", info, info);
    if (info < 0) fail(f, DLU_BAD_ARGUMENT, "ipiv holds a pivot outside 1..%" PRId64, n);
}

void run_call(dlu_handle *handle, const call *c)
{
    job j = {.handle = handle, .call = c};
    int32_t info = 0;
    if (locate_operands(&j) && prepare(&j)) info = compute(&j);
    if (j.began_gpu) gpu_end(handle->gpu);

    if (!j.blocks) return;
    if (c->options.progress && info >= 0 && !has_failed(&handle->failure))
        c->options.progress(1, c->options.progress_context);
    report_info(&handle->failure, info, c->operands[OPERAND_A].rows);
}
