#include "residual.h"

#include "report.h"

#include <cblas.h>
#include <stdlib.h>

enum { TILE = 64, MIN_PROBES = 3, PRODUCTS_AFFORDED = 1 << 20 };

/* A product of matrices, beside the same product of their absolute values. Column-major. */
typedef struct product {
    int64_t rows, cols;
    number *value;
    double *size;
} product;

typedef enum part { WHOLE, UNIT_LOWER, LOWER, UNIT_UPPER, UPPER } part;

static product zeros(int64_t rows, int64_t cols)
{
    const size_t count = (size_t)(rows * cols);
    return (product){rows, cols, needed(calloc(count, sizeof(number))),
                     needed(calloc(count, sizeof(double)))};
}

static void discard(product x)
{
    free(x.value);
    free(x.size);
}

/* Picks the columns to measure, from a matrix with `cols` columns that each cost `cost` products. */
static product probes(int64_t cols, int64_t cost)
{
    const product x = zeros(cols, imin(cols, imax(MIN_PROBES, PRODUCTS_AFFORDED / cost)));
    for (int64_t j = 0; j < x.cols; j++) {
        const int64_t at = j * cols + (j + 1) * cols / x.cols - 1;
        x.value[at] = x.size[at] = 1;
    }
    for (int64_t i = 0; x.cols < cols && i < cols; i++) {
        x.value[i] = random_bits(0, i, 0) % 2 ? 1 : -1;
        x.size[i] = 1;
    }
    return x;
}

static bool is_outside(part half, int64_t i, int64_t j)
{
    return half == UNIT_LOWER || half == LOWER ? i < j : half != WHOLE && i > j;
}

/* y += the tile of A whose corner is (row, col), times x */
static void add_tile(product y, matrix A, part half, int64_t row, int64_t col, product x, product tile)
{
    const int m = (int)imin(TILE, A.rows - row), k = (int)imin(TILE, A.cols - col);
    const bool unit = half == UNIT_LOWER || half == UNIT_UPPER;
    for (int64_t j = 0; j < k; j++)
        for (int64_t i = 0; i < m; i++) {
            number a = entry(A, row + i, col + j);
            if (row == col) a = is_outside(half, i, j) ? 0 : unit && i == j ? 1 : a;
            tile.value[i + j * TILE] = a;
            tile.size[i + j * TILE] = size_of(a);
        }
    const number one = 1;
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, (int)x.cols, k, &one, tile.value, TILE,
                x.value + col, (int)x.rows, &one, y.value + row, (int)y.rows);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, (int)x.cols, k, 1, tile.size, TILE,
                x.size + col, (int)x.rows, 1, y.size + row, (int)y.rows);
}

/* half(A) x. Takes over x. */
static product times(matrix A, part half, product x)
{
    const product y = zeros(A.rows, x.cols), tile = zeros(TILE, TILE);
    for (int64_t row = 0; row < A.rows; row += TILE)
        for (int64_t col = 0; col < A.cols; col += TILE)
            if (!is_outside(half, row, col)) add_tile(y, A, half, row, col, x, tile);
    discard(tile);
    discard(x);
    return y;
}

static product permuted(product x, const int32_t *ipiv, int64_t count)
{
    for (int64_t j = 0; j < x.cols; j++)
        for (int64_t i = 0; i < count; i++) {
            const int64_t here = i + j * x.rows, there = ipiv[i] - 1 + j * x.rows;
            const number value = x.value[here];
            const double size = x.size[here];
            x.value[here] = x.value[there], x.size[here] = x.size[there];
            x.value[there] = value, x.size[there] = size;
        }
    return x;
}

static product times_factors(matrix LU, product x)
{
    const int64_t k = diagonal_length(LU);
    return times(left(LU, k), UNIT_LOWER, times(top(LU, k), UPPER, x));
}

/* Takes over both. */
static double relative_difference(product wanted, product got)
{
    double worst = 0;
    for (int64_t i = 0; i < got.rows * got.cols && !isnan(worst); i++) {
        const double difference = size_of(wanted.value[i] - got.value[i]);
        if (difference != 0 && !(difference / got.size[i] <= worst)) worst = difference / got.size[i];
    }
    discard(wanted);
    discard(got);
    return worst;
}

double factor_error(matrix A, matrix LU, const int32_t *ipiv)
{
    if (is_empty(A)) return 0;
    const int64_t cost = A.rows * A.cols;
    return relative_difference(permuted(times(A, WHOLE, probes(A.cols, cost)), ipiv, diagonal_length(A)),
                               times_factors(LU, probes(A.cols, cost)));
}

double solve_error(dlu_trans trans, matrix LU, const int32_t *ipiv, matrix B, matrix X)
{
    if (is_empty(B)) return 0;
    const int64_t n = B.rows, cost = n * imax(n, B.cols);
    const product b = times(B, WHOLE, probes(B.cols, cost)), x = times(X, WHOLE, probes(B.cols, cost));
    if (trans == DLU_NO_TRANS) return relative_difference(permuted(b, ipiv, n), times_factors(LU, x));

    const matrix flipped = with_trans(LU, trans);
    return relative_difference(b, times(flipped, LOWER, times(flipped, UNIT_UPPER, permuted(x, ipiv, n))));
}
