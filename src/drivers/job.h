/* A call under way: call.c prepares it, and compute.c carries it out. */
#ifndef DLU_DRIVERS_JOB_H
#define DLU_DRIVERS_JOB_H

#include "gesv_plan.h"
#include "runtime/handle.h"

typedef struct job {
    dlu_handle *handle;
    const call *call;
    memory_kind kinds[OPERAND_COUNT];
    bool blocks;              /* returns only when done, with a status that reflects info */
    bool began_gpu;           /* gpu_end is owed */
    bool spares_careful_room; /* it is a step of a call that has matrices there, on the device */
    plan plan;
} job;

/* Chooses the mode and the plan, begins the GPU if need be, and reserves all that the plan names. */
bool prepare(job *j);

/* Hands a prepared job's scratch to the GPU's operations. */
void lend_scratch(const job *j);

/* Returns info if the job blocks. All that the plan names must be there. */
int32_t compute(const job *j);

#endif
