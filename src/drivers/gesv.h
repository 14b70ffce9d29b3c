/* The driver of getrf, getrs and gesv. */
#ifndef DLU_DRIVERS_GESV_H
#define DLU_DRIVERS_GESV_H

#include "gesv_plan.h"

/* The whole path, from locate on. */
void run_gesv(context *c, lu_call *call);

/* Its two halves, for a call whose kinds are set. The second returns info if the call blocks. */
bool place_gesv(context *c, const lu_call *call, gesv_plan *plan);
int32_t compute_gesv(const context *c, const lu_call *call, const gesv_plan *plan);

#endif
