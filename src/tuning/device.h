/* A GPU, as the choices for speed see it. */
#ifndef DLU_TUNING_DEVICE_H
#define DLU_TUNING_DEVICE_H

#include "base/matrix.h"

/* Queues that each run in order. The main lane is the caller's stream, and the others have priority. The
 * first LANE_COUNT compute; the copy lanes have no scratch, and take only copies and changes of layout. */
typedef enum lane { MAIN_LANE, PANEL_LANE, COPY_LANE_0, COPY_LANE_1, COPY_LANE_2, COPY_LANE_3 } lane;
#define LANE_COUNT 2
#define COPY_LANES 4
#define ALL_LANE_COUNT (LANE_COUNT + COPY_LANES)

typedef struct gpu_traits {
    int multiprocessors;
    int largest_cluster;       /* blocks of the panel kernel; 1 without clusters */
    bool slow_doubles;         /* at a small fraction of the rate of floats, as on graphics cards */
    bool is_hopper;            /* and so runs kernels/hopper/ */
    dlu_arithmetic arithmetic; /* as in the latest gpu_use_scratch */
} gpu_traits;

#endif
