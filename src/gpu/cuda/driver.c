#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

#if CUDA_VERSION >= 12040
_Static_assert(sizeof(CUdevResource) == sizeof(sm_resource) &&
                   offsetof(CUdevResource, sm.smCount) == offsetof(sm_resource, count),
               "sm_resource must have the driver's layout");
#endif

static driver_functions functions;

static CUresult missing(void) { return CUDA_ERROR_NOT_INITIALIZED; }

static void find(void *slot, void *library, const char *name)
{
    *(void **)slot = library ? dlsym(library, name) : NULL;
    if (!*(void **)slot) *(CUresult(**)(void))slot = missing;
}

static void find_functions(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    find((void *)&functions.pointer_attributes, library, "cuPointerGetAttributes");
    find((void *)&functions.get_current, library, "cuCtxGetCurrent");
    find((void *)&functions.set_current, library, "cuCtxSetCurrent");
    find((void *)&functions.current_device, library, "cuCtxGetDevice");
    find((void *)&functions.context_id, library, "cuCtxGetId");
    find((void *)&functions.stream_context, library, "cuStreamGetCtx");
    find((void *)&functions.stream_green, library, "cuStreamGetGreenCtx");
    find((void *)&functions.from_green, library, "cuCtxFromGreenCtx");
    find((void *)&functions.context_resource, library, "cuCtxGetDevResource");
}

const driver_functions *driver(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_functions);
    return &functions;
}
