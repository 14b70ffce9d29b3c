#include "interface.h"
#include "util.h"

#include <dlfcn.h>
#include <lapack.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

/* Linking it would capture the OpenBLAS peer's calls in the other subcommands. Nor will dlopen do: the
 * drop-in hands small calls on only to a LAPACK that comes after it. */
void preload_drop_in(char **argv)
{
    const char *others = getenv("LD_PRELOAD");
    if (others && strstr(others, DROP_IN)) {
        unsetenv("LD_PRELOAD"); /* MPI's daemon, which PETSc starts, would not find it */
        return;
    }
    char *list = NULL;
    if (asprintf(&list, "%s %s", others ? others : "", DROP_IN) >= 0 && setenv("LD_PRELOAD", list, 1) == 0)
        execv("/proc/self/exe", argv);
    die("cannot restart with %s preloaded", DROP_IN);
}

int call_drop_in(routine r, int n, double *A, int *ipiv, double *b)
{
    static const lapack preloaded = {dgetrf_, dgetrs_, dgesv_};
    return call_lapack(&preloaded, r, n, A, ipiv, b);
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
    if (!h) h = new_handle();
    if (r == GETRF) return dlu_dgetrf(h, n, n, A, n, ipiv, NULL, NULL);
    if (r == GETRS) return dlu_dgetrs(h, DLU_NO_TRANS, n, 1, A, n, ipiv, b, n, NULL, NULL);
    return dlu_dgesv(h, n, 1, A, n, ipiv, b, n, NULL, NULL);
}
