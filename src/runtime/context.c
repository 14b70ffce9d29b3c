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

bool open_call(context *c, dlu_handle *handle)
{
    *c = handle ? context_of(handle) : (context){.failure = failure_without_handle()};
    /* A kernel that never ran may have left the mailbox full, so this call is to get a new one. */
    if (handle && c->failure->status == DLU_GPU_ERROR) handle->workspace.for_step.bytes[MAILBOX_AREA] = 0;
    forget_failure(c->failure);
    if (!handle) fail(c->failure, DLU_BAD_ARGUMENT, "handle is NULL");
    return handle != NULL;
}

dlu_status finish_call(const context *c)
{
    if (c->handle && c->handle->began_gpu) {
        c->handle->began_gpu = false;
        gpu_end(c->gpu);
    }
    if (c->blocks && c->options.progress && c->failure->status >= DLU_OK)
        c->options.progress(1, c->options.progress_context);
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

memory_kind locate(context *c, const char *name, matrix A)
{
    if (is_empty(A)) return PAGEABLE;
    const memory_kind kind = gpu_memory_kind(c->gpu, A.data);
    c->blocks |= kind == PAGEABLE;
    c->involves_gpu |= kind != PAGEABLE;
    if (kind == OTHER_DEVICE)
        fail(c->failure, DLU_BAD_ARGUMENT, "%s is on another GPU than the handle's", name);
    return kind;
}

bool begin_gpu(context *c)
{
    dlu_handle *h = c->handle;
    h->began_gpu = h->began_gpu || gpu_begin(c->gpu, c->options.stream);
    h->has_used_gpu |= h->began_gpu;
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
