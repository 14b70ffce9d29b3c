#include "context.h"

failure *failure_without_handle(void)
{
    static _Thread_local failure own;
    return &own;
}

static context context_of(dlu_handle *h)
{
    return (context){
        h, h->gpu, &h->failure,
        .memory = {.for_step.store = &h->workspace.for_step, .for_call.store = &h->workspace.for_call}};
}

bool open_call(context *c, dlu_handle *handle, const char *routine_name)
{
    *c = handle ? context_of(handle) : (context){.failure = failure_without_handle()};
    enter_default_floating_point(&c->callers_state);
    if (handle && handle->logs) c->log = start_log(&handle->log, routine_name);
    /* A kernel that never ran may have left the mailbox full, so this call is to get a new one. */
    if (handle && c->failure->status == DLU_GPU_ERROR) handle->workspace.for_step.bytes[MAILBOX_AREA] = 0;
    forget_failure(c->failure);
    if (!handle) fail(c->failure, DLU_BAD_ARGUMENT, "handle is NULL");
    return handle != NULL;
}

static void report_progress(double fraction, void *call)
{
    context *c = call;
    restore_floating_point(&c->callers_state);
    c->callers_progress(fraction, c->callers_progress_context);
    enter_default_floating_point(&c->callers_state);
}

void wrap_progress(context *c)
{
    if (!c->options.progress) return;
    c->callers_progress = c->options.progress, c->callers_progress_context = c->options.progress_context;
    c->options.progress = report_progress, c->options.progress_context = c;
}

dlu_status finish_call(const context *c)
{
    if (c->handle && c->handle->began_gpu) {
        if (c->log) c->log->has_emulated = gpu_has_emulated(c->gpu);
        c->handle->began_gpu = false;
        gpu_end(c->gpu);
    }
    if (c->blocks && c->options.progress && c->failure->status >= DLU_OK)
        c->options.progress(1, c->options.progress_context);
    if (c->log) write_log(c->log, c->failure);
    restore_floating_point(&c->callers_state);
    return c->failure->status;
}

context step_of(const context *c)
{
    const size_t kept = device_bytes(&c->memory.for_call);
    context step = context_of(c->handle);
    step.options = c->options;
    if (step.options.max_device_bytes)
        step.options.max_device_bytes -= kept + device_bytes(&c->memory.for_object);
    step.shares_workspace = kept > 0;
    step.blocks = c->blocks;
    return step;
}

static memory_kind of_whole(const context *c, memory_kind of_first, const void *data, int64_t bytes)
{
    return of_first == PINNED && gpu_pinned_bytes(c->gpu, data) < bytes ? PAGEABLE : of_first;
}

memory_kind kind_of_array(const context *c, const void *data, int64_t bytes)
{
    /* Asking takes as long as a small step, whose arrays are mostly the call's own. */
    const store *own = c->memory.for_call.store;
    if (bytes == 0 || (uintptr_t)data - (uintptr_t)own->start[HOST_AREA] < own->bytes[HOST_AREA])
        return PAGEABLE;
    return of_whole(c, gpu_memory_kind(c->gpu, data), data, bytes);
}

memory_kind locate_bytes(context *c, const char *name, const void *data, int64_t bytes)
{
    if (bytes == 0) return PAGEABLE;
    const memory_kind of_first = gpu_memory_kind(c->gpu, data), kind = of_whole(c, of_first, data, bytes);
    c->blocks |= kind == PAGEABLE;
    c->involves_gpu |= of_first != PAGEABLE;
    if (kind == OTHER_DEVICE)
        fail(c->failure, DLU_BAD_ARGUMENT, "%s is on another GPU than the handle's", name);
    return kind;
}

memory_kind locate(context *c, const char *name, matrix A)
{
    const memory_kind kind = locate_bytes(c, name, A.data, span_bytes(A));
    if (c->log) log_array(c->log, name, A, kind);
    return kind;
}

bool begin_gpu(context *c)
{
    dlu_handle *h = c->handle;
    h->began_gpu = h->began_gpu || gpu_begin(c->gpu, c->options.stream);
    if (h->began_gpu && h->context_id != gpu_context_id(c->gpu)) {
        if (!vacate_store(&h->workspace.for_step, c->gpu, c->failure) ||
            !vacate_store(&h->workspace.for_call, c->gpu, c->failure))
            return false;
        h->context_id = gpu_context_id(c->gpu);
    }
    return h->began_gpu;
}

bool check_may_wait(const context *c)
{
    return !c->handle->began_gpu || !gpu_is_capturing(c->gpu) ||
           fail(c->failure, DLU_UNSUPPORTED,
                "a call that waits cannot be captured in a graph, which takes only native no_wait calls with "
                "no pageable argument, that fit on the device, and whose pointers the host need not fetch");
}

bool wait_for_gpu(const context *c)
{
    if (c->handle->began_gpu) gpu_finish(c->gpu, MAIN_STREAM);
    return is_sound(c);
}

void release_workspace(const context *c)
{
    release_idle(c->memory.for_step.store, c->gpu);
    if (!c->shares_workspace) release_idle(c->memory.for_call.store, c->gpu);
}
