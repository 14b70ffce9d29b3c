/* The measures themselves, on factors and solutions whose errors are known exactly. */
#include "entries.h"
#include "errors.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { N = 150, LAST = N - 1 };

static void expect(double error, double expected)
{
    if (isnan(expected) ? !isnan(error) : !(fabs(error - expected) <= 1e-6 * fabs(expected)))
        die("an error of %g units was measured as %g", expected, error);
}

static void test_factors(dlu_type type)
{
    const matrix A = zero_matrix(type, N, N), LU = zero_matrix(type, N, N);
    const double complex turn = is_complex(type) ? I : 1;
    const double epsilon = is_single(type) ? FLT_EPSILON : DBL_EPSILON;

    /* L and U are all `turn` but for L's diagonal, and the first two rows change places. */
    int32_t ipiv[N];
    for (int i = 0; i < N; i++) {
        ipiv[i] = i == 0 ? 2 : i + 1;
        for (int j = 0; j < N; j++) {
            store(LU, i, j, turn);
            store(A, i < 2 ? 1 - i : i, j, i <= j ? i * turn * turn + turn : (j + 1) * turn * turn);
        }
    }
    expect(factor_errors(A, LU, ipiv, N).of[BACKWARD_ERROR], 0);

    store(LU, LAST, LAST, turn * (1 + epsilon)); /* a sum in the type's own precision would lose this */
    expect(factor_errors(A, LU, ipiv, 1).of[BACKWARD_ERROR], 2 / (double)N);
    store(LU, LAST, 0, turn * (1 + 8 * epsilon));
    expect(factor_errors(A, LU, ipiv, N).of[BACKWARD_ERROR], 16);
    store(LU, 1, 2, INFINITY); /* outside the sample */
    expect(factor_errors(A, LU, ipiv, 1).of[BACKWARD_ERROR], NAN);
    free(A.data);
    free(LU.data);
}

/* A is all ones and x is 1 / 128 in 128 places, but b is a unit too small in the rows of one half. */
static void test_solutions(dlu_type type)
{
    const matrix A = zero_matrix(type, N, N), b = zero_matrix(type, N, 1), x = zero_matrix(type, N, 1);
    const double u = (is_single(type) ? FLT_EPSILON : DBL_EPSILON) / 2;
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) store(A, i, j, 1);
        store(x, i, 0, i < 128 ? 1.0 / 128 : 0);
        store(b, i, 0, i % 2 ? 1 : 1 - u);
    }
    const errors e = solution_errors(A, b, x);
    expect(e.of[BACKWARD_ERROR], 0.5);
    expect(e.of[SIGNED_MEAN], is_complex(type) ? 0.25 : -0.25);
    expect(relative_size(b, x), 128);
    free(A.data), free(b.data), free(x.data);
}

int main(void)
{
    for (dlu_type type = DLU_F32; type <= DLU_COMPLEX_F64; type++) test_factors(type), test_solutions(type);
    return 0;
}
