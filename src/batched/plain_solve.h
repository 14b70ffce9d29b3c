/* Substitution on the CPU without BLAS, for triangles so small that calling it would take longer. */
#ifndef DLU_PLAIN_SOLVE_H
#define DLU_PLAIN_SOLVE_H

#include "getrs.h"

triangle_solver substitute_plainly;

#endif
