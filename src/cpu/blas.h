/* The BLAS that libdlu was built for. libdlu is not linked to it, since a call by name would go to the first
 * library in the process that has the name, whose integers may be 64-bit. */
#ifndef DLU_CPU_BLAS_H
#define DLU_CPU_BLAS_H

#include "base/failure.h"

/* The CBLAS standard fixes these, but not the name of the header that has them. */
typedef enum { CblasRowMajor = 101, CblasColMajor } CBLAS_ORDER;
typedef enum { CblasNoTrans = 111, CblasTrans, CblasConjTrans } CBLAS_TRANSPOSE;
typedef enum { CblasUpper = 121, CblasLower } CBLAS_UPLO;
typedef enum { CblasNonUnit = 131, CblasUnit } CBLAS_DIAG;
typedef enum { CblasLeft = 141, CblasRight } CBLAS_SIDE;

#define DECLARE_ROUTINES(t, scalar)                                                                          \
    void cblas_##t##gemm(CBLAS_ORDER, CBLAS_TRANSPOSE, CBLAS_TRANSPOSE, int m, int n, int k, scalar alpha,   \
                         const void *A, int lda, const void *B, int ldb, scalar beta, void *C, int ldc);     \
    void cblas_##t##trsm(CBLAS_ORDER, CBLAS_SIDE, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, int m, int n,     \
                         scalar alpha, const void *A, int lda, void *B, int ldb);                            \
    void cblas_##t##trsv(CBLAS_ORDER, CBLAS_UPLO, CBLAS_TRANSPOSE, CBLAS_DIAG, int n, const void *A,         \
                         int lda, void *x, int incx);                                                        \
    void t##laswp_(const int *n, void *A, const int *lda, const int *k1, const int *k2, const int32_t *ipiv, \
                   const int *incx);
DECLARE_ROUTINES(s, float)
DECLARE_ROUTINES(d, double)
DECLARE_ROUTINES(c, const float *)
DECLARE_ROUTINES(z, const double *)

/* In OpenBLAS these call no other BLAS or LAPACK routine by its public name. Most of LAPACK does. */
#define FOR_EACH_ROUTINE(X, t) X(cblas_##t##gemm) X(cblas_##t##trsm) X(cblas_##t##trsv) X(t##laswp_)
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

/* As the program or its environment has set it; 0 for any library but OpenBLAS. */
int cpu_blas_threads(void);

/* clang-format off */
/* Calls the type's routine, whose letter follows `prefix`. The arguments may use `one` and `minus_one`. */
#define CALL_BLAS(type, prefix, routine, ...) \
    do switch (type) { \
        BLAS_CASE(DLU_F32, prefix##s##routine, float, one = 1, minus_one = -1, __VA_ARGS__) \
        BLAS_CASE(DLU_F64, prefix##d##routine, double, one = 1, minus_one = -1, __VA_ARGS__) \
        BLAS_CASE(DLU_COMPLEX_F32, prefix##c##routine, float, one[2] = {1}, minus_one[2] = {-1}, __VA_ARGS__) \
        BLAS_CASE(DLU_COMPLEX_F64, prefix##z##routine, double, one[2] = {1}, minus_one[2] = {-1}, __VA_ARGS__) \
    } while (0)
#define BLAS_CASE(type, name, real, first, second, ...) \
    case type: { __attribute__((unused)) const real first, second; cpu_blas()->name(__VA_ARGS__); } break;
/* clang-format on */

#endif
