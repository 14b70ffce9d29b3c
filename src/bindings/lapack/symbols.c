/* The exported names: LAPACK's own, those that say that their integers have 64 bits, and both again with the
 * prefix of the SciPy and NumPy wheels. */
#include "serve.h"

/* clang-format off */
#define INTEGER(pointer) get_integer(own.is_ilp64, pointer, 0)
#define SERVE(routine, type, says_64, ...) { \
    static symbol s = {__func__, routine, .is_ilp64 = (says_64)}; \
    const void *caller = __builtin_return_address(0); \
    const own_lapack own = find_own_lapack(&s, caller); \
    serve(&(request){routine, type, .n = INTEGER(n), .A = A, .lda = INTEGER(lda), .ipiv = ipiv, \
                     .info = info, .is_ilp64 = own.is_ilp64, .return_address = caller, __VA_ARGS__}, own); }

#define EXPORT_ROUTINES(prefix, suffix, type, says_64) \
    DLU_API void prefix##getrf##suffix(void *m, void *n, void *A, void *lda, void *ipiv, void *info) \
    SERVE(GETRF, type, says_64, .m = INTEGER(m)) \
    DLU_API void prefix##getrs##suffix(char *trans, void *n, void *nrhs, void *A, void *lda, void *ipiv, \
                                       void *B, void *ldb, void *info) \
    SERVE(GETRS, type, says_64, .m = INTEGER(n), .nrhs = INTEGER(nrhs), .B = B, .ldb = INTEGER(ldb), \
          .trans = *trans) \
    DLU_API void prefix##gesv##suffix(void *n, void *nrhs, void *A, void *lda, void *ipiv, void *B, \
                                      void *ldb, void *info) \
    SERVE(GESV, type, says_64, .m = INTEGER(n), .nrhs = INTEGER(nrhs), .B = B, .ldb = INTEGER(ldb)) \
    DLU_API void prefix##getri##suffix(void *n, void *A, void *lda, void *ipiv, void *work, void *lwork, \
                                       void *info) \
    SERVE(GETRI, type, says_64, .m = INTEGER(n), .work = work, .lwork = INTEGER(lwork))

#define EXPORT_TYPE(x, type) \
    EXPORT_ROUTINES(x, _, type, false) EXPORT_ROUTINES(scipy_##x, _, type, false) \
    EXPORT_ROUTINES(x, _64_, type, true) EXPORT_ROUTINES(scipy_##x, _64_, type, true)
/* clang-format on */

/* NOLINTBEGIN(misc-use-internal-linkage): their callers have no header */
EXPORT_TYPE(s, DLU_F32)
EXPORT_TYPE(d, DLU_F64)
EXPORT_TYPE(c, DLU_COMPLEX_F32)
EXPORT_TYPE(z, DLU_COMPLEX_F64)
/* NOLINTEND(misc-use-internal-linkage) */
