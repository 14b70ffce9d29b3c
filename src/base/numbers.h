/* The relations between the types, and single entries of host matrices. */
#ifndef DLU_BASE_NUMBERS_H
#define DLU_BASE_NUMBERS_H

#include "matrix.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* For loops that are compiled anew for each constant type or size, and for each vector width. */
#define INLINED static inline __attribute__((always_inline))
#ifdef __x86_64__
#define FOR_EACH_VECTOR_WIDTH __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define FOR_EACH_VECTOR_WIDTH
#endif

/* clang-format off */
/* Runs the statement with TYPE as a constant. */
#define WITH_CONSTANT_TYPE(type, statement) \
    do switch (type) { \
        IN_CASE(DLU_F32, statement) IN_CASE(DLU_F64, statement) \
        IN_CASE(DLU_COMPLEX_F32, statement) IN_CASE(DLU_COMPLEX_F64, statement) } while (0)
#define IN_CASE(type, statement) case type: { const dlu_type TYPE = type; statement; } break;
/* clang-format on */

/* Holds an element of any type. */
typedef double _Complex cpu_number;

static inline dlu_type widened(dlu_type type) { return is_complex(type) ? DLU_COMPLEX_F64 : DLU_F64; }
static inline dlu_type narrowed(dlu_type type) { return is_complex(type) ? DLU_COMPLEX_F32 : DLU_F32; }
static inline double unit_roundoff(dlu_type type) { return is_single(type) ? 0x1p-24 : 0x1p-53; }

INLINED double size_of(cpu_number x) { return fabs(creal(x)) + fabs(cimag(x)); }

/* Without the repairs of infinities that C's own product makes. */
INLINED cpu_number product(dlu_type type, cpu_number a, cpu_number b)
{
    if (!is_complex(type)) return creal(a) * creal(b);
    return __builtin_complex(creal(a) * creal(b) - cimag(a) * cimag(b),
                             creal(a) * cimag(b) + cimag(a) * creal(b));
}

/* Whether x and 1 / x are both normal numbers of the type. False for NaN. */
INLINED bool has_safe_reciprocal(dlu_type type, cpu_number x)
{
    const double tiny = 4 * (is_single(type) ? (double)FLT_MIN : DBL_MIN);
    return size_of(x) >= tiny && size_of(x) <= 1 / tiny;
}

/* C's complex division is a slow call, whose care a float's square does not need in double. */
INLINED cpu_number reciprocal(dlu_type type, cpu_number x)
{
    if (type == DLU_COMPLEX_F32) return conj(x) / (creal(x) * creal(x) + cimag(x) * cimag(x));
    return is_complex(type) ? 1 / x : 1 / creal(x);
}

/* Slow, but for any divisor: long double divides any two doubles with no overflow on the way. */
static inline cpu_number cpu_quotient(dlu_type type, cpu_number x, cpu_number divisor)
{
    return is_complex(type) ? (cpu_number)((long double complex)x / divisor) : creal(x) / creal(divisor);
}

INLINED cpu_number get(matrix A, int64_t i, int64_t j)
{
    const void *at = element(A, i, j);
    cpu_number x = 0;
    switch (A.type) {
    case DLU_F32: return *(const float *)at;
    case DLU_F64: return *(const double *)at;
    case DLU_COMPLEX_F32: x = *(const float complex *)at; break;
    case DLU_COMPLEX_F64: x = *(const cpu_number *)at; break;
    }
    return A.conjugated ? conj(x) : x;
}

INLINED void put(matrix A, int64_t i, int64_t j, cpu_number x)
{
    void *at = element(A, i, j);
    switch (A.type) {
    case DLU_F32: *(float *)at = (float)creal(x); break;
    case DLU_F64: *(double *)at = creal(x); break;
    case DLU_COMPLEX_F32: *(float complex *)at = (float complex)x; break;
    case DLU_COMPLEX_F64: *(cpu_number *)at = x; break;
    }
}

#endif
