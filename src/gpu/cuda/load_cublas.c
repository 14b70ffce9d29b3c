/* libdlu is not linked to cuBLAS, so that a program starts, and solves on the CPU, where there is none. */
#include "device.h"

#include <dlfcn.h>
#include <pthread.h>

#define TEXT(x) #x
#define SONAME(major) "libcublas.so." TEXT(major)

static cublas_functions functions;
static failure outcome;

/* One that the process has comes first. The functions that libdlu calls are the same in these versions. */
static void *load(void)
{
    const char *const shared[] = {SONAME(CUBLAS_VER_MAJOR), SONAME(13), SONAME(12)};
    void *library = NULL;
    for (size_t i = 0; !library && i < sizeof shared / sizeof *shared; i++)
        library = dlopen(shared[i], RTLD_LAZY | RTLD_NOLOAD);
    if (!library) library = dlopen(SONAME(CUBLAS_VER_MAJOR), RTLD_LAZY);
    return library ? library : dlopen(CUBLAS_FOLDER "/" SONAME(CUBLAS_VER_MAJOR), RTLD_LAZY);
}

static void find(void *slot, void *library, const char *name)
{
    if (library) *(void **)slot = dlsym(library, name);
    if (!*(void **)slot && !has_failed(&outcome))
        fail(&outcome, DLU_NO_GPU,
             "the GPU modes need " SONAME(CUBLAS_VER_MAJOR) ", which cannot be loaded: %s", dlerror());
}

static void find_functions(void)
{
    void *library = load();
    find((void *)&functions.create, library, "cublasCreate_v2");
    find((void *)&functions.destroy, library, "cublasDestroy_v2");
    find((void *)&functions.set_stream, library, "cublasSetStream_v2");
    find((void *)&functions.set_workspace, library, "cublasSetWorkspace_v2");
    find((void *)&functions.status_string, library, "cublasGetStatusString");
    find((void *)&functions.gemm, library, "cublasGemmEx_64");
    find((void *)&functions.gemm_listed, library, "cublasGemmBatchedEx_64");
    find((void *)&functions.gemm_strided, library, "cublasGemmStridedBatchedEx_64");
}

bool check_cublas(failure *f)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    return !has_failed(&outcome) || fail(f, outcome.status, "%s", outcome.message);
}

const cublas_functions *cublas(void) { return &functions; }
