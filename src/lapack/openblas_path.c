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

static void copy(const request *r, int cols, char *to, int to_ld, const char *from, int from_ld)
{
    const size_t size = element_bytes(r->type), column = (size_t)r->m * size, n = (size_t)cols;
    if (n > 0 && to_ld == r->m && from_ld == r->m)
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

/* OpenBLAS's gesv chooses its threads otherwise than its getrf, and does not factor if there is no B. */
static int factor(const openblas *blas, const request *r)
{
    int info = 0;
    if (r->nrhs > 0)
        blas->typed[r->type].gesv(&r->n, &r->nrhs, r->A, &r->lda, r->ipiv, r->B, &r->ldb, &info);
    else
        blas->typed[r->type].getrf(&r->m, &r->n, r->A, &r->lda, r->ipiv, &info);
    return info;
}

static bool try_to_factor(const openblas *blas, const request *r)
{
    const size_t column = (size_t)r->m * element_bytes(r->type), cols = (size_t)r->n + (size_t)r->nrhs;
    char *old_A = cols <= LARGEST_COPY_BYTES / column ? malloc(cols * column) : NULL;
    if (!old_A) return false;
    char *old_B = old_A + (size_t)r->n * column;
    copy(r, r->n, old_A, r->m, r->A, r->lda);
    copy(r, r->nrhs, old_B, r->m, r->B, r->ldb);

    const int reals = r->m * r->n * reals_per_element(r->type);
    const double sum =
        is_single(r->type) ? blas->sasum(reals, (float *)old_A, 1) : blas->dasum(reals, (double *)old_A, 1);
    const bool sound = isfinite(sum) && factor(blas, r) == 0 && has_ordinary_diagonal(r);
    if (!sound) {
        copy(r, r->n, r->A, r->lda, old_A, r->m);
        copy(r, r->nrhs, r->B, r->ldb, old_B, r->m);
    }
    free(old_A);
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
    if (factors(r)) return try_to_factor(blas, r);
    if (!has_ordinary_diagonal(r)) return false;
    int info = 0;
    if (r->routine == GETRI)
        blas->typed[r->type].getri(&r->n, r->A, &r->lda, r->ipiv, r->work, &r->lwork, &info);
    else
        solve_with_openblas(blas, r);
    return true;
}
