/* Loads the BLAS so that its calls to itself stay within it. Every build of OpenBLAS exports the same inner
 * names, even one whose public names have a prefix, and builds cannot be mixed. */
#include "blas.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

static const char INNER_NAME[] = "blas_memory_alloc";

static blas_functions functions;
static int (*thread_count)(void);
static failure outcome;

static void refuse(const char *reason)
{
    fail(&outcome, DLU_UNSUPPORTED, "work on the CPU needs %s, which cannot be loaded: %s", BLAS_SONAME,
         reason);
}

/* The sanitizers intercept dlopen, and end the process on RTLD_DEEPBIND. */
static void *load(const char *file, int flags) { return dlmopen(LM_ID_BASE, file, RTLD_NOW | flags); }

/* Its dependencies are loaded first, and as usual. If bound deeply, libgfortran would give to libc's free
 * what strdup took from the program's allocator. */
static void *load_bound_to_itself(const char *file)
{
    static const char *const dependencies[] = {BLAS_DEPENDENCIES};
    for (size_t i = 0; i < sizeof dependencies / sizeof *dependencies; i++) load(dependencies[i], 0);
    return load(file, RTLD_DEEPBIND);
}

/* A loaded library cannot be bound again, and the loader takes each file only once. The copy's descriptor
 * stays open, so that no other library is loaded under its name. */
static void *load_copy_of(void *library)
{
    const struct link_map *map = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&map) != 0) return NULL;
    const int original = open(map->l_name, O_RDONLY | O_CLOEXEC);
    const int copy = original < 0 ? -1 : memfd_create(BLAS_SONAME, MFD_CLOEXEC);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0) sent = sendfile(copy, original, NULL, INT32_MAX);
    if (sent < 0) refuse(strerror(errno));
    if (original >= 0) close(original);

    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), copy);
    void *loaded = sent == 0 ? load(path, RTLD_DEEPBIND) : NULL;
    if (!loaded && copy >= 0) close(copy);
    return loaded;
}

/* Another OpenBLAS is ahead of it in the global scope, or was ahead in the scope that it was loaded with:
 * then its own pointer to the kernels was never set. */
static bool is_bound_to_another(void *library, const void *first_in_scope)
{
    void *const *kernels = (void *const *)dlsym(library, "gotoblas");
    const void *own = dlsym(library, INNER_NAME); /* NULL in any other BLAS */
    return (own && first_in_scope && first_in_scope != own) || (kernels && !*kernels);
}

/* The program shares it, now or later, so it is bound as usual wherever that is sound. RTLD_DEEPBIND would
 * hide the program's xerbla from it. */
static void *load_blas(void)
{
    /* The path comes first, since a library with the same soname may have 64-bit integers. */
    const char *file = access(BLAS_PATH, F_OK) == 0 ? BLAS_PATH : BLAS_SONAME;
    const void *first_in_scope = dlsym(RTLD_DEFAULT, INNER_NAME);
    void *shared = load(file, RTLD_NOLOAD);
    if (shared) return is_bound_to_another(shared, first_in_scope) ? load_copy_of(shared) : shared;
    return first_in_scope ? load_bound_to_itself(file) : load(file, 0);
}

static void find_functions(void)
{
#define SLOT(name) {#name, (void **)&functions.name},
    static const struct {
        const char *name;
        void **address;
    } slots[] = {FOR_EACH_BLAS_FUNCTION(SLOT)};

    void *library = load_blas();
    if (!library) refuse(dlerror());
    for (size_t i = 0; library && i < sizeof slots / sizeof *slots; i++) {
        *slots[i].address = dlsym(library, slots[i].name);
        if (!*slots[i].address) refuse(dlerror());
    }
    if (library) *(void **)&thread_count = dlsym(library, "openblas_get_num_threads");
}

const blas_functions *cpu_blas(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    return &functions;
}

int cpu_blas_threads(void)
{
    cpu_blas();
    return thread_count ? thread_count() : 0;
}

bool check_cpu_blas(failure *f)
{
    cpu_blas();
    return !has_failed(&outcome) || fail(f, outcome.status, "%s", outcome.message);
}
