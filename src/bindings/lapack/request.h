/* A LAPACK call: factor A, solve for B, do both, or invert A from its factors. */
#ifndef DLU_LAPACK_REQUEST_H
#define DLU_LAPACK_REQUEST_H

#include <dlu.h>
#include <stdbool.h>

typedef enum routine { GETRF, GETRS, GESV, GETRI, ROUTINES } routine;

typedef struct request {
    routine routine;
    dlu_type type;
    char trans;
    int64_t m, n, nrhs, lda, ldb, lwork;
    void *A, *B, *work;
    void *ipiv, *info;
    bool is_ilp64; /* whether ipiv and info have 64 bits */
    const void *return_address;
} request;

const char *name_of(const request *r);
int first_bad_argument(const request *r); /* its position by LAPACK's checks, or 0 */

static inline bool factors(const request *r) { return r->routine == GETRF || r->routine == GESV; }
static inline bool is_query(const request *r) { return r->routine == GETRI && r->lwork == -1; }
static inline int64_t pivot_count(const request *r) { return r->m < r->n ? r->m : r->n; }
static inline int reals_per_element(dlu_type type) { return type == DLU_F32 || type == DLU_F64 ? 1 : 2; }

static inline int64_t get_integer(bool is_ilp64, const void *array, int64_t i)
{
    return is_ilp64 ? ((const int64_t *)array)[i] : ((const int32_t *)array)[i];
}

static inline void set_integer(bool is_ilp64, void *array, int64_t i, int64_t value)
{
    if (is_ilp64)
        ((int64_t *)array)[i] = value;
    else
        ((int32_t *)array)[i] = (int32_t)value;
}

#endif
