/* Single elements of host matrices, of any type, and the seeded bits that they are made from. */
#ifndef TESTS_ELEMENTS_H
#define TESTS_ELEMENTS_H

#include "base/matrix.h"

#include <complex.h>
#include <float.h>
#include <math.h>

typedef double complex number;

static inline double epsilon(dlu_type type) { return is_single(type) ? (double)FLT_EPSILON : DBL_EPSILON; }

/* A subnormal power of two whose reciprocal overflows. */
static inline double tiny(dlu_type type) { return is_single(type) ? 0x1p-130 : 0x1p-1030; }

/* What LAPACK compares when it chooses a pivot. */
static inline double size_of(number x) { return fabs(creal(x)) + fabs(cimag(x)); }

static inline double read_part(dlu_type type, const void *at, int part)
{
    return is_single(type) ? (double)((const float *)at)[part] : ((const double *)at)[part];
}

static inline void write_part(dlu_type type, void *at, int part, double x)
{
    if (is_single(type))
        ((float *)at)[part] = (float)x;
    else
        ((double *)at)[part] = x;
}

static inline number entry(matrix A, int64_t i, int64_t j)
{
    const char *at = element(A, i, j);
    const double imaginary = is_complex(A.type) ? read_part(A.type, at, 1) : 0;
    return __builtin_complex(read_part(A.type, at, 0), A.conjugated ? -imaginary : imaginary);
}

static inline void set_entry(matrix A, int64_t i, int64_t j, number x)
{
    write_part(A.type, element(A, i, j), 0, creal(x));
    if (is_complex(A.type)) write_part(A.type, element(A, i, j), 1, cimag(x));
}

static inline int32_t *integers(matrix column) { return (int32_t *)column.data; }

/* The view of op(A). */
static inline matrix with_trans(matrix A, dlu_trans trans)
{
    A.conjugated = trans == DLU_CONJ_TRANS;
    return trans == DLU_NO_TRANS ? A : transposed(A);
}

/* A hash, so that any element can be made without the others. */
static inline uint64_t random_bits(uint64_t seed, int64_t i, int64_t j)
{
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    uint64_t x = (seed + 1) * odd + ((uint64_t)i << 32U) + (uint64_t)j;
    x = (x ^ (x >> 32U)) * odd;
    x = (x ^ (x >> 29U)) * odd;
    return x ^ (x >> 32U);
}

/* In 0..bound - 1, from the low half of the bits. */
static inline int64_t random_below(uint64_t bits, int64_t bound)
{
    return (int64_t)((bits & UINT32_MAX) * (uint64_t)bound >> 32U);
}

/* Both parts in -1..1. */
static inline number random_number(uint64_t bits)
{
    return __builtin_complex((double)(int32_t)bits * 0x1p-31, (double)(int32_t)(bits >> 32U) * 0x1p-31);
}

#endif
