#include "transfer.h"

#include "cpu/operations.h"
#include "staging.h"
#include "tuning/host.h"

typedef struct copy_call {
    matrix to, from;
    memory_kind target, source;
    char *slots;
} copy_call;

static bool is_staged(const copy_call *k)
{
    return ((k->source == PAGEABLE && k->target == DEVICE) ||
            (k->source == DEVICE && k->target == PAGEABLE)) &&
           pays_to_pipeline(k->to);
}

static void lay_out(void *call, context *c, size_t budget)
{
    copy_call *k = call;
    (void)budget;
    if (!is_staged(k)) return;
    k->slots = take(&c->memory.for_step, PINNED_AREA, COPY_STREAMS * slot_bytes(k->to));
    c->memory.threads = pool_threads(c->options.threads);
}

static void run(void *call, context *c)
{
    const copy_call *k = call;
    if (c->mode == DLU_CPU)
        cpu_copy(k->to, k->from);
    else if (is_staged(k))
        staged_transfer(&(staging){c, k->slots, .slot_bytes = slot_bytes(k->to)}, k->to, k->from,
                        k->target == PAGEABLE);
    else
        gpu_copy(c->gpu, MAIN_STREAM, k->to, k->from);
    if (c->blocks) wait_for_gpu(c);
}

void run_copy(context *c, matrix B, matrix A)
{
    copy_call k = {B, A, .source = locate(c, "A", A)};
    k.target = locate(c, "B", B);
    c->options.mode = c->involves_gpu || c->options.stream ? DLU_NATIVE : DLU_CPU;
    if (c->log && c->options.mode == DLU_CPU)
        fail(&c->log->why_not_gpu, DLU_NO_GPU, "both arrays are pageable");
    c->options.progress = NULL;
    if (!is_empty(A)) run_routine(c, &(routine){&k, .lay_out = lay_out, run, .only_copies = true});
}

bool start_transfer(const context *c, matrix to, matrix from)
{
    if (to.data == from.data || is_empty(to) || !is_sound(c)) return false;
    copy_call k = {to, from, .target = PAGEABLE, PAGEABLE};
    if (is_on_device(c) ? pays_to_pipeline(to) : c->involves_gpu) /* or else the kinds change nothing */
        k.target = kind_of_array(c, to.data, span_bytes(to)),
        k.source = kind_of_array(c, from.data, span_bytes(from));
    if (!is_on_device(c) && k.target != DEVICE && k.source != DEVICE) {
        cpu_copy(to, from);
        return false;
    }
    context step = step_of(c);
    step.options.mode = DLU_NATIVE;
    step.blocks = false;
    run_routine(&step, &(routine){&k, .lay_out = lay_out, run, .only_copies = true});
    return true;
}

void transfer(const context *c, matrix to, matrix from)
{
    if (start_transfer(c, to, from) && !is_on_device(c)) wait_for_gpu(c);
}
