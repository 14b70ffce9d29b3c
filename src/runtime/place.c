/* The one point at which a call's mode is chosen and its memory is reserved. */
#include "context.h"

void clear_layout(context *c, bool on_device)
{
    memory_layout *m = &c->memory;
    *m = (memory_layout){{m->for_step.store, .on_device = on_device},
                         {m->for_call.store, .on_device = on_device},
                         .for_object = {m->for_object.store, .on_device = on_device}};
}

static bool lay_out(context *c, const routine *r, size_t budget)
{
    clear_layout(c, c->mode != DLU_CPU);
    r->lay_out(r->call, c, budget);
    return is_sound(c);
}

static size_t total(size_t (*of)(const arena *), const memory_layout *m)
{
    return of(&m->for_step) + of(&m->for_call) + of(&m->for_object);
}

/* Lays out again if the device cannot give what the layout lacks, and returns the budget that this took. */
static size_t fit_to_device(context *c, const routine *r, size_t cap)
{
    const memory_layout *m = &c->memory;
    const store *for_step = m->for_step.store;
    if (total(device_growth, m) == 0) return cap;
    if (gpu_is_capturing(c->gpu)) { /* which gets no new memory. The call before may have made do with less */
        const size_t held = for_step->bytes[DEVICE_AREA] + m->for_step.bytes[MAILBOX_AREA];
        lay_out(c, r, held < cap ? held : cap);
        return held < cap ? held : cap;
    }
    const size_t free_bytes = gpu_free_bytes(c->gpu);
    if (total(device_growth, m) <= free_bytes) return cap;

    const size_t available =
        free_bytes + idle_bytes(for_step) + (c->shares_workspace ? 0 : idle_bytes(m->for_call.store));
    const size_t budget = available < cap ? available : cap;
    if (lay_out(c, r, budget) && total(device_growth, m) > free_bytes) release_workspace(c);
    return budget;
}

static bool reserve(context *c, const routine *r, dlu_mode mode)
{
    const memory_layout *m = &c->memory;
    const size_t cap = c->options.max_device_bytes ? c->options.max_device_bytes : SIZE_MAX;
    c->mode = mode;
    if (c->log) c->log->mode = mode;
    const bool multiplies = mode != DLU_CPU && !r->only_copies;
    if (multiplies && !gpu_has_blas(c->gpu)) return false;
    if ((mode != DLU_CPU || c->involves_gpu || c->options.stream) && !begin_gpu(c)) return false;
    if ((multiplies && !gpu_start_blas(c->gpu)) || !lay_out(c, r, cap)) return false;
    if (total(device_bytes, m) > cap)
        return fail(c->failure, DLU_NO_MEMORY,
                    "the call needs %zu bytes of device memory, but max_device_bytes = %zu",
                    total(device_bytes, m), cap);

    const size_t budget = fit_to_device(c, r, cap);
    if (!is_sound(c) || ((c->blocks || mode == DLU_CPU || m->host_waits) && !check_may_wait(c))) return false;

    const bool grows = must_grow(&m->for_call) || must_grow(&m->for_object) || must_grow(&m->for_step);
    return reserve_arena(&m->for_call, c->gpu, c->failure) &&
           reserve_arena(&m->for_object, c->gpu, c->failure) &&
           reserve_arena(&m->for_step, c->gpu, c->failure) && (!grows || lay_out(c, r, budget)) &&
           (m->threads == 0 || start_threads(&c->handle->pool, m->threads, c->failure));
}

static void log_reason(const context *c, const char *reason)
{
    if (c->log) fail(&c->log->why_not_gpu, DLU_NO_GPU, "%s", reason);
}

/* Only the GPU can let a call return early. */
bool place(context *c, const routine *r)
{
    if (!is_sound(c)) return false;
    if (c->options.mode == DLU_CPU) log_reason(c, "the mode is DLU_CPU");
    if (c->options.mode != DLU_AUTO) return reserve(c, r, c->options.mode);
    if (r->prefers_gpu || !c->blocks) {
        if (reserve(c, r, DLU_NATIVE)) return true;
        if (!r->can_use_cpu || (c->failure->status != DLU_NO_GPU && c->failure->status != DLU_NO_MEMORY))
            return false;
        log_reason(c, c->failure->message);
        forget_failure(c->failure);
        if (c->memory.for_object.store) release_idle(c->memory.for_object.store, c->gpu);
    }
    log_reason(c, "the work is too small to repay the copies and launches");
    return reserve(c, r, DLU_CPU);
}
