/* Moves matrices between the host and the device, beside the main stream's work.
 *
 * They go in pieces, which take the copy streams in turn. Each stream has a pinned slot, which the thread
 * pool fills or empties while the other streams' pieces cross the link, and a transpose buffer on the device
 * for pieces that change their layout. Transfers are not ordered among themselves. */
#ifndef DLU_RUNTIME_STAGING_H
#define DLU_RUNTIME_STAGING_H

#include "context.h"

/* What `device` holds goes to `download`, and `upload` takes its place. Either of these may be empty. Doing
 * both piece by piece keeps the link busy in both directions. */
typedef struct exchange {
    matrix device, download, upload;
} exchange;

typedef struct staging {
    const context *c;
    char *slots, *transpose_buffers; /* COPY_STREAMS of slot_bytes each, if there is a use for them */
    int64_t slot_bytes;

    int next;
    bool in_flight[COPY_STREAMS];
    exchange pending[COPY_STREAMS]; /* pieces that still need the thread pool */
} staging;

/* The host waits only for free slots. `kind` is the host matrices': PAGEABLE or PINNED. */
void queue_exchange(staging *s, exchange t, memory_kind kind);

void follow_main_stream(staging *s); /* later transfers come after what the main stream holds now */
void join_uploads(staging *s);       /* the main stream waits for the exchanges so far that only upload */
void finish_transfers(staging *s);   /* the host waits for all of them */

/* A whole copy to or from pageable memory, in order on the main stream. */
void staged_transfer(staging *s, matrix to, matrix from, bool downloads);

#endif
