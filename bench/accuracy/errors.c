#include "errors.h"

#include "entries.h"
#include "residual.h"

#include <float.h>
#include <stdlib.h>

static double unit_roundoff(dlu_type type) { return (is_single(type) ? FLT_EPSILON : DBL_EPSILON) / 2; }
static double least_normal(dlu_type type) { return is_single(type) ? FLT_MIN : DBL_MIN; }

static errors summarize(dlu_type type, matrix R, matrix W)
{
    double worst = 0;
    double complex mean = 0;
    for (int64_t j = 0; j < R.cols; j++) {
        double complex residuals = 0;
        double scales = 0;
        for (int64_t i = 0; i < R.rows; i++) {
            worst = worse(worst, size_of(load(R, i, j)) / creal(load(W, i, j)));
            residuals += load(R, i, j), scales += creal(load(W, i, j));
        }
        mean += residuals / scales / (double)R.cols;
    }
    const double u = unit_roundoff(type);
    return (errors){{worst / u, (is_complex(type) ? cabs(mean) : creal(mean)) / u}};
}

int64_t *sample_columns(int64_t n, int64_t count)
{
    const int64_t last = ceil_div(count, 8), stretches = count - last;
    int64_t *columns = zeros(count, sizeof *columns);
    uint64_t state = 1;
    for (int64_t s = 0; s < stretches; s++) {
        const int64_t from = (n - last) * s / stretches, to = (n - last) * (s + 1) / stretches;
        columns[s] = from + (int64_t)(fabs(next_uniform(&state)) * (double)(to - from));
    }
    for (int64_t s = stretches; s < count; s++) columns[s] = n - count + s;
    return columns;
}

/* The row of A that each row of P A is. */
static int64_t *origins_of_rows(const int32_t *ipiv, int64_t n)
{
    int64_t *origins = zeros(n, sizeof *origins);
    for (int64_t i = 0; i < n; i++) origins[i] = i;
    for (int64_t i = 0; i < n; i++) {
        const int64_t displaced = origins[i];
        origins[i] = origins[ipiv[i] - 1];
        origins[ipiv[i] - 1] = displaced;
    }
    return origins;
}

typedef struct scan {
    matrix A;
    bool *is_finite; /* for each share */
} scan;

static void scan_columns(const void *job, int64_t share)
{
    const scan s = *(const scan *)job;
    bool finite = true;
    for (int64_t j = share; j < s.A.cols; j += SHARES)
        for (int64_t i = 0; i < s.A.rows; i++) finite &= isfinite(size_of(load(s.A, i, j))) != 0;
    s.is_finite[share] = finite;
}

static bool are_valid_factors(matrix LU, const int32_t *ipiv)
{
    bool is_finite[SHARES], valid = true;
    in_parallel(scan_columns, &(scan){LU, is_finite});
    for (int share = 0; share < SHARES; share++) valid &= is_finite[share];
    for (int64_t i = 0; i < LU.rows; i++) valid &= ipiv[i] > i && ipiv[i] <= LU.rows;
    return valid;
}

errors factor_errors(matrix A, matrix LU, const int32_t *ipiv, int64_t columns)
{
    if (!are_valid_factors(LU, ipiv)) return (errors){{NAN, NAN}};
    const int64_t n = A.rows, count = imin(columns, n);
    int64_t *sample = sample_columns(n, count), *origins = origins_of_rows(ipiv, n);
    const matrix R = zero_matrix(DLU_COMPLEX_F64, n, count), W = zero_matrix(DLU_F64, n, count),
                 U = zero_matrix(A.type, n, count);
    for (int64_t s = 0; s < count; s++)
        for (int64_t i = 0, j = sample[s]; i < n; i++) {
            /* Underflow may cost each product a unit of round-off of the least normal number. It may cost a
             * multiplier the same, which the pivot then magnifies. */
            const double underflows = (double)(imin(i, j) + 1) + (i > j ? size_of(load(LU, j, j)) : 0);
            store(R, i, s, load(A, origins[i], j));
            store(W, i, s, least_normal(A.type) * underflows);
            store(U, i, s, i <= j ? load(LU, i, j) : 0);
        }
    subtract_accurately(R, W, LU, true, U);
    const errors e = summarize(A.type, R, W);
    free(sample), free(origins), free(R.data), free(W.data), free(U.data);
    return e;
}

errors solution_errors(matrix A, matrix B, matrix X)
{
    const matrix R = zero_matrix(DLU_COMPLEX_F64, B.rows, B.cols), W = zero_matrix(DLU_F64, B.rows, B.cols);
    for (int64_t j = 0; j < B.cols; j++)
        for (int64_t i = 0; i < B.rows; i++) {
            store(R, i, j, load(B, i, j));
            store(W, i, j, size_of(load(B, i, j)) + least_normal(A.type) * (double)A.cols);
        }
    subtract_accurately(R, W, A, false, X);
    for (int64_t j = 0; j < B.cols; j++)
        for (int64_t i = 0; i < B.rows; i++) store(B, i, j, load(R, i, j) / unit_roundoff(A.type));
    const errors e = summarize(A.type, R, W);
    free(R.data), free(W.data);
    return e;
}

double relative_size(matrix D, matrix X)
{
    double worst = 0;
    for (int64_t j = 0; j < X.cols; j++) {
        double of_d = 0, of_x = 0;
        for (int64_t i = 0; i < X.rows; i++)
            of_d = worse(of_d, size_of(load(D, i, j))), of_x = worse(of_x, size_of(load(X, i, j)));
        worst = worse(worst, of_d / of_x);
    }
    return worst;
}
