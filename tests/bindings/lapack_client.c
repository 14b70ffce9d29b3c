/* A library that calls the LAPACK it is linked with, whose integers have 64 bits under LAPACK_ILP64. */
#include "support/report.h"

#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <lapack.h>

#define EXPORTED __attribute__((visibility("default")))

enum { LARGE = 400, COLUMNS = 128, JUNK = -7 };

/* Twice a cyclic shift: every pivot moves a row, and all arithmetic is exact. */
static void fill(lapack_int n, double *A, double *B, lapack_int *ipiv)
{
    memset(A, 0, sizeof *A * (size_t)(n * n));
    for (lapack_int j = 0; j < n; j++) A[(j + 1) % n + j * n] = 2;
    for (lapack_int i = 0; i < n * COLUMNS; i++) B[i] = 2 * (double)(i % n);
    for (lapack_int i = 0; i <= n; i++) ipiv[i] = JUNK;
}

static bool is_solved(lapack_int n, const double *X, const lapack_int *ipiv)
{
    bool right = ipiv[n - 1] == n && ipiv[n] == JUNK;
    for (lapack_int i = 0; i < n - 1; i++) right &= ipiv[i] == i + 2;
    for (lapack_int i = 0; i < n * COLUMNS; i++) right &= X[i] == (double)((i + 1) % n);
    return right;
}

static void all_routines(lapack_int n)
{
    static double A[LARGE * LARGE], B[LARGE * COLUMNS], work[LARGE];
    const lapack_int nrhs = COLUMNS;
    lapack_int ipiv[LARGE + 1], info[] = {JUNK, JUNK, JUNK, JUNK, JUNK};
    name_case("%zu-bit integers, n = %d", 8 * sizeof n, (int)n);
    feclearexcept(FE_ALL_EXCEPT);

    fill(n, A, B, ipiv);
    LAPACK_dgesv(&n, &nrhs, A, &n, ipiv, B, &n, &info[3]);
    CHECK(is_solved(n, B, ipiv));
    fill(n, A, B, ipiv);
    LAPACK_dgetrf(&n, &n, A, &n, ipiv, &info[2]);
    LAPACK_dgetrs("n", &n, &nrhs, A, &n, ipiv, B, &n, &info[1]);
    CHECK(is_solved(n, B, ipiv));
    /* LAPACKs round by themselves in getri, and in choosing large blocks. */
    CHECK(!fetestexcept(n == LARGE ? FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW : FE_ALL_EXCEPT));
    LAPACK_dgetri(&n, A, &n, ipiv, work, &n, &info[0]);
    for (lapack_int i = 0; i < n * n; i++) CHECK(A[i] == (i / n == (i % n + 1) % n ? 0.5 : 0));
    CHECK(info[0] == 0 && info[1] == 0 && info[2] == 0 && info[3] == 0 && info[4] == JUNK);

    A[0] = 0; /* LAPACK's getrs divides by it */
    LAPACK_dgetrs("N", &n, &nrhs, A, &n, ipiv, B, &n, &info[0]);
    CHECK(info[0] == 0 && !isfinite(B[0]));
}

/* Even where that LAPACK is wrong, as OpenBLAS is on a subnormal pivot. */
static void small_calls_are_unchanged(void)
{
    const lapack_int n = 2;
    const double t = 0x1p-1030;
    struct {
        double A[4];
        lapack_int ipiv[2], info[2];
    } own = {.A = {2 * t, t, t, 3 * t}}, through_drop_in = own;
    __typeof__(&dgetrf_) getrf = NULL;
    *(void **)&getrf = needed(dlsym(needed(dlopen(OWN_LAPACK, RTLD_LAZY | RTLD_NOLOAD)), "dgetrf_"));
    getrf(&n, &n, own.A, &n, own.ipiv, own.info);
    LAPACK_dgetrf(&n, &n, through_drop_in.A, &n, through_drop_in.ipiv, through_drop_in.info);
    CHECK(memcmp((const char *)&own, (const char *)&through_drop_in, sizeof own) == 0);
}

/* NOLINTBEGIN(misc-use-internal-linkage): several_lapacks.py looks them up */
EXPORTED int count_failures(void)
{
    all_routines(3);
    all_routines(LARGE);
    small_calls_are_unchanged();
    fflush(stdout);
    return take_failures();
}

/* As in SciPy's cython_lapack, this leaves no trace of the library on the stack. */
EXPORTED void tail_call_getrf(const lapack_int *n, double *A, lapack_int *ipiv, lapack_int *info)
{
    LAPACK_dgetrf(n, n, A, n, ipiv, info);
}
/* NOLINTEND(misc-use-internal-linkage) */
