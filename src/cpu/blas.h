/* The BLAS that libdlu was built for. libdlu is not linked to it, since a call by name would go to the first
 * library in the process that has the name, whose integers may be 64-bit. */
#ifndef DLU_CPU_BLAS_H
#define DLU_CPU_BLAS_H

#include "base/failure.h"

#include <cblas.h>

typedef void laswp_function(const int *n, void *A, const int *lda, const int *k1, const int *k2,
                            const int32_t *ipiv, const int *incx);
laswp_function slaswp_, dlaswp_, claswp_, zlaswp_;

/* In OpenBLAS these call no other BLAS or LAPACK routine by its public name. Most of LAPACK does. */
#define FOR_EACH_ROUTINE(X, t)                                                                               \
    X(cblas_##t##gemm) X(cblas_##t##gemv) X(cblas_##t##trsm) X(cblas_##t##trsv) X(t##laswp_)
#define FOR_EACH_BLAS_FUNCTION(X)                                                                            \
    FOR_EACH_ROUTINE(X, s) FOR_EACH_ROUTINE(X, d) FOR_EACH_ROUTINE(X, c) FOR_EACH_ROUTINE(X, z)

#define POINTER_TO(name) __typeof__(name) *(name);
typedef struct blas_functions {
    FOR_EACH_BLAS_FUNCTION(POINTER_TO)
} blas_functions;

/* The first use of either loads the library, for the life of the process. A call that works on the CPU must
 * pass the check before it writes anything. */
bool check_cpu_blas(failure *f);
const blas_functions *cpu_blas(void);

#endif
