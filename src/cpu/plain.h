/* Plain loops on the CPU, in place and with any leading dimension. They are for work so small that BLAS or
 * tiles would take longer, and for what those cannot take. */
#ifndef DLU_CPU_PLAIN_H
#define DLU_CPU_PLAIN_H

#include "base/matrix.h"

/* P A = L U, for A no wider than it is tall. */
void cpu_getf2(matrix A, pivots p);

/* B = T \ B, for any diagonal. A zero there is passed over. */
void cpu_plain_trsm(triangle T, matrix B);

#endif
