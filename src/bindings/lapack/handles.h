/* The few handles that all of the program's threads share, and the end of their use when the process exits.
 */
#ifndef DLU_LAPACK_HANDLES_H
#define DLU_LAPACK_HANDLES_H

#include <dlu.h>
#include <stdbool.h>

/* Every use of libdlu or of the driver stands between these two, and exit waits for it. Once the process is
 * exiting the first is false, and there is nothing to end. */
bool begin_use(void);
void end_use(void);

/* For an exit by another thread than the main one. It must be called after CUDA has started. */
void watch_for_exit(void);

typedef struct purpose {
    int device;
    bool is_for_cpu;
    unsigned long long context; /* the id of the thread's CUDA context */
} purpose;

typedef struct shared_handle {
    dlu_handle *handle; /* NULL until its first user creates it */
    purpose purpose;
    bool is_taken;
    struct shared_handle *next;
} shared_handle;

/* Waits if the device's handles are all taken. NULL if there is no memory. */
shared_handle *take_handle(purpose p);
void give_back_handle(shared_handle *h);

#endif
