/* Checks a request as LAPACK does, chooses its path, and logs it. */
#include "serve.h"

#include "paths.h"
#include "settings.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

typedef struct answer {
    int info;
    const char *path;
    char detour[256]; /* why the first choice of path was not taken */
} answer;

static bool is_too_short(int ld, int rows) { return ld < 1 || ld < rows; }

static bool has_pivots_in_range(const request *r)
{
    for (int i = 0; i < r->n; i++)
        if (r->ipiv[i] < 1 || r->ipiv[i] > r->n) return false;
    return true;
}

/* These return a position among the routine's arguments, or 0. */
static int bad_argument_of_getrf(const request *r)
{
    if (r->m < 0) return 1;
    if (r->n < 0) return 2;
    return is_too_short(r->lda, r->m) ? 4 : 0;
}

static int bad_argument_of_gesv(const request *r)
{
    if (r->n < 0) return 1;
    if (r->nrhs < 0) return 2;
    if (is_too_short(r->lda, r->n)) return 4;
    return is_too_short(r->ldb, r->n) ? 7 : 0;
}

static int bad_argument_of_getrs(const request *r)
{
    if (r->trans != 'N' && r->trans != 'T' && r->trans != 'C') return 1;
    const int after_trans = bad_argument_of_gesv(r);
    if (after_trans) return 1 + after_trans;
    return r->nrhs == 0 || has_pivots_in_range(r) ? 0 : 6;
}

static int bad_argument_of_getri(const request *r)
{
    if (r->n < 0) return 1;
    if (is_too_short(r->lda, r->n)) return 3;
    if (is_query(r)) return 0;
    if (is_too_short(r->lwork, r->n)) return 6;
    return has_pivots_in_range(r) ? 0 : 4;
}

static int first_bad_argument(const request *r)
{
    return r->routine == GETRF   ? bad_argument_of_getrf(r)
           : r->routine == GETRS ? bad_argument_of_getrs(r)
           : r->routine == GETRI ? bad_argument_of_getri(r)
                                 : bad_argument_of_gesv(r);
}

/* Too few multiplications in all, or for each element copied, to be worth starting a GPU. */
static bool is_small(const request *r)
{
    const int parts = reals_per_element(r->type);
    const int thirds = factors(r) ? 1 : r->routine == GETRI ? 2 : 0;
    const double depth = (diagonal_length(r) / 3.0 * thirds + r->nrhs) * parts * parts;
    return depth < 32 || depth * r->m * r->n < 1.6e7;
}

static void compute(const openblas *blas, const settings *s, const request *r, answer *a)
{
    dlu_mode mode = s->mode != DLU_AUTO ? s->mode : is_small(r) ? DLU_CPU : DLU_NATIVE;
    a->path = "openblas";
    if (s->mode == DLU_AUTO && mode == DLU_CPU && try_openblas(blas, r)) return;

    outcome o = try_libdlu(r, mode, s->block_size);
    if (o.status < DLU_OK) snprintf(a->detour, sizeof a->detour, " (%s)", o.cause);
    if (mode != DLU_CPU && (o.status == DLU_NO_GPU || o.status == DLU_NO_MEMORY)) {
        mode = DLU_CPU;
        if (s->mode == DLU_AUTO && try_openblas(blas, r)) return;
        o = try_libdlu(r, mode, 0);
    }
    if (o.status == DLU_SINGULAR && r->routine == GETRS) {
        solve_with_openblas(blas, r); /* LAPACK's getrs divides by the zero, where libdlu's refuses */
        return;
    }
    a->path = mode_name(mode);
    a->info = o.status < DLU_OK ? INFO_FAILED : o.info;
}

/* libdlu needs no work array, but any call may end up with OpenBLAS. */
static void tell_best_lwork(const request *r)
{
    const double columns = 64; /* LAPACK's block size */
    const double lwork[2] = {r->n > 0 ? r->n * columns : 1};
    for (int i = 0; i < reals_per_element(r->type); i++) {
        if (is_single(r->type))
            ((float *)r->work)[i] = (float)lwork[i];
        else
            ((double *)r->work)[i] = lwork[i];
    }
}

static double milliseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

int serve(request r)
{
    const settings *s = read_settings();
    const double start = s->logs ? milliseconds_now() : 0;
    const openblas *blas = load_openblas();
    const int bad = first_bad_argument(&r);
    answer a = {.info = -bad, .path = "none"};

    if (!blas)
        a = (answer){INFO_FAILED, "none", " (cannot load OpenBLAS)"};
    else if (bad)
        blas->xerbla(name_of(&r), &bad, strlen(name_of(&r)));
    else if (r.routine == GETRS ? r.nrhs > 0 : !is_query(&r))
        compute(blas, s, &r, &a);
    if (r.routine == GETRI && !bad) tell_best_lwork(&r);

    if (s->logs)
        fprintf(stderr, "dlu: %s m=%d n=%d nrhs=%d path=%s info=%d time=%.3fms%s\n", name_of(&r), r.m, r.n,
                r.nrhs, a.path, a.info, milliseconds_now() - start, a.detour);
    return a.info;
}
