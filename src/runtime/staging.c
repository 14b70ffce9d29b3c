#include "staging.h"

#include "cpu/operations.h"
#include "tuning/host.h"

/* The thread pool's part of an exchange: the slot is emptied into `download`, and filled from `upload`. */
typedef struct host_copy {
    exchange piece; /* with the slot in the device's place */
    bool past_cache;
    atomic_int *taken; /* portions */
} host_copy;

/* Of the pieces of at most `bytes` that a column-major exchange is cut into; empty after the last. */
static exchange piece_of(exchange t, int64_t bytes, int64_t index)
{
    const int64_t capacity = bytes / element_bytes(t.device.type);
    const int64_t height = imin(t.device.rows, capacity), width = capacity / height;
    const int64_t down = ceil_div(t.device.rows, height), i = index % down * height, j = index / down * width;
    if (j >= t.device.cols) return (exchange){0};

    const int64_t rows = imin(height, t.device.rows - i), cols = imin(width, t.device.cols - j);
    return (exchange){block(t.device, i, j, rows, cols),
                      is_empty(t.download) ? t.download : block(t.download, i, j, rows, cols),
                      is_empty(t.upload) ? t.upload : block(t.upload, i, j, rows, cols)};
}

/* Threads take portions as they become free, so that a slow one delays nobody. */
static void copy_portions(const void *copy, int thread, int threads)
{
    const host_copy *h = copy;
    const int64_t bytes = portion_bytes(h->piece.device, threads);
    (void)thread;
    for (exchange t; t = piece_of(h->piece, bytes, (*h->taken)++), !is_empty(t.device);) {
        const bool fills_only = is_empty(t.download); /* or else emptying the slot has left it in the cache */
        if (!fills_only) (h->past_cache ? cpu_copy_past_cache : cpu_copy)(t.download, t.device);
        if (!is_empty(t.upload))
            (h->past_cache && fills_only ? cpu_copy_past_cache : cpu_copy)(t.device, t.upload);
    }
}

static void copy_on_host(const staging *s, matrix slot, exchange t)
{
    atomic_int taken = 0;
    const host_copy h = {{slot, t.download, t.upload}, pays_to_bypass_cache(s->slot_bytes), &taken};
    if (is_sound(s->c))
        run_on_threads(s->c->handle->pool, (int)copy_threads(slot, pool_size(s->c->handle->pool)),
                       copy_portions, &h);
}

/* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): only the first has a name */
static stream_id stream_of(int slot) { return (stream_id)(FIRST_COPY_STREAM + slot); }

/* Column-major, like the host's side of every piece. */
static matrix buffer_of(const staging *s, char *buffers, int slot, matrix piece)
{
    piece.layout = DLU_COL_MAJOR;
    return packed_like(piece, buffers + slot * s->slot_bytes, 1);
}

static void cross_link(staging *s, int slot, matrix host, matrix device, bool downloads)
{
    if (is_empty(host)) return;
    const stream_id id = stream_of(slot);
    const bool transposes = host.layout != device.layout;
    const matrix on_device = transposes ? buffer_of(s, s->transpose_buffers, slot, host) : device;

    s->in_flight[slot] = true;
    if (transposes && downloads) gpu_change_layout(s->c->gpu, id, on_device, device);
    gpu_copy(s->c->gpu, id, downloads ? host : on_device, downloads ? on_device : host);
    if (transposes && !downloads) gpu_change_layout(s->c->gpu, id, device, on_device);
}

/* Waits for the slot's stream, and does what is left of its exchange. */
static void complete(staging *s, int slot)
{
    const exchange t = s->pending[slot];
    if (s->in_flight[slot]) gpu_finish(s->c->gpu, stream_of(slot));
    s->in_flight[slot] = false;
    s->pending[slot] = (exchange){0};
    if (is_empty(t.device)) return;

    const matrix buffer = buffer_of(s, s->slots, slot, t.device);
    copy_on_host(s, buffer, t);
    if (!is_empty(t.upload)) cross_link(s, slot, buffer, t.device, false);
}

static int next_slot(staging *s)
{
    const int slot = s->next;
    s->next = (slot + 1) % COPY_STREAMS;
    return slot;
}

static void exchange_pinned_piece(staging *s, exchange t)
{
    const int slot = next_slot(s);
    cross_link(s, slot, t.download, t.device, true);
    cross_link(s, slot, t.upload, t.device, false);
}

/* A download can queue behind its slot's upload, but an upload needs a slot that is at rest. */
static void exchange_pageable_piece(staging *s, exchange t)
{
    const bool downloads = !is_empty(t.download);
    int slot = 0;
    do {
        slot = next_slot(s);
        if (!downloads || !is_empty(s->pending[slot].device)) complete(s, slot);
    } while (!downloads && s->in_flight[slot]);

    s->pending[slot] = t;
    if (downloads)
        cross_link(s, slot, buffer_of(s, s->slots, slot, t.device), t.device, true);
    else
        complete(s, slot);
}

void queue_exchange(staging *s, exchange t, memory_kind kind)
{
    const matrix host = is_empty(t.download) ? t.upload : t.download;
    if (is_empty(host)) return;
    if (host.layout == DLU_ROW_MAJOR)
        t = (exchange){transposed(t.device), transposed(t.download), transposed(t.upload)};
    exchange piece;
    for (int64_t i = 0; piece = piece_of(t, s->slot_bytes, i), !is_empty(piece.device); i++)
        (kind == PAGEABLE ? exchange_pageable_piece : exchange_pinned_piece)(s, piece);
}

void follow_main_stream(staging *s)
{
    for (int slot = 0; slot < COPY_STREAMS; slot++) gpu_wait(s->c->gpu, stream_of(slot), MAIN_STREAM);
}

void join_uploads(staging *s)
{
    for (int slot = 0; slot < COPY_STREAMS; slot++)
        if (s->in_flight[slot]) gpu_wait(s->c->gpu, MAIN_STREAM, stream_of(slot));
}

/* The first round may start uploads. */
void finish_transfers(staging *s)
{
    for (int i = 0; i < 2 * COPY_STREAMS; i++) complete(s, next_slot(s));
}

void staged_transfer(staging *s, matrix to, matrix from, bool downloads)
{
    gpu_finish(s->c->gpu, MAIN_STREAM); /* its work may use either matrix */
    queue_exchange(s, downloads ? (exchange){from, .download = to} : (exchange){to, .upload = from},
                   PAGEABLE);
    finish_transfers(s);
}
