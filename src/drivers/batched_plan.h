/* The workspace of a batch on the GPU. Pure functions. */
#ifndef DLU_DRIVERS_BATCHED_PLAN_H
#define DLU_DRIVERS_BATCHED_PLAN_H

#include "batched.h"

enum { SEARCHED_INFOS = 1 << 16 }; /* at a time, for the member that raised an alarm */

/* The members go through the device in groups, which take the streams in turn. */
typedef struct batch_plan {
    int64_t group, streams;
    bool staged[OPERAND_COUNT]; /* the work is done on a packed copy; also set for an info that is NULL */
    bool packs;                 /* there is enough pageable data to call for the thread pool */
    size_t bytes[AREA_COUNT];

    /* Offsets into a stream's share of an area. */
    size_t copy_at[OPERAND_COUNT], list_at[OPERAND_COUNT], product_lists_at, blas_at; /* device area */
    size_t slot_at[OPERAND_COUNT], alarm_at, searched_at;                             /* pinned area */
} batch_plan;

/* The fastest plan within `budget` bytes of device memory, or the smallest if there is none. */
batch_plan plan_batch(const batch_job *j, size_t budget);

#endif
