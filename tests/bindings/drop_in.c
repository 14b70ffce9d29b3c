/* What LAPACK's own tests do not ask of the drop-in, in a program that has no other LAPACK. */
#include "support/report.h"

#include <complex.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <lapack.h>

enum { LARGE = 400, THREADS = 4, MANY_THREADS = 64 };
static const int ONE = 1, TWO = 2;

void dgetrf_64_(const int64_t *m, const int64_t *n, double *A, const int64_t *lda, int64_t *ipiv,
                int64_t *info);
void dgetrs_64_(const char *trans, const int64_t *n, const int64_t *nrhs, const double *LU,
                const int64_t *lda, const int64_t *ipiv, double *B, const int64_t *ldb, int64_t *info,
                size_t trans_length);
void dgetri_64_(const int64_t *n, double *LU, const int64_t *lda, const int64_t *ipiv, double *work,
                const int64_t *lwork, int64_t *info);

static int refused_argument;

/* NOLINTNEXTLINE(misc-use-internal-linkage): the drop-in looks it up */
__attribute__((visibility("default"))) void xerbla_(const char *name, const int *position, size_t length)
{
    (void)name, (void)length;
    refused_argument = *position;
}

static int factor(int n, double *A, int *ipiv)
{
    int info = -1;
    LAPACK_dgetrf(&n, &n, A, &n, ipiv, &info);
    return info;
}

static double *random_matrix(int n)
{
    double *A = needed(malloc(sizeof *A * (size_t)(n * n)));
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < n * n; i++) A[i] = 2 * erand48(seed) - 1;
    return A;
}

/* The right-hand side is A's first column, so the solution is (1, 0, 0, ...). */
static void *solve_large(void *unused)
{
    const int n = LARGE;
    double *A = random_matrix(n), b[LARGE], error = 0;
    int ipiv[LARGE], info = -1;
    memcpy(b, A, sizeof b);
    LAPACK_dgesv(&n, &ONE, A, &n, ipiv, b, &n, &info);
    for (int i = 0; i < n; i++) error += fabs(b[i] - (i == 0));
    EXPECT(info == 0 && error < 1e-9, "info = %d, error = %g", info, error);
    free(A);
    return unused;
}

static void subnormal_pivots(void)
{
    const double t = 0x1p-1030;
    double A[] = {2 * t, t, t, 3 * t}, b[] = {3 * t, 4 * t}, crossed[] = {0, t, t, 0};
    float complex equal[] = {1e-40F, 1e-40F, 1e-40F, 1e-40F};
    int ipiv[2], info = -1;

    CHECK(factor(2, A, ipiv) == 0 && A[1] == 0.5 && A[3] == 2.5 * t);
    LAPACK_dgetrs("n", &TWO, &ONE, A, &TWO, ipiv, b, &TWO, &info);
    CHECK(info == 0 && b[0] == 1 && b[1] == 1);
    double again[] = {2 * t, t, t, 3 * t}, c[] = {3 * t, 4 * t};
    LAPACK_dgesv(&TWO, &ONE, again, &TWO, ipiv, c, &TWO, &info);
    CHECK(info == 0 && c[0] == 1 && c[1] == 1);
    CHECK(factor(2, crossed, ipiv) == 0 && ipiv[0] == 2 && crossed[0] == t && crossed[3] == t);
    LAPACK_cgetrf(&TWO, &TWO, equal, &TWO, ipiv, &info);
    CHECK(info == 2 && equal[1] == 1);
}

static void entries_that_are_not_finite(int n, int count, double value)
{
    double *A = random_matrix(n);
    int ipiv[LARGE];
    for (int i = 0; i < count; i++) A[(i + 1) % (n * n)] = value;
    CHECK(factor(n, A, ipiv) >= 0);
    bool reached_U = false;
    for (int j = 0; j < n; j++) {
        CHECK(ipiv[j] > j && ipiv[j] <= n);
        for (int i = 0; i <= j; i++) reached_U |= !isfinite(A[i + j * n]);
    }
    CHECK(reached_U);
    free(A);
}

