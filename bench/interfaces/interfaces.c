/* Times one call through each interface, in turns, so that a drift in the machine's speed affects all. */
#include "interface.h"
#include "options.h"
#include "probe.h"
#include "table.h"
#include "util.h"

#include <dlfcn.h>
#include <stdlib.h>

static struct {
    const char *column, *library, *symbol;
    interface *call; /* NULL if it is not available */
} interfaces[] = {{"openblas_us", .call = call_openblas},
                  {"drop_in_us", DROP_IN, .call = call_drop_in},
                  {"c_us", .call = call_c},
                  {"fortran_us", FORTRAN_MODULE, "call_fortran", NULL},
                  {"petsc_us", PETSC_MODULE, "call_petsc", NULL}};
enum { INTERFACES = sizeof interfaces / sizeof *interfaces };

/* A module that was not built has no name. The drop-in is of use only if it was preloaded. */
static void load_interfaces(void)
{
    for (int i = 0; i < INTERFACES; i++) {
        const char *name = interfaces[i].library, *symbol = interfaces[i].symbol;
        if (!name || !*name) continue;
        void *loaded = dlopen(name, RTLD_LAZY | (symbol ? RTLD_GLOBAL : RTLD_NOLOAD));
        if (loaded && symbol) *(void **)&interfaces[i].call = dlsym(loaded, symbol);
        if (loaded) continue;
        fprintf(stderr, "dlu_bench: %s is left out: %s\n", name, symbol ? dlerror() : "it was not preloaded");
        interfaces[i].call = NULL;
    }
}

/* The half of a solve that is not timed is done as well, so that every call ends in a checked solution. */
static double time_call(interface *call, const trial *t, matrix A, matrix b, const number *bv, bool *wrong)
{
    const routine r = t->problem.routine;
    double *LU = (double *)t->A.given.data, *x = (double *)t->B.given.data;
    int *ipiv = (int *)t->ipiv.given.data, n = (int)A.rows;
    host_machine.copy(t->A.given, A);
    host_machine.copy(t->B.given, b);
    if (r == GETRS) call(GETRF, n, LU, ipiv, x);

    const double start = seconds_now();
    const int info = call(r, n, LU, ipiv, x);
    const double seconds = seconds_now() - start;

    if (info == 0 && r == GETRF) call(GETRS, n, LU, ipiv, x);
    *wrong |= info != 0 || is_wrong(t->problem, system_residual(t, A, bv));
    return seconds;
}

static bool compare(problem p, int64_t repeats)
{
    const machine *on = &host_machine;
    p.type = DLU_F64;
    const matrix A = random_matrix(on, column_shape(p.type, p.n, p.n), 1);
    const matrix b = random_matrix(on, column_shape(p.type, p.n, 1), 2);
    const trial t = {p, new_operand(on, PAGEABLE, A), new_operand(on, PAGEABLE, b),
                     new_operand(on, PAGEABLE, column_shape(DLU_F32, p.n, 1)), NULL};
    number *bv = probe(on, b);

    int order[INTERFACES], count = 0;
    for (int i = 0; i < INTERFACES; i++)
        if (interfaces[i].call) order[count++] = i;
    bool wrong[INTERFACES] = {false};
    double(*times)[repeats + 1] = zeros(INTERFACES, sizeof *times); /* the first is a warm-up */
    for (int64_t turn = 0; turn <= repeats; turn++)
        for (int place = 0; place < count; place++) {
            const int i = order[(place + turn) % count];
            times[i][turn] = time_call(interfaces[i].call, &t, A, b, bv, &wrong[i]);
        }

    const char *culprit = NULL;
    PUT("routine", -1, "%s", name_of(ROUTINE, p.routine));
    PUT("n", 5, "%d", (int)p.n);
    for (int i = 0; i < INTERFACES; i++) {
        sort_times(times[i] + 1, (size_t)repeats);
        PUT(interfaces[i].column, 11, interfaces[i].call ? "%.2f" : NULL, 1e6 * times[i][1 + repeats / 2]);
        if (wrong[i]) culprit = interfaces[i].column;
    }
    PUT("verdict", -1, "%s%s", culprit ? "WRONG: " : "ok", culprit ? culprit : "");
    end_row();
    free(times), free(bv), free(A.data), free(b.data);
    free_operand(t.A), free_operand(t.B), free_operand(t.ipiv);
    return culprit != NULL;
}

static int run(settings *s)
{
    bool wrong = false;
    load_interfaces();
    do wrong |= compare(current_problem(s), current(s, REPEATS));
    while (advance(s, ALL_BEFORE(PEERS)));
    return wrong;
}

const subcommand interfaces_subcommand = {
    "interfaces",
    "Times the LAPACK drop-in and the C, Fortran and PETSc interfaces beside OpenBLAS.",
    "The matrix is double precision and pageable. An interface whose libraries are missing is left out.",
    .uses = {[ROUTINE] = {"getrf,getrs,gesv", .takes = "getrf,getrs,gesv"},
             [SIZES] = {.initial = "4,16,64,128"},
             [REPEATS] = {"501", .note = "The median of this many calls is shown."}},
    .prepare = preload_drop_in,
    .run = run};
