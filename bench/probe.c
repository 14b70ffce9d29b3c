/* Vectors live on the host, in double complex. The machine multiplies by rectangular blocks, and the host by
 * the small triangles that are left on the diagonal. */
#include "probe.h"

#include "entries.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { LARGEST_HOST_TRIANGLE = 128, PROBE_SEED = 3 };

static number *new_vector(int64_t length) { return zeros(length, sizeof(number)); }

/* For free(). */
static matrix download(const machine *on, matrix A)
{
    const matrix copy = allocate_like(on, PAGEABLE, packed_like(A, NULL, 1));
    on->copy(copy, A);
    return copy;
}

static matrix upload(const machine *on, dlu_type type, const number *x, int64_t length)
{
    const matrix typed = allocate_like(on, PAGEABLE, column_shape(type, length, 1));
    for (int64_t i = 0; i < length; i++) store(typed, i, 0, x[i]);
    const matrix copy = allocate_like(on, on->home, typed);
    on->copy(copy, typed);
    free(typed.data);
    return copy;
}

/* y += A x */
static void add_product(const machine *on, number *y, matrix A, const number *x)
{
    if (is_empty(A)) return;
    const matrix X = upload(on, A.type, x, A.cols), Y = upload(on, A.type, y, A.rows);
    on->add_product(Y, A, X);
    const matrix sum = download(on, Y);
    for (int64_t i = 0; i < A.rows; i++) y[i] = load(sum, i, 0);
    free(sum.data);
    on->release(on->home, X.data);
    on->release(on->home, Y.data);
}

/* y += T x, for the upper or the lower trapezoid T of A. */
static void add_trapezoid_product(const machine *on, number *y, matrix A, bool upper, bool unit,
                                  const number *x)
{
    const int64_t k = diagonal_length(A), h = k > LARGEST_HOST_TRIANGLE ? LARGEST_HOST_TRIANGLE : k;
    const matrix corner = download(on, block(A, 0, 0, h, h));
    for (int64_t j = 0; j < h; j++)
        for (int64_t i = upper ? 0 : j; i < (upper ? j + 1 : h); i++)
            y[i] += unit && i == j ? x[j] : load(corner, i, j) * x[j];
    free(corner.data);

    if (upper)
        add_product(on, y, beyond(top(A, h), h), x + h);
    else
        add_product(on, y + h, below(left(A, h), h), x);
    if (h < k) add_trapezoid_product(on, y + h, below(beyond(A, h), h), upper, unit, x + h);
}

/* L U x, or U^T L^T x. For free(). */
static number *times_factors(const trial *t, bool transpose, const number *x)
{
    const matrix LU = update_mirror(t->A), F = transpose ? transposed(LU) : LU;
    number *halfway = new_vector(diagonal_length(F)), *y = new_vector(F.rows);
    add_trapezoid_product(t->A.machine, halfway, F, true, transpose, x);
    add_trapezoid_product(t->A.machine, y, F, false, !transpose, halfway);
    free(halfway);
    return y;
}

/* x = P x, or P^T x. */
static void permute(const trial *t, direction d, number *x)
{
    if (!t->problem.pivoting) return;
    const matrix ipiv = download(t->A.machine, t->ipiv.given);
    for (int64_t step = 0; step < ipiv.rows; step++) {
        const int64_t i = d == FORWARD ? step : ipiv.rows - 1 - step;
        const int64_t p = (ipiv.type == DLU_F64 ? ((int64_t *)ipiv.data)[i] : ((int32_t *)ipiv.data)[i]) - 1;
        if (p < i || p >= t->problem.m) {
            x[i] = NAN;
            continue;
        }
        const number held = x[i];
        x[i] = x[p];
        x[p] = held;
    }
    free(ipiv.data);
}

static void conjugate(number *x, int64_t length)
{
    for (int64_t i = 0; i < length; i++) x[i] = conj(x[i]);
}

static double norm(const number *x, int64_t length)
{
    double squares = 0;
    for (int64_t i = 0; i < length; i++) squares += creal(x[i] * conj(x[i]));
    return sqrt(squares);
}

/* |y - expected|, relative to the size of A x for a random A. Frees y. */
static double relative_error(problem p, double norm_of_x, number *y, const number *expected)
{
    const double mean_square = is_complex(p.type) ? 2.0 / 3 : 1.0 / 3;
    for (int64_t i = 0; i < p.m; i++) y[i] -= expected[i];
    const double error = norm(y, p.m);
    free(y);
    return error / (sqrt((double)p.m * mean_square) * norm_of_x);
}

/* Of op(P^T L U) x against `expected`. Frees x. */
static double residual_of_factors(const trial *t, dlu_trans trans, number *x, const number *expected)
{
    const problem p = t->problem;
    const double norm_of_x = norm(x, p.n);

    if (trans == DLU_CONJ_TRANS) conjugate(x, p.n);
    if (trans != DLU_NO_TRANS) permute(t, FORWARD, x);
    number *y = times_factors(t, trans != DLU_NO_TRANS, x);
    if (trans == DLU_NO_TRANS) permute(t, BACKWARD, y);
    if (trans == DLU_CONJ_TRANS) conjugate(y, p.m);

    free(x);
    return relative_error(p, norm_of_x, y, expected);
}

/* Its entries keep away from zero, so that every column counts. */
static number *random_vector(int64_t length)
{
    uint64_t state = PROBE_SEED;
    number *v = new_vector(length);
    for (int64_t i = 0; i < length; i++) {
        const double u = next_uniform(&state);
        v[i] = u + copysign(1, u);
    }
    return v;
}

number *probe(const machine *on, matrix M)
{
    number *v = random_vector(M.cols), *Mv = new_vector(M.rows);
    add_product(on, Mv, M, v);
    free(v);
    return Mv;
}

double factor_residual(const trial *t, const number *Av)
{
    return residual_of_factors(t, DLU_NO_TRANS, random_vector(t->problem.n), Av);
}

double solve_residual(const trial *t, const number *Bv)
{
    return residual_of_factors(t, t->problem.trans, probe(t->B.machine, update_mirror(t->B)), Bv);
}

/* Of A X v against `expected`. */
static double product_residual(const trial *t, matrix A, matrix X, const number *expected)
{
    number *Xv = probe(t->A.machine, X), *y = new_vector(A.rows);
    add_product(t->A.machine, y, A, Xv);
    const double norm_of_x = norm(Xv, X.rows);
    free(Xv);
    return relative_error(t->problem, norm_of_x, y, expected);
}

double system_residual(const trial *t, matrix A, const number *Bv)
{
    return product_residual(t, A, update_mirror(t->B), Bv);
}

double inverse_residual(const trial *t, matrix A)
{
    const matrix X = update_mirror(t->B);
    number *v = random_vector(X.cols);
    const double smaller =
        fmin(product_residual(t, A, X, v), product_residual(t, transposed(A), transposed(X), v));
    free(v);
    return smaller;
}

bool is_wrong(problem p, double residual)
{
    /* Rounding errors grow with the elimination's depth, and with the length of the probe's own sums. */
    const double roundings = (double)imin(p.m, p.n) + 8 * sqrt((double)imax(p.n, p.nrhs));
    return !(residual <= 2 * roundings * (is_single(p.type) ? FLT_EPSILON : DBL_EPSILON));
}
