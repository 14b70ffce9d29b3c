/* Times gesv, and getrf with getrs, on a pageable matrix that may be too large for the GPU, and so for
 * dlu_bench's checks. */
#include "util.h"

#include <complex.h>
#include <dlu.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { REHEARSAL = 8192 };

typedef struct linear_system {
    int64_t n, parts; /* of an entry: 1 or 2 */
    double *A, *x;
    double complex *products; /* each share's part of A x, and of |A| |x| */
    double *scales;
} linear_system;

/* Each column has a seed of its own, so that it can be made again when the factors have replaced it. */
static uint64_t seed_of(int64_t column) { return (uint64_t)column * UINT64_C(0xd1342543de82ef95) + 1; }

static void fill(const void *job, int64_t share)
{
    const linear_system s = *(const linear_system *)job;
    for (int64_t j = s.n * share / SHARES; j < s.n * (share + 1) / SHARES; j++) {
        uint64_t state = seed_of(j);
        for (int64_t i = 0; i < s.n * s.parts; i++) s.A[i + j * s.n * s.parts] = next_uniform(&state);
        for (int64_t k = 0; k < s.parts; k++) s.x[j * s.parts + k] = k == 0;
    }
}

static double size_of(double complex x) { return fabs(creal(x)) + fabs(cimag(x)); }

static void multiply(const void *job, int64_t share)
{
    const linear_system s = *(const linear_system *)job;
    for (int64_t j = share; j < s.n; j += SHARES) {
        uint64_t state = seed_of(j);
        const double x = s.x[j * s.parts], y = s.parts == 2 ? s.x[2 * j + 1] : 0;
        for (int64_t i = 0; i < s.n; i++) {
            const double a = next_uniform(&state), b = s.parts == 2 ? next_uniform(&state) : 0;
            const double complex term = __builtin_complex(a * x - b * y, a * y + b * x);
            s.products[i + share * s.n] += term;
            s.scales[i + share * s.n] += size_of(term);
        }
    }
}

/* The largest |1 - A x| / (|A| |x| + 1) of any row. */
static double residual_of(linear_system s)
{
    double worst = 0;
    s.products = zeros(s.n * SHARES, sizeof *s.products);
    s.scales = zeros(s.n * SHARES, sizeof(double));
    in_parallel(multiply, &s);
    for (int64_t i = 0; i < s.n; i++) {
        double complex r = 1;
        double scale = 1;
        for (int64_t k = i; k < s.n * SHARES; k += s.n) r -= s.products[k], scale += s.scales[k];
        if (isnan(size_of(r)) || size_of(r) / scale > worst) worst = size_of(r) / scale;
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
    const dlu_type type = s.parts == 2 ? DLU_COMPLEX_F64 : DLU_F64;
    int32_t *ipiv = zeros(s.n, sizeof *ipiv);
    in_parallel(fill, &s);
    const double start = seconds_now();
    check(handle, by_gesv ? dlu_gesv(handle, type, s.n, 1, s.A, s.n, ipiv, s.x, s.n, NULL, options)
                          : dlu_getrf(handle, type, s.n, s.n, s.A, s.n, ipiv, NULL, options));
    const double seconds = seconds_now() - start;
    if (!by_gesv)
        check(handle, dlu_getrs(handle, type, DLU_NO_TRANS, s.n, 1, s.A, s.n, ipiv, s.x, s.n, NULL, options));
    free(ipiv);
    return seconds;
}

int main(int argc, char **argv)
{
    char *letter = "";
    const int64_t n = argc >= 2 ? strtoll(argv[1], &letter, 10) : 0, parts = *letter == 'z' ? 2 : 1;
    if (n < 1 || n > 1 << 24 || letter[parts - 1])
        die("usage: dlu_large_solve N[z] [CAP_MIB[n]...]; z asks for double complex, and n for native "
            "arithmetic. A cap of 0 is none");
    dlu_handle *handle = NULL;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) die("%s", dlu_last_error(NULL));
    const linear_system s = {n, parts, zeros(n * n * parts, sizeof(double)),
                             .x = zeros(n * parts, sizeof(double))};

    time_solve(handle, (linear_system){n < REHEARSAL ? n : REHEARSAL, parts, s.A, .x = s.x}, NULL,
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
            printf("%c%s, n = %lld, cap %llu%s MiB: %.3f s, %.1f Tflop/s, residual %.1e\n",
                   parts == 2 ? 'z' : 'd', by_gesv ? "gesv" : "getrf", (long long)n, cap, suffix, seconds,
                   2e-12 / 3 * pow((double)n, 3) * (double)(parts * parts) / seconds, residual);
            fflush(stdout);
            wrong |= !(residual < (double)n * DBL_EPSILON);
        }
    }
    dlu_destroy(handle);
    free(s.A);
    free(s.x);
    return wrong;
}
