#include "staging.h"

#include "cpu/operations.h"
#include "tuning/host.h"

/* The crew's part of a trade: the slot is emptied into `home`, and filled from `source`. */
typedef struct handover {
    trade piece; /* with the slot in the device's place */
    bool past_cache;
    atomic_int *taken; /* portions */
} handover;

/* Of the pieces of at most `bytes` that a column-major trade is cut into; empty after the last. */
static trade piece_of(trade t, int64_t bytes, int64_t index)
{
    const int64_t capacity = bytes / element_bytes(t.device.type);
    const int64_t height = least(t.device.rows, capacity), width = capacity / height;
    const int64_t down = pieces(t.device.rows, height), i = index % down * height, j = index / down * width;
    if (j >= t.device.cols) return (trade){0};

    const int64_t rows = least(height, t.device.rows - i), cols = least(width, t.device.cols - j);
    return (trade){block(t.device, i, j, rows, cols),
                   is_empty(t.home) ? t.home : block(t.home, i, j, rows, cols),
                   is_empty(t.source) ? t.source : block(t.source, i, j, rows, cols)};
}

/* Members take portions as they become free, so that a slow one delays nobody. */
static void hand_over_portions(const void *context, int member, int members)
{
    const handover *h = context;
    const int64_t bytes = portion_bytes(h->piece.device, members);
    (void)member;
    for (trade t; t = piece_of(h->piece, bytes, (*h->taken)++), !is_empty(t.device);) {
        const bool fills_only = is_empty(t.home); /* or else emptying the slot has left it in the cache */
        if (!fills_only) (h->past_cache ? cpu_copy_past_cache : cpu_copy)(t.home, t.device);
        if (!is_empty(t.source))
            (h->past_cache && fills_only ? cpu_copy_past_cache : cpu_copy)(t.device, t.source);
    }
}

static void hand_over(const ring *r, matrix slot, trade t)
{
    atomic_int taken = 0;
    const handover h = {{slot, t.home, t.source}, pays_to_bypass_cache(r->slot_bytes), &taken};
    if (!has_failed(r->failure))
        run_crew(r->crew, (int)copy_threads(slot, crew_size(r->crew)), hand_over_portions, &h);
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
    trade piece;
    for (int64_t i = 0; piece = piece_of(t, r->slot_bytes, i), !is_empty(piece.device); i++)
        (kind == PAGEABLE ? trade_pageable_piece : trade_pinned_piece)(r, piece);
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
