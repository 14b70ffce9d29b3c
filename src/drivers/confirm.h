/* Whether a matrix is as far from singular as its factors are. */
#ifndef DLU_DRIVERS_CONFIRM_H
#define DLU_DRIVERS_CONFIRM_H

#include "refine.h"

/* The rcond of the matrix itself, from that of its factors and from `witness`, the solution that showed the
 * norm of their inverse. It works in the refiner's first column, and keeps X. */
double confirm_rcond(const context *c, const refiner *v, const linear_system *system, matrix witness,
                     double rcond);

#endif
