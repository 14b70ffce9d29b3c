#include "libdlu.h"

#include "handles.h"

#include <ctype.h>
#include <dlfcn.h>
#include <fenv.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* ISO C has no cast from dlsym's result to a function pointer. */
#define FIND(function, library, name) (*(void **)&(function) = dlsym(library, name))

static struct {
    __typeof__(&dlu_create) create;
    __typeof__(&dlu_last_error) last_error;
    __typeof__(&dlu_getrf) getrf;
    __typeof__(&dlu_getrs) getrs;
    __typeof__(&dlu_gesv) gesv;
    __typeof__(&dlu_getri) getri;
} dlu;

static char why_no_libdlu[256];
static const char *_Atomic why_no_gpu;

static struct {
    int (*init)(unsigned flags);
    int (*current_device)(int *);
    int (*context_id)(void *context, unsigned long long *);
} driver;

static void find_driver(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!library) return;
    FIND(driver.init, library, "cuInit");
    FIND(driver.current_device, library, "cuCtxGetDevice");
    FIND(driver.context_id, library, "cuCtxGetId");
}

static void abandon_gpu(void) { why_no_gpu = "a forked child cannot use its parent's GPU"; }

/* The driver is asked first, so that a machine with no GPU does not load libdlu's BLAS. */
static void start_driver(void)
{
    if (!driver.init || driver.init(0) != 0)
        why_no_gpu = "there is no usable GPU";
    else
        pthread_atfork(NULL, NULL, abandon_gpu);
}

static void load_libdlu(void)
{
    void *library = dlopen(DLU_SONAME, RTLD_LAZY);
    if (!library) {
        snprintf(why_no_libdlu, sizeof why_no_libdlu, "cannot load libdlu: %s", dlerror());
        return;
    }
    FIND(dlu.create, library, "dlu_create");
    FIND(dlu.last_error, library, "dlu_last_error");
    FIND(dlu.getrf, library, "dlu_getrf");
    FIND(dlu.getrs, library, "dlu_getrs");
    FIND(dlu.gesv, library, "dlu_gesv");
    FIND(dlu.getri, library, "dlu_getri");
}

static outcome call(dlu_handle *h, const request *r, int32_t *ipiv, const dlu_options *options)
{
    outcome o = {0};
    if (r->routine == GETRF)
        o.status = dlu.getrf(h, r->type, r->m, r->n, r->A, r->lda, ipiv, &o.info, options);
    else if (r->routine == GETRS)
        o.status = dlu.getrs(h, r->type, (dlu_trans)toupper((unsigned char)r->trans), r->n, r->nrhs, r->A,
                             r->lda, ipiv, r->B, r->ldb, &o.info, options);
    else if (r->routine == GESV)
        o.status = dlu.gesv(h, r->type, r->n, r->nrhs, r->A, r->lda, ipiv, r->B, r->ldb, &o.info, options);
    else
        o.status = dlu.getri(h, r->type, r->n, r->A, r->lda, ipiv, &o.info, options);
    static _Thread_local char cause[256]; /* the handle goes to another thread */
    if (o.status != DLU_OK) snprintf(cause, sizeof cause, "%s", dlu.last_error(h));
    o.cause = cause;
    if (o.status == DLU_GPU_ERROR) why_no_gpu = "the GPU failed in an earlier call";
    return o;
}

static outcome call_with_64_bit_pivots(dlu_handle *h, const request *r, const dlu_options *options)
{
    const int64_t count = pivot_count(r);
    int64_t *wide = r->ipiv;
    int32_t *narrow = calloc((size_t)count + 1, sizeof *narrow);
    if (!narrow) return (outcome){DLU_NO_MEMORY, .cause = "no host memory for the pivots"};
    for (int64_t i = 0; i < count && !factors(r); i++)
        narrow[i] = wide[i] > 0 && wide[i] <= r->n ? (int32_t)wide[i] : 0; /* which libdlu refuses */
    const outcome o = call(h, r, narrow, options);
    for (int64_t i = 0; i < count && factors(r) && o.status >= DLU_OK; i++) wide[i] = narrow[i];
    free(narrow);
    return o;
}

static outcome call_with_handle(const request *r, const dlu_options *options)
{
    purpose p = {.is_for_cpu = options->mode == DLU_CPU}; /* with no context, the rest stays 0 */
    if (driver.context_id && driver.current_device(&p.device) == 0) driver.context_id(NULL, &p.context);
    shared_handle *h = take_handle(p);
    if (!h) return (outcome){DLU_NO_MEMORY, .cause = "no host memory for a handle"};

    outcome o = {.status = h->handle ? DLU_OK : dlu.create(&h->handle, DLU_CURRENT_DEVICE)};
    if (o.status != DLU_OK)
        o.cause = dlu.last_error(NULL);
    else
        o = r->is_ilp64 ? call_with_64_bit_pivots(h->handle, r, options)
                        : call(h->handle, r, r->ipiv, options);
    give_back_handle(h);
    return o;
}

static outcome load_and_call(const request *r, const dlu_options *options)
{
    static pthread_once_t find_once = PTHREAD_ONCE_INIT, driver_once = PTHREAD_ONCE_INIT,
                          libdlu_once = PTHREAD_ONCE_INIT, exit_once = PTHREAD_ONCE_INIT;
    pthread_once(&find_once, find_driver);
    if (options->mode != DLU_CPU) {
        pthread_once(&driver_once, start_driver);
        if (why_no_gpu) return (outcome){DLU_NO_GPU, .cause = why_no_gpu};
    }
    pthread_once(&libdlu_once, load_libdlu);
    if (!dlu.create) return (outcome){DLU_UNSUPPORTED, .cause = why_no_libdlu};
    const outcome o = call_with_handle(r, options);
    if (options->mode != DLU_CPU) pthread_once(&exit_once, watch_for_exit);
    return o;
}

/* NumPy warns of any floating-point flag that it finds, and libraries raise some merely by starting. */
outcome try_libdlu(const request *r, dlu_mode mode, int64_t block_size)
{
    fenv_t callers;
    int cancelability = 0;
    feholdexcept(&callers);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelability); /* or a handle would stay taken */
    const bool is_open = begin_use();
    const outcome o = is_open || mode == DLU_CPU
                          ? load_and_call(r, DLU_WITH(.mode = mode, .block_size = block_size))
                          : (outcome){DLU_NO_GPU, .cause = "the process is exiting"};
    if (is_open) end_use();
    pthread_setcancelstate(cancelability, NULL);
    fesetenv(&callers);
    return o;
}
