#include "array.h"

#include "elements.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

static const uint32_t GUARD = 0x7FF7A5A5;

static char *start_of(const array *a, matrix view) { return view.data - a->margin; }

array create_array(const char *name, matrix shape, memory_kind kind, size_t margin)
{
    const size_t span =
        is_empty(shape) ? 0 : (size_t)(as_stored(shape).cols * shape.ld * element_bytes(shape.type));
    array a = {name, shape, shape, shape, kind, margin, span ? span + 2 * margin : 2 * margin + sizeof GUARD};

    uint32_t *given = needed(malloc(a.bytes));
    for (size_t i = 0; i < a.bytes / sizeof GUARD; i++) given[i] = GUARD;
    a.given.data = (char *)given + margin;
    a.result.data = (char *)needed(malloc(a.bytes)) + margin;
    a.placed.data =
        (char *)needed(kind == PAGEABLE ? malloc(a.bytes) : backend.allocate(kind, a.bytes)) + margin;
    return a;
}

void destroy_array(const array *a)
{
    free(start_of(a, a->given));
    free(start_of(a, a->result));
    a->kind == PAGEABLE ? free(start_of(a, a->placed)) : backend.release(a->kind, start_of(a, a->placed));
}

/* Host memory is read with no wait, so that a blocking call that returned too soon shows. */
static void transfer(const array *a, matrix to, matrix from)
{
    if (a->kind != DEVICE) {
        memcpy(start_of(a, to), start_of(a, from), a->bytes);
        return;
    }
    backend.copy(NULL, start_of(a, to), start_of(a, from), a->bytes);
    backend.finish(NULL);
}

void send_array(const array *a) { transfer(a, a->placed, a->given); }

static bool is_guarded(const char *from, const char *to)
{
    for (; from < to; from += sizeof GUARD)
        if (memcmp(from, &GUARD, sizeof GUARD) != 0) return false;
    return true;
}

void receive_array(const array *a)
{
    transfer(a, a->result, a->placed);

    const matrix runs = as_stored(a->result);
    const char *gap = start_of(a, runs), *end = gap + a->bytes;
    bool intact = true;
    for (int64_t j = 0; j < runs.cols && runs.rows > 0; j++) {
        intact &= is_guarded(gap, element(runs, 0, j));
        gap = element(runs, runs.rows, j);
    }
    EXPECT(intact && is_guarded(gap, end), "written outside %s", a->name);
}

void queue_array_copy(stream s, const array *to, const array *from)
{
    backend.copy(s, start_of(to, to->placed), start_of(from, from->placed), to->bytes);
}

void expect_unchanged(const array *a)
{
    EXPECT(memcmp(start_of(a, a->given), start_of(a, a->result), a->bytes) == 0, "%s was changed", a->name);
}

uint64_t hash_of(const void *data, size_t bytes)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < bytes; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, (const char *)data + at, sizeof word);
        hash += random_bits(0, (int64_t)(at / sizeof word), word);
    }
    return hash;
}

uint64_t array_fingerprint(const array *a) { return hash_of(a->result.data, a->bytes - 2 * a->margin); }
