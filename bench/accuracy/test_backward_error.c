/* The measure itself, on factors whose error is known exactly. */
#include "backward_error.h"
#include "entries.h"
#include "util.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { N = 150, LAST = N - 1 };

static void expect(double error, double expected)
{
    if (isnan(expected) ? !isnan(error) : !(fabs(error - expected) <= 1e-6 * expected))
        die("an error of %g units was measured as %g", expected, error);
}

static void test(dlu_type type)
{
    const matrix A = {zeros(N * N, sizeof(double complex)), N, N, N, .type = type};
    const matrix LU = packed_like(A, zeros(N * N, sizeof(double complex)), 1);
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
    expect(backward_error(A, LU, ipiv, N), 0);

    store(LU, LAST, LAST, turn * (1 + epsilon)); /* a sum in the type's own precision would lose this */
    expect(backward_error(A, LU, ipiv, 1), 2 / (double)N);
    store(LU, LAST, 0, turn * (1 + 8 * epsilon));
    expect(backward_error(A, LU, ipiv, N), 16);
    store(LU, 1, 2, INFINITY); /* outside the sample */
    expect(backward_error(A, LU, ipiv, 1), NAN);
    free(A.data);
    free(LU.data);
}

int main(void)
{
    for (dlu_type type = DLU_F32; type <= DLU_COMPLEX_F64; type++) test(type);
    return 0;
}
