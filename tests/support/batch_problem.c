#include "batch_problem.h"

#include "verify.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

batch_problem batch_of(problem each, int64_t count) { return (batch_problem){each, .count = count}; }

batch_problem listed_in(batch_problem b, memory_kind kind)
{
    b.by_pointers = true;
    b.list_memory = kind;
    return b;
}

/* Part `place` of `count`, along the runs of a matrix or down a column of integers. */
static matrix part_of(matrix all, int64_t place, int64_t count, bool is_column)
{
    if (is_column || all.layout == DLU_ROW_MAJOR)
        return block(all, place * (all.rows / count), 0, all.rows / count, all.cols);
    return block(all, 0, place * (all.cols / count), all.rows, all.cols / count);
}

static int64_t stride_of(const array *a, int64_t count)
{
    return count ? as_stored(a->given).cols / count * a->given.ld : 0;
}

static array part_of_array(array a, int64_t place, int64_t count, bool is_column)
{
    a.given = part_of(a.given, place, count, is_column);
    a.result = part_of(a.result, place, count, is_column);
    a.placed = part_of(a.placed, place, count, is_column);
    const matrix runs = as_stored(a.given);
    a.margin = 0;
    a.bytes = is_empty(runs) ? 0 : (size_t)(element(runs, runs.rows, runs.cols - 1) - runs.data);
    return a;
}

problem member_problem(const batch_problem *b, int64_t k)
{
    const int64_t place = b->by_pointers ? b->count - 1 - k : k;
    problem p = b->all;
    p.seed += 8 * (uint64_t)k;
    p.A = part_of_array(p.A, place, b->count, false);
    p.B = part_of_array(p.B, place, b->count, false);
    p.ipiv = part_of_array(p.ipiv, k, b->count, true);
    p.info = part_of_array(p.info, k, b->count, true);
    return p;
}

/* Like the array of one member, but for `count` of them. */
static array repeated(const array *one, int64_t count, bool is_column)
{
    matrix all = one->given;
    *(is_column || all.layout == DLU_ROW_MAJOR ? &all.rows : &all.cols) *= count;
    if (is_column) all.ld = all.rows;
    return create_array(one->name, all, one->kind, one->margin);
}

void open_batch(batch_problem *b)
{
    problem one = b->all;
    open_problem(&one);
    b->all.A = repeated(&one.A, b->count, false), b->all.B = repeated(&one.B, b->count, false);
    b->all.ipiv = repeated(&one.ipiv, b->count, true), b->all.info = repeated(&one.info, b->count, true);
    close_problem(&one);

    for (int i = 0; i < 2 && b->by_pointers; i++)
        b->lists[i] = create_array("list", words(NULL, 2 * b->count), b->list_memory, 0);
    for (int64_t k = 0; k < b->count; k++) {
        problem p = member_problem(b, k);
        generate_inputs(&p);
        for (int i = 0; i < 2 && b->by_pointers; i++)
            ((char **)b->lists[i].given.data)[k] = (i ? p.B : p.A).placed.data;
    }
    for (int i = 0; i < 2 && b->by_pointers; i++) send_array(&b->lists[i]);
}

void close_batch(const batch_problem *b)
{
    close_problem(&b->all);
    for (int i = 0; i < 2 && b->by_pointers; i++) destroy_array(&b->lists[i]);
}

void call_batched(batch_problem *b)
{
    problem *p = &b->all;
    const matrix A = p->A.placed, B = p->B.placed;
    void *const *list_A = (void **)b->lists[0].placed.data, *const *list_B = (void **)b->lists[1].placed.data;
    const int64_t stride_A = stride_of(&p->A, b->count), stride_B = stride_of(&p->B, b->count);
    int32_t *ipiv = integers(p->ipiv.placed), *info = integers(p->info.placed);
    dlu_handle *h = p->handle;

    if (p->routine == GETRF && b->by_pointers)
        p->status =
            dlu_getrf_pointers(h, p->type, p->m, p->n, list_A, A.ld, ipiv, info, b->count, &p->options);
    else if (p->routine == GETRF)
        p->status = dlu_getrf_batched(h, p->type, p->m, p->n, A.data, A.ld, stride_A, ipiv, info, b->count,
                                      &p->options);
    else if (b->by_pointers)
        p->status = dlu_getrs_pointers(h, p->type, p->trans, p->n, p->nrhs, list_A, A.ld, ipiv, list_B, B.ld,
                                       info, b->count, &p->options);
    else
        p->status = dlu_getrs_batched(h, p->type, p->trans, p->n, p->nrhs, A.data, A.ld, stride_A, ipiv,
                                      B.data, B.ld, stride_B, info, b->count, &p->options);
}

void run_batch_problem(batch_problem *b)
{
    send_inputs(&b->all);
    call_batched(b);
    receive_results(&b->all);
}

static bool batch_blocks(const batch_problem *b)
{
    const array *arrays[] = {&b->all.A, &b->all.ipiv, &b->all.B, &b->all.info};
    bool blocks = !b->all.options.no_wait ||
                  (b->by_pointers && b->list_memory == PAGEABLE && !is_empty(b->all.A.given));
    for (array_index a = 0; a < ARRAY_COUNT; a++)
        blocks |= arrays[a]->kind == PAGEABLE && !is_empty(arrays[a]->given);
    return blocks;
}

/* The status is that of the first member with a bad pivot, or else of the first singular one. */
static void verify_status(const batch_problem *b)
{
    dlu_status status = DLU_OK;
    char start[40] = "";
    for (int64_t k = 0; k < b->count && batch_blocks(b); k++) {
        const int32_t info = integers(b->all.info.result)[k];
        if (info < 0 ? status == DLU_BAD_ARGUMENT : info == 0 || status != DLU_OK) continue;
        status = info < 0 ? DLU_BAD_ARGUMENT : DLU_SINGULAR;
        (void)snprintf(start, sizeof start, "member %" PRId64 ": ", k);
    }
    const char *message = dlu_last_error(b->all.handle);
    EXPECT(b->all.status == status && strncmp(message, start, *start ? strlen(start) : 1) == 0,
           "status %d (\"%s\"), not %d (\"%s\")", b->all.status, message, status, start);
}

void verify_batch(const batch_problem *b)
{
    verify_status(b);

    /* Each member then looks like a call that did not wait, and left no message. */
    CHECK(dlu_getrf_batched(b->all.handle, DLU_F32, 0, 0, NULL, 0, 0, NULL, NULL, 0, NULL) == DLU_OK);
    for (int64_t k = 0; k < b->count; k++) {
        problem p = member_problem(b, k);
        p.status = DLU_OK;
        p.options.no_wait = 1;
        p.A.kind = p.ipiv.kind = p.B.kind = p.info.kind = DEVICE;
        verify(&p);
        if (batch_blocks(b) && *integers(p.info.result) != 0) expect_unchanged(&p.B);
    }
}

void check_batch(batch_problem b)
{
    open_batch(&b);
    run_batch_problem(&b);
    verify_batch(&b);
    close_batch(&b);
}
