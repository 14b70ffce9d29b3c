/* Chooses a call's path, and logs it. */
#include "serve.h"

#include "libdlu.h"
#include "settings.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* LAPACK has no info for "the machine failed", so this one is beyond every argument's position. */
enum { INFO_FAILED = -100, DETOUR_BYTES = 320 };

static bool is_single(dlu_type type) { return type == DLU_F32 || type == DLU_COMPLEX_F32; }
static void set_info(const request *r, int64_t info) { set_integer(r->is_ilp64, r->info, 0, info); }

/* Enough multiplications in all, and for each element copied, to be worth starting a GPU. They are counted in
 * integers, which raise no floating-point flag. */
static bool suits_gpu(const request *r)
{
    if ((uint64_t)r->m > INT32_MAX || (uint64_t)r->n > INT32_MAX || (uint64_t)r->nrhs > INT32_MAX)
        return false;
    const int64_t parts = reals_per_element(r->type), passes = factors(r) ? 1 : r->routine == GETRI ? 2 : 0;
    const int64_t thirds_per_element = (pivot_count(r) * passes + 3 * r->nrhs) * parts * parts;
    return thirds_per_element >= 3 * 32 && r->m * r->n >= 3 * 16000000 / thirds_per_element;
}

/* All ones is a NaN in either precision. */
static void fill_with_nan(const request *r, char *matrix, int64_t cols, int64_t ld)
{
    const int64_t bytes = reals_per_element(r->type) * (is_single(r->type) ? 4 : 8);
    for (int64_t j = 0; j < cols; j++) memset(matrix + j * ld * bytes, 0xFF, (size_t)(r->m * bytes));
}

/* NumPy takes any other info from getrf to mean that the determinant is 0. With 0, it passes the NaN on. */
static int info_of_failure(const request *r)
{
    Dl_info caller;
    const bool is_numpy = dladdr(r->return_address, &caller) && strstr(caller.dli_fname, "/_umath_linalg.");
    return is_numpy && r->routine == GETRF ? 0 : INFO_FAILED;
}

static void fail(const request *r, const char *cause)
{
    fprintf(stderr, "dlu: %s failed, and its results are NaN: %s\n", name_of(r), cause);
    set_info(r, info_of_failure(r));
    if (is_query(r) || first_bad_argument(r)) return;
    if (r->routine != GETRS) fill_with_nan(r, r->A, r->n, r->lda);
    fill_with_nan(r, r->B, r->nrhs, r->ldb);
    for (int64_t i = 0; i < pivot_count(r) && factors(r); i++) set_integer(r->is_ilp64, r->ipiv, i, i + 1);
}

static void refuse_argument(const request *r, int64_t position)
{
    void (*xerbla)(const char *name, const void *position, size_t name_length) = NULL;
    *(void **)&xerbla = dlsym(RTLD_DEFAULT, "xerbla_");
    set_info(r, -position);
    if (xerbla)
        xerbla(name_of(r), &position, strlen(name_of(r)));
    else
        fprintf(stderr, "dlu: argument %" PRId64 " of %s is invalid\n", position, name_of(r));
}

/* libdlu needs no work array, so the best lwork is the least that LAPACK allows. */
static void finish(const request *r, int32_t info)
{
    set_info(r, info);
    if (r->routine != GETRI) return;
    const int32_t lwork[2] = {r->n > 0 ? (int32_t)r->n : 1};
    for (int i = 0; i < reals_per_element(r->type); i++) {
        if (is_single(r->type))
            ((float *)r->work)[i] = (float)lwork[i];
        else
            ((double *)r->work)[i] = lwork[i];
    }
}

/* These two return the path that was taken. NULL leaves the call, untouched, to the program's own LAPACK. */
static const char *compute(const request *r, dlu_mode mode, own_lapack own, char *detour)
{
    const outcome o = try_libdlu(r, mode, read_settings()->block_size);
    if (o.status == DLU_OK || (o.status == DLU_SINGULAR && r->routine != GETRS)) {
        finish(r, o.info);
        return mode_name(mode);
    }
    snprintf(detour, DETOUR_BYTES, " (%s)", o.cause);
    const bool is_untouched = o.status != DLU_GPU_ERROR;
    if (is_untouched && own.function) return NULL;
    if (is_untouched && mode != DLU_CPU) return compute(r, DLU_CPU, own, detour);

    if (o.status == DLU_SINGULAR) { /* LAPACK's getrs divides by the zero, where libdlu's refuses */
        fill_with_nan(r, r->B, r->nrhs, r->ldb);
        finish(r, 0);
    } else if (o.status == DLU_BAD_ARGUMENT && o.info < 0) {
        refuse_argument(r, r->routine == GETRS ? 6 : 4); /* ipiv */
    } else {
        fail(r, o.cause);
    }
    return mode_name(mode);
}

static const char *try_to_serve(const request *r, dlu_mode mode, own_lapack own, char *detour)
{
    if (mode == DLU_AUTO) {
        mode = suits_gpu(r) ? DLU_NATIVE : DLU_CPU;
        if (mode == DLU_CPU && own.function) return NULL;
    }
    const int bad = first_bad_argument(r);
    const bool has_work = r->routine == GETRS ? r->nrhs > 0 : !is_query(r);
    if (!bad && has_work) return compute(r, mode, own, detour);
    if (own.function) return NULL;
    if (bad)
        refuse_argument(r, bad);
    else
        finish(r, 0);
    return "none";
}

static int64_t microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1000000 * (int64_t)now.tv_sec + now.tv_nsec / 1000;
}

void serve(const request *r, own_lapack own)
{
    const settings *s = read_settings();
    const int64_t start = s->logs ? microseconds_now() : 0;
    char detour[DETOUR_BYTES]; /* why the first choice of path was not taken */
    detour[0] = '\0';

    const char *path = "none";
    if (own.is_ambiguous)
        fail(r, "its caller is linked with no LAPACK, and the ones that are loaded differ in their integers");
    else
        path = try_to_serve(r, s->mode, own, detour);
    if (!path) forward(own.function, r);

    if (!s->logs) return;
    const int64_t time = microseconds_now() - start;
    fprintf(stderr,
            "dlu: %s m=%" PRId64 " n=%" PRId64 " nrhs=%" PRId64 " path=%s info=%" PRId64 " time=%" PRId64
            ".%03" PRId64 "ms%s\n",
            name_of(r), r->m, r->n, r->nrhs, path ? path : "lapack", get_integer(r->is_ilp64, r->info, 0),
            time / 1000, time % 1000, detour);
}
