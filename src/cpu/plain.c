#include "plain.h"

#include "base/numbers.h"

typedef cpu_number number;

INLINED matrix as_type(matrix A, dlu_type type)
{
    A.type = type;
    return A;
}

/* As in IDAMAX, the first of the largest wins, and a NaN only if it comes first. */
INLINED int64_t pivot_row(matrix A, int64_t j)
{
    int64_t row = j;
    double largest = 0;
    for (int64_t i = j; i < A.rows; i++) {
        const double size = is_single(A.type) ? (double)(float)size_of(get(A, i, j)) : size_of(get(A, i, j));
        const bool is_larger = (i == j) | (size > largest);
        row = is_larger ? i : row;
        largest = is_larger ? size : largest;
    }
    return row;
}

/* Rows from `first` to `end` of Y(:, k) -= those of X(:, j), times a */
INLINED void subtract_multiple(matrix Y, int64_t k, matrix X, int64_t j, number a, int64_t first, int64_t end)
{
#pragma omp simd /* the two columns are apart */
    for (int64_t i = first; i < end; i++) put(Y, i, k, get(Y, i, k) - product(Y.type, get(X, i, j), a));
}

/* Rows from `first` to `end` of A(:, j) /= divisor. As in LAPACK, a zero leaves them alone. */
INLINED void divide(matrix A, int64_t j, number divisor, int64_t first, int64_t end)
{
    if (has_safe_reciprocal(A.type, divisor)) {
        const number inverse = reciprocal(A.type, divisor);
        for (int64_t i = first; i < end; i++) put(A, i, j, product(A.type, get(A, i, j), inverse));
    } else if (divisor != 0) {
        for (int64_t i = first; i < end; i++) put(A, i, j, cpu_quotient(A.type, get(A, i, j), divisor));
    }
}

INLINED void factor(matrix A, pivots p)
{
    A.conjugated = false;
    for (int64_t j = 0; j < A.cols; j++) {
        const int64_t row = p.no_pivoting ? j : pivot_row(A, j);
        p.data[j] = (int32_t)(p.first + row + 1);
        for (int64_t k = 0; k < A.cols; k++) {
            const number chosen = get(A, row, k);
            put(A, row, k, get(A, j, k));
            put(A, j, k, chosen);
        }
        divide(A, j, get(A, j, j), j + 1, A.rows);
        for (int64_t k = j + 1; k < A.cols; k++) subtract_multiple(A, k, A, j, get(A, j, k), j + 1, A.rows);
    }
}

INLINED void trsm(triangle T, matrix B)
{
    const int64_t n = B.rows;
    T.square.type = B.type;
    B.conjugated = false;
    for (int64_t k = 0; k < B.cols; k++)
        for (int64_t done = 0; done < n; done++) {
            const int64_t j = T.upper ? n - 1 - done : done;
            const number divisor = T.unit ? 1 : get(T.square, j, j);
            if (!T.unit && is_complex(B.type))
                divide(B, k, divisor, j, j + 1);
            else if (!T.unit && divisor != 0)
                put(B, j, k, creal(get(B, j, k)) / creal(divisor));
            subtract_multiple(B, k, T.square, j, get(B, j, k), T.upper ? 0 : j + 1, T.upper ? j : n);
        }
}

void cpu_getf2(matrix A, pivots p) { WITH_CONSTANT_TYPE(A.type, factor(as_type(A, TYPE), p)); }
void cpu_plain_trsm(triangle T, matrix B) { WITH_CONSTANT_TYPE(B.type, trsm(T, as_type(B, TYPE))); }
