/* The entries of a host matrix of any type, as double complex numbers. */
#ifndef BENCH_ENTRIES_H
#define BENCH_ENTRIES_H

#include "machine.h"
#include "util.h"

#include <complex.h>
#include <math.h>

static inline double size_of(double complex x) { return fabs(creal(x)) + fabs(cimag(x)); }

/* Column-major, for free(). */
static inline matrix zero_matrix(dlu_type type, int64_t rows, int64_t cols)
{
    const matrix shape = column_shape(type, rows, cols);
    return packed_like(shape, resident_zeros(bytes_of(shape)), 1);
}

static inline double complex load(matrix A, int64_t i, int64_t j)
{
    const void *entry = element(A, i, j);
    switch (A.type) {
    case DLU_F32: return *(const float *)entry;
    case DLU_F64: return *(const double *)entry;
    case DLU_COMPLEX_F32: return *(const float complex *)entry;
    default: return *(const double complex *)entry;
    }
}

/* A real type takes the real part. */
static inline void store(matrix A, int64_t i, int64_t j, double complex value)
{
    void *entry = element(A, i, j);
    switch (A.type) {
    case DLU_F32: *(float *)entry = (float)creal(value); break;
    case DLU_F64: *(double *)entry = creal(value); break;
    case DLU_COMPLEX_F32: *(float complex *)entry = (float complex)value; break;
    default: *(double complex *)entry = value;
    }
}

#endif
