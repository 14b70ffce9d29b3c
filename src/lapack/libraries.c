#include "libraries.h"

#include <dlfcn.h>
#include <pthread.h>

/* ISO C has no cast from dlsym's result to a function pointer. */
#define FIND(function, library, name) (*(void **)&(function) = dlsym(library, name))

static libdlu dlu;
static openblas blas;

static void open_libdlu(void)
{
    void *library = dlopen(DLU_SONAME, RTLD_LAZY);
    if (!library) return;
    FIND(dlu.create, library, "dlu_create");
    FIND(dlu.destroy, library, "dlu_destroy");
    FIND(dlu.last_error, library, "dlu_last_error");
    FIND(dlu.getrf, library, "dlu_getrf");
    FIND(dlu.getrs, library, "dlu_getrs");
    FIND(dlu.gesv, library, "dlu_gesv");
    FIND(dlu.getri, library, "dlu_getri");
}

/* Looking in the library itself finds its getrf, where a plain call would come back to the drop-in. */
static void open_openblas(void)
{
    static const char *const names[][4] = {[DLU_F32] = {"sgetrf_", "sgetrs_", "sgesv_", "sgetri_"},
                                           [DLU_F64] = {"dgetrf_", "dgetrs_", "dgesv_", "dgetri_"},
                                           [DLU_COMPLEX_F32] = {"cgetrf_", "cgetrs_", "cgesv_", "cgetri_"},
                                           [DLU_COMPLEX_F64] = {"zgetrf_", "zgetrs_", "zgesv_", "zgetri_"}};
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY);
    if (!library) return;
    for (int type = DLU_F32; type <= DLU_COMPLEX_F64; type++) {
        FIND(blas.typed[type].getrf, library, names[type][0]);
        FIND(blas.typed[type].getrs, library, names[type][1]);
        FIND(blas.typed[type].gesv, library, names[type][2]);
        FIND(blas.typed[type].getri, library, names[type][3]);
    }
    FIND(blas.sasum, library, "cblas_sasum");
    FIND(blas.dasum, library, "cblas_dasum");
    FIND(blas.xerbla, RTLD_DEFAULT, "xerbla_");
    if (!blas.xerbla) FIND(blas.xerbla, library, "xerbla_");
}

const libdlu *load_libdlu(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_libdlu);
    return dlu.create ? &dlu : NULL;
}

const openblas *load_openblas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_openblas);
    return blas.xerbla ? &blas : NULL;
}