static void singular_factors_and_bad_pivots(void)
{
    double A[] = {1, 1, 1, 1}, b[] = {1, 2};
    int ipiv[2], info = -1;
    LAPACK_dgesv(&TWO, &ONE, A, &TWO, ipiv, b, &TWO, &info);
    CHECK(info == 2 && b[0] == 1 && b[1] == 2);
    LAPACK_dgetrs("N", &TWO, &ONE, A, &TWO, ipiv, b, &TWO, &info);
    CHECK(info == 0 && !isfinite(b[1]));
    ipiv[1] = 3;
    LAPACK_dgetrs("N", &TWO, &ONE, A, &TWO, ipiv, b, &TWO, &info);
    CHECK(info == -6 && refused_argument == 6);
}

static int invert(int n, double *A, const int *ipiv, double *work, int lwork)
{
    int info = -1;
    LAPACK_dgetri(&n, A, &n, ipiv, work, &lwork, &info);
    return info;
}

/* With the minimum workspace. The inverse times A's first column is (1, 0, 0, ...). */
static void inverse(int n)
{
    double *A = random_matrix(n), column[LARGE], work[LARGE], error = 0;
    int ipiv[LARGE];
    memcpy(column, A, sizeof *A * (size_t)n);
    CHECK(factor(n, A, ipiv) == 0 && invert(n, A, ipiv, work, n) == 0 && work[0] >= n);
    for (int i = 0; i < n; i++) {
        double entry = 0;
        for (int j = 0; j < n; j++) entry += A[i + j * n] * column[j];
        error += fabs(entry - (i == 0));
    }
    EXPECT(error < 1e-9, "n = %d, error = %g", n, error);
    free(A);
}

static void queries_and_refused_inverses(void)
{
    double LU[] = {2, 1, 3, 0}, work[2] = {0};
    int ipiv[] = {1, 3}, info = -1;
    CHECK(invert(2, NULL, NULL, work, -1) == 0 && work[0] >= 2);
    float complex size = -1 - I;
    LAPACK_cgetri(&TWO, NULL, &TWO, NULL, &size, &(const int){-1}, &info);
    CHECK(info == 0 && size == work[0]);

    CHECK(invert(2, LU, ipiv, work, 1) == -6 && refused_argument == 6);
    CHECK(invert(2, LU, ipiv, work, 2) == -4 && refused_argument == 4);
    ipiv[1] = 2;
    CHECK(invert(2, LU, ipiv, work, 2) == 2);
    CHECK(LU[0] == 2 && LU[1] == 1 && LU[2] == 3 && LU[3] == 0);
}

/* Each routine's arguments are all bad at first, and are then mended one by one. */
static void bad_arguments(void)
{
    double A[] = {1, 0, 0, 1}, b[2] = {0};
    int ipiv[] = {1, 2}, info = 0;
    const int positions[][5] = {{1, 2, 4}, {1, 2, 3, 5, 8}, {1, 2, 4, 7}, {1, 3, 6}};
    for (int routine = 0; routine < 4; routine++)
        for (int k = 0; k < 5 && positions[routine][k]; k++) {
            const int bad = positions[routine][k];
            int v[9];
            for (int i = 1; i < 9; i++) v[i] = i < bad ? 2 : -2;
            if (routine == 0) LAPACK_dgetrf(&v[1], &v[2], A, &v[4], ipiv, &info);
            if (routine == 1)
                LAPACK_dgetrs(bad == 1 ? "X" : "t", &v[2], &v[3], A, &v[5], ipiv, b, &v[8], &info);
            if (routine == 2) LAPACK_dgesv(&v[1], &v[2], A, &v[4], ipiv, b, &v[7], &info);
            if (routine == 3) LAPACK_dgetri(&v[1], A, &v[3], ipiv, b, &v[6], &info);
            EXPECT(info == -bad && refused_argument == bad, "routine %d: info = %d, not %d", routine, info,
                   -bad);
        }
}

