/* A GPU, as the choices for speed see it. */
#ifndef DLU_TUNING_DEVICE_H
#define DLU_TUNING_DEVICE_H

#include "base/matrix.h"

/* Queues that each run in order. The main stream is the caller's stream, and the others have priority. The
 * first COMPUTE_STREAMS compute; the copy streams have no scratch, and take only copies and changes of
 * layout. */
typedef enum stream_id {
    MAIN_STREAM,
    PANEL_STREAM,
    COPY_STREAM_0,
    COPY_STREAM_1,
    COPY_STREAM_2,
    COPY_STREAM_3
} stream_id;
#define COMPUTE_STREAMS 2
#define COPY_STREAMS 4
#define ALL_STREAMS (COMPUTE_STREAMS + COPY_STREAMS)

typedef struct device_profile {
    int multiprocessors;
    int largest_cluster;       /* blocks of the panel kernel; 1 without clusters */
    bool slow_doubles;         /* at a small fraction of the rate of floats, as on graphics cards */
    bool is_hopper;            /* and so runs kernels/hopper/ */
    dlu_arithmetic arithmetic; /* as in the latest gpu_use_scratch */
} device_profile;

#endif
