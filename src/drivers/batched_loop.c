/* A batch as a loop over the single routine: for few and large members, or those that nothing else takes. */
#include "batched.h"
#include "gesv.h"

/* Replaces the lists that are on the device by copies. */
static void fetch_lists(batch_call *k, const context *c)
{
    char **copy = (char **)k->host_buffer;
    const int64_t count = count_of(k);
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        if (!has_unread_list(k, o)) continue;
        gpu_copy(c->gpu, MAIN_STREAM, list_as_words(copy, count), list_as_words(k->operands[o].list, count));
        k->operands[o].list = copy;
        copy += count;
    }
    wait_for_gpu(c);
}

static void run(batch_call *k, context *c)
{
    if (k->host_buffer) fetch_lists(k, c);
    lu_call call = k->each;
    for (int64_t i = 0; i < count_of(k) && is_sound(c); i++) {
        context member = step_of(c);
        member.options.progress = NULL;
        for (operand o = 0; o < OPERAND_COUNT; o++) call.operands[o] = member_of(k->operands[o], i);
        run_gesv(&member, &call);
        if (c->blocks && (c->failure->status == DLU_SINGULAR || c->failure->status == DLU_BAD_ARGUMENT)) {
            note_failure(k, i, c->failure);
            forget_failure(c->failure);
        }
    }
}

void lay_out_loop(batch_call *k, context *c)
{
    const int lists = has_unread_list(k, OPERAND_A) + has_unread_list(k, OPERAND_B);
    k->host_buffer = take(&c->memory.for_call, HOST_AREA, lists * count_of(k) * (int64_t)sizeof(void *));
    c->memory.host_waits = lists > 0;
    k->run = run;
}
