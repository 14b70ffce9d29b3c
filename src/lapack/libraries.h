/* libdlu and OpenBLAS, loaded privately on first use. Were they linked, a preload would put OpenBLAS ahead of
 * the program's own BLAS, and load cuBLAS into every process that inherits it. */
#ifndef DLU_LAPACK_LIBRARIES_H
#define DLU_LAPACK_LIBRARIES_H

#include <dlu.h>
#include <stddef.h>

typedef struct libdlu {
    __typeof__(&dlu_create) create;
    __typeof__(&dlu_destroy) destroy;
    __typeof__(&dlu_last_error) last_error;
    __typeof__(&dlu_getrf) getrf;
    __typeof__(&dlu_getrs) getrs;
    __typeof__(&dlu_gesv) gesv;
    __typeof__(&dlu_getri) getri;
} libdlu;

typedef struct openblas {
    struct { /* by dlu_type */
        void (*getrf)(const int *m, const int *n, void *A, const int *lda, int *ipiv, int *info);
        void (*getrs)(const char *trans, const int *n, const int *nrhs, const void *LU, const int *lda,
                      const int *ipiv, void *B, const int *ldb, int *info, size_t trans_length);
        void (*gesv)(const int *n, const int *nrhs, void *A, const int *lda, int *ipiv, void *B,
                     const int *ldb, int *info);
        void (*getri)(const int *n, void *LU, const int *lda, const int *ipiv, void *work, const int *lwork,
                      int *info);
    } typed[DLU_COMPLEX_F64 + 1];
    float (*sasum)(int n, const float *x, int step);
    double (*dasum)(int n, const double *x, int step);
    void (*xerbla)(const char *name, const int *position,
                   size_t name_length); /* the program's, if it has one */
} openblas;

/* NULL if the library cannot be loaded. */
const libdlu *load_libdlu(void);
const openblas *load_openblas(void);

#endif
