/* Times dgesv, and dgetrf with dgetrs, on a pageable matrix that may be too large for the GPU, and so for
 * dlu_bench's checks. */
#include "util.h"

#include <dlu.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { REHEARSAL = 8192 };

typedef struct linear_system {
    int64_t n;
    double *A, *x;
    double *products, *scales; /* each share's part of A x, and of |A| |x| */
} linear_system;

/* Each column has a seed of its own, so that it can be made again when the factors have replaced it. */
static uint64_t seed_of(int64_t column) { return (uint64_t)column * UINT64_C(0xd1342543de82ef95) + 1; }

static void fill(const void *job, int64_t share)
{
    const linear_system s = *(const linear_system *)job;
    for (int64_t j = s.n * share / SHARES; j < s.n * (share + 1) / SHARES; j++) {
        uint64_t state = seed_of(j);
        for (int64_t i = 0; i < s.n; i++) s.A[i + j * s.n] = next_uniform(&state);
        s.x[j] = 1;
    }
}

static void multiply(const void *job, int64_t share)
{
    const linear_system s = *(const linear_system *)job;
    for (int64_t j = share; j < s.n; j += SHARES) {
        uint64_t state = seed_of(j);
        for (int64_t i = 0; i < s.n; i++) {
            const double term = next_uniform(&state) * s.x[j];
            s.products[i + share * s.n] += term;
            s.scales[i + share * s.n] += fabs(term);
        }
    }
}

/* The largest |1 - A x| / (|A| |x| + 1) of any row. */
static double residual_of(linear_system s)
{
    double worst = 0;
    s.products = zeros(s.n * SHARES, sizeof(double));
    s.scales = zeros(s.n * SHARES, sizeof(double));
    in_parallel(multiply, &s);
    for (int64_t i = 0; i < s.n; i++) {
        double r = 1, scale = 1;
        for (int64_t k = i; k < s.n * SHARES; k += s.n) r -= s.products[k], scale += s.scales[k];
        if (isnan(r) || fabs(r) / scale > worst) worst = fabs(r) / scale;
    }
    free(s.products);
    free(s.scales);
    return worst;
}

static void check(dlu_handle *handle, dlu_status status)
{
    if (status != DLU_OK) die("%s", dlu_last_error(handle));
}

/* Solves A x = 1, and returns the time of gesv, or else of getrf without the getrs that follows. */
static double time_solve(dlu_handle *handle, linear_system s, const dlu_options *options, bool by_gesv)
{
    int32_t *ipiv = zeros(s.n, sizeof *ipiv);
    in_parallel(fill, &s);
    const double start = seconds_now();
    check(handle, by_gesv ? dlu_dgesv(handle, s.n, 1, s.A, s.n, ipiv, s.x, s.n, NULL, options)
                          : dlu_dgetrf(handle, s.n, s.n, s.A, s.n, ipiv, NULL, options));
    const double seconds = seconds_now() - start;
    if (!by_gesv)
        check(handle, dlu_dgetrs(handle, DLU_NO_TRANS, s.n, 1, s.A, s.n, ipiv, s.x, s.n, NULL, options));
    free(ipiv);
    return seconds;
}

int main(int argc, char **argv)
{
    const int64_t n = argc >= 2 ? strtoll(argv[1], NULL, 10) : 0;
    if (n < 1 || n > 1 << 24)
        die("usage: dlu_large_solve N [CAP_MIB...]; a cap of 0 is none, and one that ends in n asks for "
            "native arithmetic");
    dlu_handle *handle = NULL;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) die("%s", dlu_last_error(NULL));
    const linear_system s = {n, zeros(n * n, sizeof(double)), .x = zeros(n, sizeof(double))};

    time_solve(handle, (linear_system){n < REHEARSAL ? n : REHEARSAL, s.A, .x = s.x}, NULL,
               true); /* starts the GPU */
    int wrong = 0;
    for (int i = 2; i == 2 || i < argc; i++) {
        char *suffix = "";
        const unsigned long long cap = i < argc ? strtoull(argv[i], &suffix, 10) : 0;
        const dlu_options *options =
            DLU_WITH(.max_device_bytes = cap << 20,
                     .arithmetic = *suffix == 'n' ? DLU_NATIVE_ARITHMETIC : DLU_FASTEST_ARITHMETIC);
        for (int by_gesv = 1; by_gesv >= 0; by_gesv--) {
            const double seconds = time_solve(handle, s, options, by_gesv), residual = residual_of(s);
            printf("%s, n = %lld, cap %llu%s MiB: %.3f s, %.1f Tflop/s, residual %.1e\n",
                   by_gesv ? "dgesv" : "dgetrf", (long long)n, cap, suffix, seconds,
                   2e-12 / 3 * pow((double)n, 3) / seconds, residual);
            fflush(stdout);
            wrong |= !(residual < (double)n * DBL_EPSILON);
        }
    }
    dlu_destroy(handle);
    free(s.A);
    free(s.x);
    return wrong;
}