/* The matrix is twice a cyclic shift, and B is the matrix itself. */
static void names_with_64_bit_integers(int64_t n)
{
    double *A = needed(calloc(2 * (size_t)(n * n), sizeof *A)), *B = A + n * n, work[LARGE];
    int64_t ipiv[LARGE], info = -1;
    for (int64_t j = 0; j < n; j++) A[(j + 1) % n + j * n] = B[(j + 1) % n + j * n] = 2;
    memset(ipiv, -1, sizeof ipiv);
    dgetrf_64_(&n, &n, A, &n, ipiv, &info);
    CHECK(info == 0 && ipiv[0] == 2 && ipiv[n - 1] == n);
    dgetrs_64_("N", &n, &n, A, &n, ipiv, B, &n, &info, 1);
    for (int64_t i = 0; i < n * n; i++) CHECK(info == 0 && B[i] == (i % (n + 1) == 0));

    ipiv[0] += (int64_t)1 << 32U;
    dgetri_64_(&n, A, &n, ipiv, work, &n, &info);
    CHECK(info == -4 && refused_argument == 4);
    ipiv[0] = 2;
    dgetri_64_(&n, A, &n, ipiv, work, &n, &info);
    CHECK(info == 0 && A[n] == 0.5 && A[n - 1] == 0.5 && A[0] == 0);

    const int64_t one = 1, past_32_bits = (int64_t)1 << 32U;
    dgetrf_64_(&n, &one, A, &past_32_bits, ipiv, &info);
    CHECK(info == 0 && ipiv[0] == n);
    free(A);
}

/* For a run in which the first large call cannot be done. */
static void failure_leaves_no_answer(void)
{
    const int n = LARGE, ld = n + 1;
    double *A = random_matrix(ld), b[LARGE] = {0};
    int ipiv[LARGE] = {0}, info = 0;
    LAPACK_dgesv(&n, &ONE, A, &ld, ipiv, b, &n, &info);
    CHECK(info == -100);
    for (int i = 0; i < n; i++) CHECK(isnan(b[i]) && ipiv[i] == i + 1);
    for (int i = 0; i < ld * ld; i++) CHECK(!isnan(A[i]) == (i % ld == n || i / ld == n));
    free(A);
}

static void threads(int count)
{
    pthread_t started[MANY_THREADS];
    for (int i = 0; i < count; i++) CHECK(pthread_create(&started[i], NULL, solve_large, NULL) == 0);
    for (int i = 0; i < count; i++) CHECK(pthread_join(started[i], NULL) == 0);
}

static pthread_t solvers[2 * THREADS];
static atomic_int solves;
static atomic_bool must_stop;

static void *keep_solving(void *unused)
{
    for (; !must_stop; solves++) solve_large(NULL);
    return unused;
}

/* As the destructor of a program's thread pool does. It then solves once more itself. */
static void join_solvers(void)
{
    usleep(100000);
    must_stop = true;
    for (int i = 0; i < 2 * THREADS; i++) CHECK(pthread_join(solvers[i], NULL) == 0);
    solve_large(NULL);
    if (take_failures() > 0) _Exit(EXIT_FAILURE);
}

static void leave_threads_solving(bool joins)
{
    if (joins) CHECK(atexit(join_solvers) == 0);
    for (int i = 0; i < 2 * THREADS; i++) CHECK(pthread_create(&solvers[i], NULL, keep_solving, NULL) == 0);
    while (solves < 4 * THREADS) usleep(1000);
}

static void forked_child(void)
{
    const pid_t child = fork();
    if (child == 0) {
        solve_large(NULL);
        subnormal_pivots();
        exit(take_failures() > 0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void usual_calls(void)
{
    solve_large(NULL);
    subnormal_pivots();
    const int sizes[] = {3, 8, LARGE};
    for (int i = 0; i < 3; i++) {
        entries_that_are_not_finite(sizes[i], 1, NAN);
        entries_that_are_not_finite(sizes[i], 1, INFINITY);
        entries_that_are_not_finite(sizes[i], sizes[i] * sizes[i], NAN);
    }
    singular_factors_and_bad_pivots();
    inverse(3);
    inverse(LARGE);
    queries_and_refused_inverses();
    bad_arguments();
    names_with_64_bit_integers(3);
    names_with_64_bit_integers(LARGE);
    threads(THREADS);
    forked_child();
    solve_large(NULL);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        usual_calls();
    else if (strcmp(argv[1], "failing") == 0)
        failure_leaves_no_answer();
    else if (strcmp(argv[1], "many_threads") == 0)
        threads(MANY_THREADS);
    else
        leave_threads_solving(strcmp(argv[1], "exit_joins_threads") == 0);
    return take_failures() > 0;
}
