#include "ring.h"

#include "cpu.h"
#include "host_tuning.h"

/* The crew's part of a trade: the slot is emptied into `home`, and filled from `source`. */
typedef struct handover {
    matrix slot, home, source; /* column-major */
    bool past_cache;
} handover;

static matrix part_of(matrix A, int64_t i, int64_t j, int64_t rows, int64_t cols)
{
    return is_empty(A) ? A : block(A, i, j, rows, cols);
}

/* A column of the slot is filled while emptying it has left it in the cache. */
static void hand_over_share(const void *context, int member, int members)
{
    const handover *h = context;
    const bool by_runs = h->slot.cols >= 4 * members;
    const int64_t length = by_runs ? h->slot.cols : h->slot.rows;
    const int64_t first = length * member / members, count = length * (member + 1) / members - first;
    const int64_t i = by_runs ? 0 : first, rows = by_runs ? h->slot.rows : count;
    const int64_t from = by_runs ? first : 0, end = by_runs ? first + count : h->slot.cols;
    const int64_t step = columns_in_cache(top(h->slot, rows));

    for (int64_t j = from; j < end; j += step) {
        const int64_t cols = least(step, end - j);
        const matrix slot = block(h->slot, i, j, rows, cols);
        (h->past_cache ? cpu_copy_past_cache : cpu_copy)(part_of(h->home, i, j, rows, cols), slot);
        if (!is_empty(h->source)) cpu_copy(slot, block(h->source, i, j, rows, cols));
    }
}

static void hand_over(const ring *r, matrix slot, trade t)
{
    const handover h = {slot, t.home, t.source, pays_to_bypass_cache(r->slot_bytes)};
    if (!has_failed(r->failure))
        run_crew(r->crew, (int)copy_threads(slot, crew_size(r->crew)), hand_over_share, &h);
}

static lane lane_of(int slot) { return (lane)(COPY_LANE_0 + slot); }

/* Column-major, like the host's side of every piece. */
static matrix in_place_of(const ring *r, char *places, int slot, matrix piece)
{
    piece.layout = DLU_COL_MAJOR;
    return packed_like(piece, places + slot * r->slot_bytes, 1);
}

static void cross_link(ring *r, int slot, matrix host, matrix device, bool downloads)
{
    if (is_empty(host)) return;
    const lane l = lane_of(slot);
    const bool turns = host.layout != device.layout;
    const matrix far = turns ? in_place_of(r, r->landings, slot, host) : device;

    r->in_flight[slot] = true;
    if (turns && downloads) gpu_change_layout(r->gpu, l, far, device);
    gpu_copy(r->gpu, l, downloads ? host : far, downloads ? far : host);
    if (turns && !downloads) gpu_change_layout(r->gpu, l, device, far);
}

/* Waits for the slot's lane, and does what is left of its trade. */
static void complete(ring *r, int slot)
{
    const trade t = r->pending[slot];
    if (r->in_flight[slot]) gpu_finish(r->gpu, lane_of(slot));
    r->in_flight[slot] = false;
    r->pending[slot] = (trade){0};
    if (is_empty(t.device)) return;

    const matrix place = in_place_of(r, r->slots, slot, t.device);
    hand_over(r, place, t);
    if (!is_empty(t.source)) cross_link(r, slot, place, t.device, false);
}

static int next_slot(ring *r)
{
    const int slot = r->next;
    r->next = (slot + 1) % COPY_LANES;
    return slot;
}

static void trade_pinned_piece(ring *r, trade t)
{
    const int slot = next_slot(r);
    cross_link(r, slot, t.home, t.device, true);
    cross_link(r, slot, t.source, t.device, false);
}

/* A download can queue behind its slot's upload, but an upload needs a slot that is at rest. */
static void trade_pageable_piece(ring *r, trade t)
{
    const bool downloads = !is_empty(t.home);
    int slot = 0;
    do {
        slot = next_slot(r);
        if (!downloads || !is_empty(r->pending[slot].device)) complete(r, slot);
    } while (!downloads && r->in_flight[slot]);

    r->pending[slot] = t;
    if (downloads)
        cross_link(r, slot, in_place_of(r, r->slots, slot, t.device), t.device, true);
    else
        complete(r, slot);
}

void ring_trade(ring *r, trade t, memory_kind kind)
{
    const matrix host = is_empty(t.home) ? t.source : t.home;
    if (is_empty(host)) return;
    if (host.layout == DLU_ROW_MAJOR)
        t = (trade){transposed(t.device), transposed(t.home), transposed(t.source)};
    const int64_t capacity = r->slot_bytes / element_bytes(host.type);
    const int64_t height = least(t.device.rows, capacity), width = capacity / height;
    for (int64_t j = 0; j < t.device.cols; j += width)
        for (int64_t i = 0; i < t.device.rows; i += height) {
            const int64_t rows = least(height, t.device.rows - i), cols = least(width, t.device.cols - j);
            const trade piece = {block(t.device, i, j, rows, cols), part_of(t.home, i, j, rows, cols),
                                 part_of(t.source, i, j, rows, cols)};
            (kind == PAGEABLE ? trade_pageable_piece : trade_pinned_piece)(r, piece);
        }
}

void ring_follow(ring *r)
{
    for (int slot = 0; slot < COPY_LANES; slot++) gpu_wait(r->gpu, lane_of(slot), MAIN_LANE);
}

void ring_join(ring *r)
{
    for (int slot = 0; slot < COPY_LANES; slot++)
        if (r->in_flight[slot]) gpu_wait(r->gpu, MAIN_LANE, lane_of(slot));
}

/* The first round may start uploads. */
void ring_finish(ring *r)
{
    for (int i = 0; i < 2 * COPY_LANES; i++) complete(r, next_slot(r));
}

void ring_copy(ring *r, matrix to, matrix from, bool downloads)
{
    gpu_finish(r->gpu, MAIN_LANE); /* its work may use either matrix */
    ring_trade(r, downloads ? (trade){from, .home = to} : (trade){to, .source = from}, PAGEABLE);
    ring_finish(r);
}
