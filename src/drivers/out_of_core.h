/* getrf and getrs for a matrix that lives on the host, and passes through the device while that works. */
#ifndef DLU_DRIVERS_OUT_OF_CORE_H
#define DLU_DRIVERS_OUT_OF_CORE_H

#include "lu/getrf.h"
#include "runtime/progress.h"
#include "runtime/staging.h"

typedef struct out_of_core {
    staging staging;
    executor main;
    memory_kind kind; /* of the matrix */
    progress progress;

    /* For two panels of the factors: one arrives while the other is in use. */
    char *panel_buffers[2];
    int64_t panel_cols;
    int next_buffer;
    int32_t *host_pivots; /* pinned, for all of ipiv */

    /* A copy of B on the device, or empty. It meets L as that passes for the last slab, and then that slab's
     * U. Afterwards this is its rows that are still to be solved for. */
    matrix resident_B;
} out_of_core;

/* Starts the upload of a panel to the panel buffer that the last but one had. */
static inline matrix fetch_panel(out_of_core *s, matrix panel)
{
    const bool conjugated = panel.conjugated;
    panel.conjugated = false;
    matrix copy = staged_copy(panel, s->panel_buffers[s->next_buffer]);
    queue_exchange(&s->staging, (exchange){copy, .upload = panel}, s->kind);
    s->next_buffer = !s->next_buffer;
    copy.conjugated = conjugated;
    return copy;
}

/* Both need the main stream to be idle, and take pivots on the device. */

/* A goes through `slab`, which has its height and either layout. If that holds all of A, the factors stay
 * there too; if not, the panel buffers and host_pivots are needed. */
void getrf_out_of_core(out_of_core *all, const getrf_setup *setup, matrix A, matrix slab, pivots p);

/* B is on the device. If it is the resident B, it has only the earlier slabs' U left to meet. */
void getrs_out_of_core(out_of_core *s, dlu_trans trans, matrix LU, pivots p, matrix B);

#endif
