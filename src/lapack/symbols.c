/* The exported names: LAPACK's own, and those under which the SciPy and NumPy wheels call their copy of it.
 */
#include "serve.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

static int getrf(dlu_type type, int m, int n, void *A, int lda, int32_t *ipiv)
{
    return serve((request){GETRF, type, 'N', m, n, 0, lda, 0, A, NULL, ipiv, NULL, 0});
}

static int solve(routine which, dlu_type type, char trans, int n, int nrhs, void *A, int lda, int32_t *ipiv,
                 void *B, int ldb)
{
    return serve((request){which, type, (char)toupper((unsigned char)trans), n, n, nrhs, lda, ldb, A, B, ipiv,
                           NULL, 0});
}

static int getri(dlu_type type, int n, void *A, int lda, int32_t *ipiv, void *work, int lwork)
{
    return serve((request){GETRI, type, 'N', n, n, 0, lda, 0, A, NULL, ipiv, work, lwork});
}

/* A size that does not fit becomes a bad argument. */
static int narrow(int64_t size) { return size < 0 || size > INT_MAX ? -1 : (int)size; }

/* The pivots were written as 32-bit integers at the start of their own array. Passes info on. */
static int widen_pivots(int info, void *ipiv, int64_t count)
{
    for (int64_t i = count - 1; i >= 0 && info >= 0; i--) {
        const int64_t pivot = ((const int32_t *)ipiv)[i];
        memcpy((int64_t *)ipiv + i, &pivot, sizeof pivot);
    }
    return info;
}

/* clang-format off */
#define EXPORT_ROUTINES(x, type) \
    DLU_API void x##getrf_(int *m, int *n, void *A, int *lda, int *ipiv, int *info) \
    { *info = getrf(type, *m, *n, A, *lda, ipiv); } \
    DLU_API void x##getrs_(char *trans, int *n, int *nrhs, void *A, int *lda, int *ipiv, void *B, int *ldb, \
                           int *info) \
    { *info = solve(GETRS, type, *trans, *n, *nrhs, A, *lda, ipiv, B, *ldb); } \
    DLU_API void x##gesv_(int *n, int *nrhs, void *A, int *lda, int *ipiv, void *B, int *ldb, int *info) \
    { *info = solve(GESV, type, 'N', *n, *nrhs, A, *lda, ipiv, B, *ldb); } \
    DLU_API void x##getri_(int *n, void *A, int *lda, int *ipiv, void *work, int *lwork, int *info) \
    { *info = getri(type, *n, A, *lda, ipiv, work, *lwork); } \
    \
    DLU_API __typeof__(x##getrf_) scipy_##x##getrf_ __attribute__((alias(#x "getrf_"))); \
    DLU_API __typeof__(x##getrs_) scipy_##x##getrs_ __attribute__((alias(#x "getrs_"))); \
    DLU_API __typeof__(x##gesv_) scipy_##x##gesv_ __attribute__((alias(#x "gesv_"))); \
    DLU_API __typeof__(x##getri_) scipy_##x##getri_ __attribute__((alias(#x "getri_"))); \
    \
    DLU_API void scipy_##x##getrf_64_(int64_t *m, int64_t *n, void *A, int64_t *lda, void *ipiv, int64_t *info) \
    { *info = widen_pivots(getrf(type, narrow(*m), narrow(*n), A, narrow(*lda), ipiv), ipiv, *m < *n ? *m : *n); } \
    DLU_API void scipy_##x##gesv_64_(int64_t *n, int64_t *nrhs, void *A, int64_t *lda, void *ipiv, void *B, \
                                     int64_t *ldb, int64_t *info) \
    { *info = widen_pivots(solve(GESV, type, 'N', narrow(*n), narrow(*nrhs), A, narrow(*lda), ipiv, B, \
                                 narrow(*ldb)), ipiv, *n); }
/* clang-format on */

/* NOLINTBEGIN(misc-use-internal-linkage): their callers have no header */
EXPORT_ROUTINES(s, DLU_F32)
EXPORT_ROUTINES(d, DLU_F64)
EXPORT_ROUTINES(c, DLU_COMPLEX_F32)
EXPORT_ROUTINES(z, DLU_COMPLEX_F64)
/* NOLINTEND(misc-use-internal-linkage) */
