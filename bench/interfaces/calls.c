#include "interface.h"
#include "util.h"

#include <dlfcn.h>
#include <dlu.h>
#include <lapack.h>

typedef struct lapack {
    __typeof__(&dgetrf_) getrf;
    __typeof__(&dgetrs_) getrs;
    __typeof__(&dgesv_) gesv;
} lapack;

static int call_lapack(const lapack *l, routine r, int n, double *A, int *ipiv, double *b)
{
    const int one = 1;
    int info = 0;
    if (r == GETRF) l->getrf(&n, &n, A, &n, ipiv, &info);
    if (r == GETRS) l->getrs("N", &n, &one, A, &n, ipiv, b, &n, &info, 1);
    if (r == GESV) l->gesv(&n, &one, A, &n, ipiv, b, &n, &info);
    return info;
}

int call_drop_in(routine r, int n, double *A, int *ipiv, double *b)
{
    static const lapack linked = {dgetrf_, dgetrs_, dgesv_};
    return call_lapack(&linked, r, n, A, ipiv, b);
}

int call_openblas(routine r, int n, double *A, int *ipiv, double *b)
{
    static lapack own;
    if (!own.getrf) {
        void *library = dlopen("libopenblas.so.0", RTLD_NOW);
        if (!library) die("%s", dlerror());
        *(void **)&own.getrf = dlsym(library, "dgetrf_");
        *(void **)&own.getrs = dlsym(library, "dgetrs_");
        *(void **)&own.gesv = dlsym(library, "dgesv_");
    }
    return call_lapack(&own, r, n, A, ipiv, b);
}

int call_c(routine r, int n, double *A, int *ipiv, double *b)
{
    static dlu_handle *h;
    if (!h && dlu_create(&h, DLU_CURRENT_DEVICE) != DLU_OK) die("%s", dlu_last_error(NULL));
    if (r == GETRF) return dlu_dgetrf(h, n, n, A, n, ipiv, NULL, NULL);
    if (r == GETRS) return dlu_dgetrs(h, DLU_NO_TRANS, n, 1, A, n, ipiv, b, n, NULL, NULL);
    return dlu_dgesv(h, n, 1, A, n, ipiv, b, n, NULL, NULL);
}
