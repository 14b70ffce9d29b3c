#include "check.h"

#include "accuracy/entries.h"
#include "util.h"

#include <float.h>
#include <math.h>

double scaled_residual(dlu_trans trans, matrix A, matrix B, matrix X)
{
    const matrix M = trans == DLU_NO_TRANS ? A : transposed(A);
    double residual = 0, scale = 0;
    for (int64_t i = 0; i < M.rows; i++) {
        double complex r = load(B, i, B.cols - 1);
        for (int64_t j = 0; j < M.cols; j++) {
            const double complex m = load(M, i, j);
            const double complex term = (trans == DLU_CONJ_TRANS ? conj(m) : m) * load(X, j, B.cols - 1);
            r -= term;
            scale = worse(scale, fabs(creal(term)) + fabs(cimag(term)));
        }
        residual = worse(residual, cabs(r));
    }
    return residual / (scale * (double)M.rows * (is_single(A.type) ? (double)FLT_EPSILON : DBL_EPSILON));
}
