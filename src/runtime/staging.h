/* Moves matrices between the host and the device, beside the main lane's work.
 *
 * They go in pieces, which take the copy lanes in turn. Each lane has a pinned slot, which the crew fills or
 * empties while the other lanes' pieces cross the link, and a landing place on the device for pieces that
 * change their layout. Transfers are not ordered among themselves. */
#ifndef DLU_RUNTIME_STAGING_H
#define DLU_RUNTIME_STAGING_H

#include "base/thread_pool.h"
#include "gpu/gpu.h"

/* What `device` holds goes to `home`, and `source` takes its place. Either of these may be empty. Doing both
 * piece by piece keeps the link busy in both directions. */
typedef struct trade {
    matrix device, home, source;
} trade;

typedef struct ring {
    gpu *gpu;
    const failure *failure;
    crew *crew;
    char *slots, *landings; /* COPY_LANES of slot_bytes each, if there is a use for them */
    int64_t slot_bytes;

    int next;
    bool in_flight[COPY_LANES];
    trade pending[COPY_LANES]; /* pieces that still need the crew */
} ring;

/* The host waits only for free slots. `kind` is the host matrices': PAGEABLE or PINNED. */
void ring_trade(ring *r, trade t, memory_kind kind);

void ring_follow(ring *r); /* later transfers come after what the main lane holds now */
void ring_join(ring *r);   /* the main lane waits for the trades so far that have no home */
void ring_finish(ring *r); /* the host waits for all of them */

/* A whole copy to or from pageable memory, in order on the main lane. */
void ring_copy(ring *r, matrix to, matrix from, bool downloads);

#endif
