/* Stands for another version of OpenBLAS, such as a wheel's, which shares only inner names with libdlu's. */
#include "traps.h"

/* NOLINTBEGIN(misc-use-internal-linkage) */
EXPORTED void *gotoblas;
EXPORTED void gotoblas_init(void) {}
EXPORTED void gotoblas_quit(void) {}
/* NOLINTEND(misc-use-internal-linkage) */

TRAP(blas_memory_alloc)
TRAP(exec_blas)
TRAP(dlaswp_plus)
