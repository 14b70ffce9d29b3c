/* A program's own BLAS and LAPACK. */
#include "traps.h"

/* clang-format off */
#define TRAPS(t)                                                                          \
    TRAP(cblas_##t##gemm) TRAP(cblas_##t##gemv) TRAP(cblas_##t##trsm) TRAP(cblas_##t##trsv) \
    TRAP(t##gemm_) TRAP(t##gemv_) TRAP(t##trsm_) TRAP(t##trsv_) TRAP(t##laswp_) TRAP(t##lacn2_) \
    TRAP(t##copy_) TRAP(t##swap_) TRAP(t##scal_) TRAP(t##axpy_) TRAP(i##t##amax_)

TRAPS(s) TRAPS(d) TRAPS(c) TRAPS(z)
TRAP(sasum_) TRAP(dasum_) TRAP(slamch_) TRAP(dlamch_) TRAP(lsame_)
    /* clang-format on */
