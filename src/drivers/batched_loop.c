/* A batch as a loop over the single routine: for members that are few and large, or that nothing else takes.
 */
#include "batched.h"

#include <stdlib.h>

/* Replaces the lists that are on the device by copies in `room`. */
static bool fetch_lists(batch_job *j, char **room)
{
    gpu *g = j->handle->gpu;
    const int64_t count = count_of(j);
    if (!begin_gpu(j->handle, j->each.options.stream, true)) return false;
    for (operand o = 0; o < OPERAND_COUNT; o++) {
        if (!has_unread_list(j, o)) continue;
        gpu_copy(g, MAIN_STREAM, list_as_words(room, count), list_as_words(j->operands[o].list, count));
        j->operands[o].list = room;
        room += count;
    }
    gpu_finish(g, MAIN_STREAM);
    gpu_end(g);
    return !has_failed(&j->handle->failure);
}

static void run_members(batch_job *j)
{
    failure *f = &j->handle->failure;
    call c = j->each;
    c.options.no_wait = !j->blocks;
    c.options.progress = NULL;
    for (int64_t k = 0; k < count_of(j) && !has_failed(f); k++) {
        for (operand o = 0; o < OPERAND_COUNT; o++) c.operands[o] = member_of(j->operands[o], k);
        run_call(j->handle, &c);
        if (j->blocks && (f->status == DLU_SINGULAR || f->status == DLU_BAD_ARGUMENT)) {
            note_failure(j, k, f);
            forget_failure(f);
        }
    }
}

void run_one_by_one(batch_job *j)
{
    const size_t pointers =
        (size_t)(count_of(j) * (has_unread_list(j, OPERAND_A) + has_unread_list(j, OPERAND_B)));
    char **room = pointers ? (char **)calloc(pointers, sizeof *room) : NULL;
    if (pointers && !room)
        fail(&j->handle->failure, DLU_NO_MEMORY, "no host memory for %zu pointers", pointers);
    else if (!room || fetch_lists(j, room))
        run_members(j);
    free((void *)room);
}
