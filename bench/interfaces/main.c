/* Times one call through each interface, in turns, so that a drift in the machine's speed touches all alike.
 */
#include "interface.h"
#include "util.h"

#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] = "usage: dlu_bench_interfaces getrf|getrs|gesv REPEATS SIZE...";
static const char *const ROUTINES[] = {[GETRF] = "getrf", [GETRS] = "getrs", [GESV] = "gesv"};

static const struct {
    const char *name;
    interface *call;
} INTERFACES[] = {
    {"OpenBLAS", call_openblas}, {"drop-in", call_drop_in}, {"C", call_c},
#ifdef HAS_FORTRAN
    {"Fortran", call_fortran},
#endif
#ifdef PLUGIN
    {"PETSc", call_petsc},
#endif
};
enum { INTERFACE_COUNT = sizeof INTERFACES / sizeof *INTERFACES };

typedef struct problem {
    routine routine;
    int n, *ipiv;
    double *A, *b; /* never changed */
    double *LU, *x, *residual;
} problem;

static bool is_solved(const problem *p)
{
    const int n = p->n;
    cblas_dcopy(n, p->b, 1, p->residual, 1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, n, n, 1, p->A, n, p->x, 1, -1, p->residual, 1);
    return cblas_dnrm2(n, p->residual, 1) <= 4 * n * DBL_EPSILON * sqrt(n) * cblas_dnrm2(n, p->x, 1);
}

/* The half of a solve that is not timed is done as well, so that every call ends in a checked solution.
 */
static double time_call(const problem *p, int i)
{
    const size_t n = (size_t)p->n;
    memcpy(p->LU, p->A, n * n * sizeof *p->A);
    memcpy(p->x, p->b, n * sizeof *p->b);
    if (p->routine == GETRS) INTERFACES[i].call(GETRF, p->n, p->LU, p->ipiv, p->x);

    const double start = seconds_now();
    const int info = INTERFACES[i].call(p->routine, p->n, p->LU, p->ipiv, p->x);
    const double seconds = seconds_now() - start;

    if (info == 0 && p->routine == GETRF) INTERFACES[i].call(GETRS, p->n, p->LU, p->ipiv, p->x);
    if (info != 0 || !is_solved(p)) die("%s is wrong at n = %d (info = %d)", INTERFACES[i].name, p->n, info);
    return seconds;
}

static double median(double *times, size_t count)
{
    sort_times(times, count);
    return times[count / 2];
}

static void print_medians(routine r, int n, int repeats)
{
    const int64_t elements = (int64_t)n * n;
    double *numbers = zeros(2 * elements + 3 * (int64_t)n, sizeof *numbers);
    double *LU = numbers + elements + n, *x = LU + elements;
    const problem p = {r, n, zeros(n, sizeof(int)), numbers, numbers + elements, LU, x, x + n};
    uint64_t seed = 1;
    for (int64_t i = 0; i < elements + n; i++) numbers[i] = next_uniform(&seed);

    double(*times)[repeats + 1] = zeros(INTERFACE_COUNT, sizeof *times); /* the first is a warm-up */
    for (int turn = 0; turn <= repeats; turn++)
        for (int place = 0; place < INTERFACE_COUNT; place++) {
            const int i = (place + turn) % INTERFACE_COUNT;
            times[i][turn] = time_call(&p, i);
        }

    printf("%-7s %5d", ROUTINES[r], n);
    for (int i = 0; i < INTERFACE_COUNT; i++) printf(" %11.2f", 1e6 * median(times[i] + 1, (size_t)repeats));
    putchar('\n');
    fflush(stdout);
    free(times);
    free(p.ipiv);
    free(numbers);
}

static int read_count(const char *text)
{
    char *end = NULL;
    const long count = strtol(text, &end, 10);
    if (*end || count < 1 || count > 1000000) die("\"%s\" is not a count\n%s", text, USAGE);
    return (int)count;
}

int main(int argc, char **argv)
{
    if (argc < 4) die("%s", USAGE);
    routine r = GETRF;
    while (r < ROUTINE_COUNT && strcmp(argv[1], ROUTINES[r]) != 0) r++;
    if (r == ROUTINE_COUNT) die("\"%s\" is not a routine\n%s", argv[1], USAGE);

    printf("us          n");
    for (int i = 0; i < INTERFACE_COUNT; i++) printf(" %11s", INTERFACES[i].name);
    putchar('\n');
    for (int i = 3; i < argc; i++) print_medians(r, read_count(argv[i]), read_count(argv[2]));
    return 0;
}
