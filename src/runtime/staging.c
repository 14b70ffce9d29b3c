#include "staging.h"

#include "cpu/operations.h"
#include "tuning/host.h"

/* The thread pool's part of an exchange: the slot is emptied into `home`, and filled from `source`. */
typedef struct handover {
    exchange piece; /* with the slot in the device's place */
    bool past_cache;
    atomic_int *taken; /* portions */
} handover;

/* Of the pieces of at most `bytes` that a column-major exchange is cut into; empty after the last. */
static exchange piece_of(exchange t, int64_t bytes, int64_t index)
{
    const int64_t capacity = bytes / element_bytes(t.device.type);
    const int64_t height = imin(t.device.rows, capacity), width = capacity / height;
    const int64_t down = ceil_div(t.device.rows, height), i = index % down * height, j = index / down * width;
    if (j >= t.device.cols) return (exchange){0};

    const int64_t rows = imin(height, t.device.rows - i), cols = imin(width, t.device.cols - j);
    return (exchange){block(t.device, i, j, rows, cols),
                      is_empty(t.home) ? t.home : block(t.home, i, j, rows, cols),
                      is_empty(t.source) ? t.source : block(t.source, i, j, rows, cols)};
}

/* Members take portions as they become free, so that a slow one delays nobody. */
static void hand_over_portions(const void *context, int thread, int threads)
{
    const handover *h = context;
    const int64_t bytes = portion_bytes(h->piece.device, threads);
    (void)thread;
    for (exchange t; t = piece_of(h->piece, bytes, (*h->taken)++), !is_empty(t.device);) {
        const bool fills_only = is_empty(t.home); /* or else emptying the slot has left it in the cache */
        if (!fills_only) (h->past_cache ? cpu_copy_past_cache : cpu_copy)(t.home, t.device);
        if (!is_empty(t.source))
            (h->past_cache && fills_only ? cpu_copy_past_cache : cpu_copy)(t.device, t.source);
    }
}

static void hand_over(const staging *r, matrix slot, exchange t)
{
    atomic_int taken = 0;
    const handover h = {{slot, t.home, t.source}, pays_to_bypass_cache(r->slot_bytes), &taken};
    if (!has_failed(r->failure))
        run_on_threads(r->pool, (int)copy_threads(slot, pool_size(r->pool)), hand_over_portions, &h);
}

static stream_id stream_of(int slot) { return (stream_id)(COPY_STREAM_0 + slot); }

/* Column-major, like the host's side of every piece. */
static matrix in_place_of(const staging *r, char *places, int slot, matrix piece)
{
    piece.layout = DLU_COL_MAJOR;
    return packed_like(piece, places + slot * r->slot_bytes, 1);
}

static void cross_link(staging *r, int slot, matrix host, matrix device, bool downloads)
{
    if (is_empty(host)) return;
    const stream_id id = stream_of(slot);
    const bool transposes = host.layout != device.layout;
    const matrix far = transposes ? in_place_of(r, r->transpose_buffers, slot, host) : device;

    r->in_flight[slot] = true;
    if (transposes && downloads) gpu_change_layout(r->gpu, id, far, device);
    gpu_copy(r->gpu, id, downloads ? host : far, downloads ? far : host);
    if (transposes && !downloads) gpu_change_layout(r->gpu, id, device, far);
}

/* Waits for the slot's stream, and does what is left of its exchange. */
static void complete(staging *r, int slot)
{
    const exchange t = r->pending[slot];
    if (r->in_flight[slot]) gpu_finish(r->gpu, stream_of(slot));
    r->in_flight[slot] = false;
    r->pending[slot] = (exchange){0};
    if (is_empty(t.device)) return;

    const matrix place = in_place_of(r, r->slots, slot, t.device);
    hand_over(r, place, t);
    if (!is_empty(t.source)) cross_link(r, slot, place, t.device, false);
}

static int next_slot(staging *r)
{
    const int slot = r->next;
    r->next = (slot + 1) % COPY_STREAMS;
    return slot;
}

static void exchange_pinned_piece(staging *r, exchange t)
{
    const int slot = next_slot(r);
    cross_link(r, slot, t.home, t.device, true);
    cross_link(r, slot, t.source, t.device, false);
}

/* A download can queue behind its slot's upload, but an upload needs a slot that is at rest. */
static void exchange_pageable_piece(staging *r, exchange t)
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

void queue_exchange(staging *r, exchange t, memory_kind kind)
{
    const matrix host = is_empty(t.home) ? t.source : t.home;
    if (is_empty(host)) return;
    if (host.layout == DLU_ROW_MAJOR)
        t = (exchange){transposed(t.device), transposed(t.home), transposed(t.source)};
    exchange piece;
    for (int64_t i = 0; piece = piece_of(t, r->slot_bytes, i), !is_empty(piece.device); i++)
        (kind == PAGEABLE ? exchange_pageable_piece : exchange_pinned_piece)(r, piece);
}

void follow_main_stream(staging *r)
{
    for (int slot = 0; slot < COPY_STREAMS; slot++) gpu_wait(r->gpu, stream_of(slot), MAIN_STREAM);
}

void join_uploads(staging *r)
{
    for (int slot = 0; slot < COPY_STREAMS; slot++)
        if (r->in_flight[slot]) gpu_wait(r->gpu, MAIN_STREAM, stream_of(slot));
}

/* The first round may start uploads. */
void finish_transfers(staging *r)
{
    for (int i = 0; i < 2 * COPY_STREAMS; i++) complete(r, next_slot(r));
}

void staged_transfer(staging *r, matrix to, matrix from, bool downloads)
{
    gpu_finish(r->gpu, MAIN_STREAM); /* its work may use either matrix */
    queue_exchange(r, downloads ? (exchange){from, .home = to} : (exchange){to, .source = from}, PAGEABLE);
    finish_transfers(r);
}
