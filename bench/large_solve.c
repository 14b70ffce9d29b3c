/* Times dgesv on a pageable matrix that may be too large for the GPU, and so for dlu_bench's checks. */
#include "util.h"

#include <dlu.h>
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 16, REHEARSAL = 8192 };

typedef struct linear_system {
    int64_t n;
    double *A, *x;
} linear_system;

/* Some columns of A. Each has a seed of its own, so they can be made again when the factors have replaced
 * them. */
typedef struct share {
    linear_system s;
    int64_t first, end;
    double *product, *scale; /* their part of A x, and of |A| |x| */
} share;

static uint64_t seed_of(int64_t column) { return (uint64_t)column * UINT64_C(0xd1342543de82ef95) + 1; }

static void *fill(void *argument)
{
    const share *h = argument;
    for (int64_t j = h->first; j < h->end; j++) {
        uint64_t state = seed_of(j);
        for (int64_t i = 0; i < h->s.n; i++) h->s.A[i + j * h->s.n] = next_uniform(&state);
    }
    return NULL;
}

static void *multiply(void *argument)
{
    const share *h = argument;
    for (int64_t j = h->first; j < h->end; j++) {
        uint64_t state = seed_of(j);
        for (int64_t i = 0; i < h->s.n; i++) {
            const double term = next_uniform(&state) * h->s.x[j];
            h->product[i] += term;
            h->scale[i] += fabs(term);
        }
    }
    return NULL;
}

/* `sums` has room for 2 THREADS vectors. */
static void share_out(linear_system s, void *(*task)(void *), double *sums)
{
    pthread_t threads[THREADS];
    share shares[THREADS];
    for (int64_t t = 0; t < THREADS; t++) {
        shares[t] = (share){s, s.n * t / THREADS, s.n * (t + 1) / THREADS, sums + 2 * t * s.n,
                            sums + (2 * t + 1) * s.n};
        if (pthread_create(&threads[t], NULL, task, &shares[t]) != 0) die("cannot start a thread");
    }
    for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
}

/* Solves A x = 1, and gives the largest |1 - A x| / (|A| |x| + 1) of any row. */
static double solve(dlu_handle *handle, linear_system s, uint64_t cap, double *seconds)
{
    int32_t *ipiv = zeros(s.n, sizeof *ipiv);
    double *sums = zeros(s.n * 2 * THREADS, sizeof *sums), worst = 0;
    share_out(s, fill, sums);
    for (int64_t i = 0; i < s.n; i++) s.x[i] = 1;

    const double start = seconds_now();
    if (dlu_dgesv(handle, s.n, 1, s.A, s.n, ipiv, s.x, s.n, NULL, DLU_WITH(.max_device_bytes = cap)) !=
        DLU_OK)
        die("%s", dlu_last_error(handle));
    *seconds = seconds_now() - start;

    share_out(s, multiply, sums);
    for (int64_t i = 0; i < s.n; i++) {
        double r = 1, scale = 1;
        for (int64_t t = 0; t < THREADS; t++)
            r -= sums[2 * t * s.n + i], scale += sums[(2 * t + 1) * s.n + i];
        if (isnan(r) || fabs(r) / scale > worst) worst = fabs(r) / scale;
    }
    free(sums);
    free(ipiv);
    return worst;
}

int main(int argc, char **argv)
{
    const int64_t n = argc >= 2 ? strtoll(argv[1], NULL, 10) : 0;
    if (n < 1 || n > 1 << 24) die("usage: dlu_large_solve N [CAP_MIB...]; a cap of 0 is none");
    dlu_handle *handle = NULL;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) die("%s", dlu_last_error(NULL));
    const linear_system s = {n, zeros(n * n, sizeof(double)), zeros(n, sizeof(double))};

    double seconds = 0;
    solve(handle, (linear_system){n < REHEARSAL ? n : REHEARSAL, s.A, s.x}, 0, &seconds); /* starts the GPU */
    int wrong = 0;
    for (int i = 2; i == 2 || i < argc; i++) {
        const unsigned long long cap = i < argc ? strtoull(argv[i], NULL, 10) : 0;
        const double residual = solve(handle, s, cap << 20, &seconds);
        printf("dgesv, n = %lld, cap %llu MiB: %.3f s, %.1f Tflop/s, residual %.1e\n", (long long)n, cap,
               seconds, 2e-12 / 3 * pow((double)n, 3) / seconds, residual);
        wrong |= !(residual < (double)n * DBL_EPSILON);
    }
    dlu_destroy(handle);
    free(s.A);
    free(s.x);
    return wrong;
}
