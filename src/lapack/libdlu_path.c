/* A handle for each thread, made by its first call and destroyed when it ends. */
#include "paths.h"

#include <pthread.h>

static pthread_key_t handle_key;
static bool has_handle_key, is_forked_child;

/* CUDA does not survive a fork, so the inherited handle can be neither used nor destroyed. */
static void abandon_gpu(void)
{
    is_forked_child = true;
    pthread_setspecific(handle_key, NULL);
}

static void destroy_handle(void *handle) { load_libdlu()->destroy(handle); }

static void prepare_handles(void)
{
    has_handle_key =
        pthread_key_create(&handle_key, destroy_handle) == 0 && pthread_atfork(NULL, NULL, abandon_gpu) == 0;
}

static dlu_handle *this_threads_handle(const libdlu *dlu)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_handles);
    if (!has_handle_key) return NULL;
    dlu_handle *handle = pthread_getspecific(handle_key);
    if (!handle && dlu->create(&handle, DLU_CURRENT_DEVICE) == DLU_OK)
        pthread_setspecific(handle_key, handle);
    return handle;
}

outcome try_libdlu(const request *r, dlu_mode mode, int64_t block_size)
{
    const libdlu *dlu = load_libdlu();
    if (!dlu) return (outcome){DLU_UNSUPPORTED, .cause = "cannot load " DLU_SONAME};
    if (is_forked_child && mode != DLU_CPU)
        return (outcome){DLU_NO_GPU, .cause = "a forked child cannot use its parent's GPU"};
    dlu_handle *h = this_threads_handle(dlu);
    if (!h) return (outcome){DLU_NO_MEMORY, .cause = "cannot create a handle"};

    const dlu_options *options = DLU_WITH(.mode = mode, .block_size = block_size);
    outcome o = {0};
    if (r->routine == GETRF)
        o.status = dlu->getrf(h, r->type, r->m, r->n, r->A, r->lda, r->ipiv, &o.info, options);
    else if (r->routine == GETRS)
        o.status = dlu->getrs(h, r->type, (dlu_trans)r->trans, r->n, r->nrhs, r->A, r->lda, r->ipiv, r->B,
                              r->ldb, &o.info, options);
    else if (r->routine == GETRI)
        o.status = dlu->getri(h, r->type, r->n, r->A, r->lda, r->ipiv, &o.info, options);
    else
        o.status =
            dlu->gesv(h, r->type, r->n, r->nrhs, r->A, r->lda, r->ipiv, r->B, r->ldb, &o.info, options);
    o.cause = dlu->last_error(h);
    return o;
}
