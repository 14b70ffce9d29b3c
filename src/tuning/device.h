/* A GPU, as the choices for speed see it. */
#ifndef DLU_TUNING_DEVICE_H
#define DLU_TUNING_DEVICE_H

#include "base/matrix.h"

/* The main stream is the caller's, and the others have priority. The copy streams have no scratch, and take
 * only copies and changes of layout. */
typedef enum stream_id { MAIN_STREAM, PANEL_STREAM, FIRST_COPY_STREAM } stream_id;
#define COMPUTE_STREAMS 2
#define COPY_STREAMS 4
#define ALL_STREAMS (COMPUTE_STREAMS + COPY_STREAMS)

/* What the device reports. */
typedef struct device_facts {
    int major; /* of its compute capability */
    int multiprocessors;
    int largest_cluster; /* blocks of the panel kernel; 1 if the device or the build has no clusters */
    int single_to_double_rate;
    int minor;
    int built_for; /* the major capability of the kernels that it runs */
} device_facts;

typedef struct device_profile {
    int multiprocessors, largest_cluster;

    /* Which kernels run there. */
    bool has_split_gemm;
    bool has_wgmma;   /* Hopper's products. Otherwise mma.sync takes split parts, and cuBLAS takes residues */
    float truncation; /* units of round-off that tensor cores lose, on average, from a stage of split parts */

    /* What pays. */
    bool has_slow_doubles; /* at a small fraction of the rate of floats, as on graphics cards */
    bool emulates_singles, emulates_doubles; /* by default */
    bool has_shared_to_spare;                /* for a copy of the panel kernel's registers */
    int64_t min_mixed_size;                  /* real rows, from which dlu_solve factors in single precision */
    int64_t mixed_size_per_column;           /* and how many it needs for each right-hand side */
} device_profile;

device_profile profile_of(device_facts facts);

#endif
