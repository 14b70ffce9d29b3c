/* libdlu's lacn2 must ask for the same products as LAPACK's, and find the same estimate and vector. */
#include "cpu/lacn2.h"
#include "support/elements.h"
#include "support/report.h"

#include <lapacke.h>
#include <string.h>

enum { LARGEST = 40 };

typedef struct vectors {
    number x[LARGEST], v[LARGEST];
    int32_t signs[LARGEST];
} vectors;

static matrix column(void *data, dlu_type type, int n)
{
    return (matrix){data, n, 1, n, type, DLU_COL_MAJOR, false};
}

/* A is random, or for every third seed a multiple of the identity: zero, for every sixth. */
static void multiply(matrix x, uint64_t seed, bool adjoint)
{
    number y[LARGEST] = {0};
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t j = 0; j < x.rows; j++) {
            const number random = random_number(adjoint ? random_bits(seed, j, i) : random_bits(seed, i, j));
            const number a = seed % 3 == 0 ? (i == j) * (double)(seed % 2) : random;
            y[i] += (adjoint ? conj(a) : a) * entry(x, j, 0);
        }
    for (int64_t i = 0; i < x.rows; i++) set_entry(x, i, 0, y[i]);
}

/* Returns the number of products. */
static int by_lapack(dlu_type type, int n, uint64_t seed, vectors *w, double *estimate)
{
    void *x = w->x, *v = w->v;
    float single = 0;
    for (int products = 0, kase = 0, saved[3];; products++) {
        switch (type) {
        case DLU_F32: LAPACKE_slacn2_work(n, v, x, w->signs, &single, &kase, saved); break;
        case DLU_F64: LAPACKE_dlacn2_work(n, v, x, w->signs, estimate, &kase, saved); break;
        case DLU_COMPLEX_F32: LAPACKE_clacn2_work(n, v, x, &single, &kase, saved); break;
        case DLU_COMPLEX_F64: LAPACKE_zlacn2_work(n, v, x, estimate, &kase, saved); break;
        }
        if (is_single(type)) *estimate = single;
        if (kase == 0) return products;
        multiply(column(x, type, n), seed, kase == 2);
    }
}

static void compare(dlu_type type, int n, uint64_t seed)
{
    name_case("type %d, n = %d, seed %d", type, n, (int)seed);
    vectors ours, theirs = {0};
    memset(&ours, 0xFF, sizeof ours);
    double expected = 0;
    const int expected_products = by_lapack(type, n, seed, &theirs, &expected);

    const matrix x = column(ours.x, type, n);
    lacn2_state d = {0};
    int products = 0;
    for (lacn2(&d, x, ours.v, ours.signs); d.kase != FINISHED; lacn2(&d, x, ours.v, ours.signs), products++)
        multiply(x, seed, d.kase == WANTS_ADJOINT);

    const double allowed = 4 * n * epsilon(type) * expected;
    EXPECT(fabs(d.estimate - expected) <= allowed, "the estimate is %g, not %g", d.estimate, expected);
    if (seed % 6 == 3) return; /* every vector ties, so rounding chooses */
    EXPECT(products == expected_products, "%d products, not %d", products, expected_products);
    for (int i = 0; i < n; i++)
        CHECK(cabs(entry(column(ours.v, type, n), i, 0) - entry(column(theirs.v, type, n), i, 0)) <= allowed);
}

int main(void)
{
    for (dlu_type type = DLU_F32; type <= DLU_COMPLEX_F64; type++)
        for (int n = 1; n <= LARGEST; n += n < 8 ? 1 : 16)
            for (uint64_t seed = 0; seed < 300; seed++) compare(type, n, seed);
    return take_failures() != 0;
}
