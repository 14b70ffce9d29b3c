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
    int m, n, nrhs, lda, ldb;
    void *A, *B;
    int32_t *ipiv;
    void *work; /* getri's */
    int lwork;
} request;

/* LAPACK has no info for "the machine failed", so this one is beyond every argument's position. */
enum { INFO_FAILED = -100 };

static inline bool factors(const request *r) { return r->routine == GETRF || r->routine == GESV; }
static inline bool is_query(const request *r) { return r->routine == GETRI && r->lwork == -1; }
static inline int diagonal_length(const request *r) { return r->m < r->n ? r->m : r->n; }

static inline bool is_single(dlu_type type) { return type == DLU_F32 || type == DLU_COMPLEX_F32; }
static inline int reals_per_element(dlu_type type) { return type == DLU_F32 || type == DLU_F64 ? 1 : 2; }

static inline const char *name_of(const request *r)
{
    static const char *const names[][ROUTINES] = {
        [DLU_F32] = {"SGETRF", "SGETRS", "SGESV", "SGETRI"},
        [DLU_F64] = {"DGETRF", "DGETRS", "DGESV", "DGETRI"},
        [DLU_COMPLEX_F32] = {"CGETRF", "CGETRS", "CGESV", "CGETRI"},
        [DLU_COMPLEX_F64] = {"ZGETRF", "ZGETRS", "ZGESV", "ZGETRI"}};
    return names[r->type][r->routine];
}

#endif
