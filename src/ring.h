/* Moves matrices between the host and the device, beside the main lane's work.
 *
 * They go in pieces, which take the copy lanes in turn. Each lane has a pinned slot, which the crew fills or
 * empties while the other lanes' pieces cross the link, and a landing place on the device for pieces that
 * change their layout. Transfers are not ordered among themselves. */
#ifndef DLU_RING_H
#define DLU_RING_H

#include "crew.h"
#include "gpu.h"

typedef struct ring {
    gpu *gpu;
    const failure *failure;
    crew *crew;
    char *slots, *landings; /* COPY_LANES of slot_bytes each, if there is a use for them */
    int64_t slot_bytes;

    int next;
    bool in_flight[COPY_LANES];
    matrix destination[COPY_LANES]; /* of a slot's contents; empty for an upload */
} ring;

/* The host waits only for free slots. `kind` is the host matrix's: PAGEABLE or PINNED. */
void ring_upload(ring *r, matrix device, matrix host, memory_kind kind);
void ring_download(ring *r, matrix host, matrix device, memory_kind kind);

void ring_follow(ring *r); /* later transfers come after what the main lane holds now */
void ring_join(ring *r);   /* the main lane waits for the transfers so far */
void ring_finish(ring *r); /* the host does; only then are downloads complete */

/* A whole copy to or from pageable memory, in order on the main lane. */
void ring_copy(ring *r, matrix to, matrix from, bool downloads);

#endif
