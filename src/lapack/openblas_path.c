/* OpenBLAS is the fastest on small matrices, but it misplaces pivots on NaN and multiplies by reciprocals
 * that overflow. So it gets only finite data, and its factors stand only if their diagonal is ordinary. */
#include "paths.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_COPY_BYTES = 256 << 20 }; /* libdlu takes larger matrices, in place */

static size_t element_bytes(dlu_type type)
{
    return (size_t)reals_per_element(type) * (is_single(type) ? sizeof(float) : sizeof(double));
}

static void copy(const request *r, char *to, int to_ld, const char *from, int from_ld)
{
    const size_t size = element_bytes(r->type), column = (size_t)r->m * size, n = (size_t)r->n;
    if (to_ld == r->m && from_ld == r->m)
        memcpy(to, from, column * n);
    else
        for (size_t j = 0; j < n; j++)
            memcpy(to + j * (size_t)to_ld * size, from + j * (size_t)from_ld * size, column);
}

static bool has_ordinary_diagonal(const request *r)
{
    const bool single = is_single(r->type);
    const double tiny = 4 * (single ? (double)FLT_MIN : DBL_MIN);
    const int64_t parts = reals_per_element(r->type), step = parts * ((int64_t)r->lda + 1);
    for (int64_t i = 0; i < diagonal_length(r); i++) {
        double size = 0;
        for (int64_t at = i * step; at < i * step + parts; at++)
            size += fabs(single ? ((const float *)r->A)[at] : ((const double *)r->A)[at]);
        if (isnan(size) || size < tiny || size > 1 / tiny) return false;
    }
    return true;
}

static bool try_to_factor(const openblas *blas, const request *r)
{
    const size_t elements = (size_t)r->m * (size_t)r->n, size = element_bytes(r->type);
    void *original = elements <= LARGEST_COPY_BYTES / size ? malloc(elements * size) : NULL;
    if (!original) return false;
    copy(r, original, r->m, r->A, r->lda);

    const int reals = (int)elements * reals_per_element(r->type);
    bool sound =
        isfinite(is_single(r->type) ? blas->sasum(reals, original, 1) : blas->dasum(reals, original, 1));
    if (sound) {
        int info = 0;
        blas->typed[r->type].getrf(&r->m, &r->n, r->A, &r->lda, r->ipiv, &info);
        sound = info == 0 && has_ordinary_diagonal(r);
        if (!sound) copy(r, r->A, r->lda, original, r->m);
    }
    free(original);
    return sound;
}

void solve_with_openblas(const openblas *blas, const request *r)
{
    int info = 0;
    blas->typed[r->type].getrs(&r->trans, &r->n, &r->nrhs, r->A, &r->lda, r->ipiv, r->B, &r->ldb, &info, 1);
}

bool try_openblas(const openblas *blas, const request *r)
{
    if (diagonal_length(r) == 0) return true;
    if (!(factors(r) ? try_to_factor(blas, r) : has_ordinary_diagonal(r))) return false;
    if (solves(r)) solve_with_openblas(blas, r);
    return true;
}
