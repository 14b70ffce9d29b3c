/* Knows nothing of libdlu. Run it with LD_PRELOAD=libdlu_lapack.so DLU_LOG=1. */
#include <lapacke.h>
#include <stdio.h>

int main(void)
{
    double A[] = {1, 3, 2, 4}, b[] = {5, 11};
    lapack_int ipiv[2];
    const lapack_int info = LAPACKE_dgesv(LAPACK_COL_MAJOR, 2, 1, A, 2, ipiv, b, 2);
    printf("x = %g, y = %g\n", b[0], b[1]);
    return info != 0;
}
