/* A user's program, whose arguments are the steps that it takes. */
#include "support/report.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *latest, *solves;
static int xerbla_calls;

/* NOLINTNEXTLINE(misc-use-internal-linkage): the BLAS calls it */
__attribute__((visibility("default"))) void xerbla_(void) { xerbla_calls++; }

static void *load(const char *file, int flags)
{
    void *library = dlopen(file, flags);
    EXPECT(library, "%s", dlerror());
    return needed(library);
}

static void load_globally(const char *file) { latest = load(file, RTLD_NOW | RTLD_GLOBAL); }
static void load_locally(const char *file) { latest = load(file, RTLD_NOW); }
static void load_lazily(const char *file) { latest = load(file, RTLD_LAZY); }

static int count_one(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)size;
    *(int *)count += strstr(library->dlpi_name, "openblas") || strstr(library->dlpi_name, "/proc/");
    return 0;
}

static int count_openblas_copies(void)
{
    int count = 0;
    dl_iterate_phdr(count_one, &count);
    return count;
}

/* libdlu comes in here, unless the program is linked to it. With "sharing", it must load no OpenBLAS. */
static void solve(const char *how)
{
    const void *const programs_gemm = dlsym(RTLD_DEFAULT, "cblas_dgemm");
    int (*solve_systems)(void) = NULL;
    if (!solves) solves = load(SOLVES, RTLD_NOW | RTLD_GLOBAL);
    *(void **)&solve_systems = needed(dlsym(solves, "solve_systems"));
    const int copies = count_openblas_copies();
    CHECK(solve_systems() == 0);
    CHECK(dlsym(RTLD_DEFAULT, "cblas_dgemm") == programs_gemm);
    CHECK(strcmp(how, "sharing") != 0 || count_openblas_copies() == copies);
}

static void unload(const char *unused)
{
    (void)unused;
    CHECK(dlclose(solves) == 0);
    solves = NULL;
}

static void solve_in_child(const char *how)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        solve(how);
        exit(take_failures() != 0);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

/* The program's own LAPACK must still be the one with 64-bit integers. */
static void factor_with_wide_pivots(const char *unused)
{
    (void)unused;
    void (*getrf)(int64_t * m, int64_t * n, double *A, int64_t *lda, int64_t *ipiv, int64_t *info) = NULL;
    *(void **)&getrf = needed(dlsym(RTLD_DEFAULT, "dgetrf_"));
    int64_t two = 2, ipiv[] = {-1, -1}, info = -1;
    getrf(&two, &two, (double[]){1, 3, 2, 4}, &two, ipiv, &info);
    CHECK(info == 0 && ipiv[0] == 2 && ipiv[1] == 2);
}

static void misuse_latest(const char *unused)
{
    (void)unused;
    void (*getrf)(int *m, int *n, double *A, int *lda, int *ipiv, int *info) = NULL;
    *(void **)&getrf = needed(dlsym(latest, "dgetrf_"));
    int negative = -1, one = 1, info = 0;
    getrf(&negative, &one, NULL, &one, NULL, &info);
    CHECK(xerbla_calls == 1);
}

static void expect_threads_in_latest(const char *count)
{
    int (*threads)(void) = NULL;
    *(void **)&threads = needed(dlsym(latest, "openblas_get_num_threads"));
    CHECK(threads() == strtol(count, NULL, 10));
}

static const struct {
    const char *name;
    void (*take)(const char *value);
} STEPS[] = {{"global", load_globally},
             {"local", load_locally},
             {"lazy", load_lazily},
             {"solve", solve},
             {"dlclose", unload},
             {"fork", solve_in_child},
             {"own_ilp64_works", factor_with_wide_pivots},
             {"own_xerbla_works", misuse_latest},
             {"threads", expect_threads_in_latest}};

/* Each is NAME or NAME=VALUE. */
int main(int argc, char **argv)
{
    CHECK(argc > 1 && environ && stderr); /* without PIE, the program now has its own copies of these two */
    for (int i = 1; i < argc; i++) {
        name_case("step %d, %s", i, argv[i]);
        const char *name = strsep(&argv[i], "=");
        size_t k = 0;
        while (k < sizeof STEPS / sizeof *STEPS && strcmp(name, STEPS[k].name) != 0) k++;
        if (HOLDS(k < sizeof STEPS / sizeof *STEPS, "no such step")) STEPS[k].take(argv[i] ? argv[i] : "");
    }
    return take_failures() != 0;
}
