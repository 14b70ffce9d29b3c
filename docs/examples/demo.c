/* Solves one random system, held in host memory, in each mode that the machine has. */
#include <dlu.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { N = 2000 };
static double A[N][N], LU[N][N], b[N], x[N];
static int32_t ipiv[N];

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* The largest |b - A x| / (|A| |x| + |b|) of any row. */
static double residual(void)
{
    double worst = 0;
    for (int i = 0; i < N; i++) {
        double r = b[i], scale = fabs(b[i]);
        for (int j = 0; j < N; j++) {
            r -= A[i][j] * x[j];
            scale += fabs(A[i][j] * x[j]);
        }
        if (isnan(r) || fabs(r) / scale > worst) worst = fabs(r) / scale;
    }
    return worst;
}

static dlu_status solve(dlu_handle *handle, dlu_options options, double *time_taken)
{
    options.layout = DLU_ROW_MAJOR;
    memcpy(LU, A, sizeof A);
    memcpy(x, b, sizeof b);
    const double start = milliseconds();
    const dlu_status status = dlu_dgesv(handle, N, 1, &LU[0][0], N, ipiv, x, 1, NULL, &options);
    *time_taken = milliseconds() - start;
    return status;
}

/* Prints each quarter once. The context counts those printed. */
static void print_progress(double fraction, void *context)
{
    for (int *quarters = context; *quarters < (int)(4 * fraction);) {
        printf("        %3d%%\n", 25 * ++*quarters);
        fflush(stdout);
    }
}

/* False if the mode is there but fails. */
static bool show(dlu_handle *handle, const char *name, const dlu_options *options)
{
    double time_taken = 0;
    dlu_options quiet = *options;
    quiet.progress = NULL;
    dlu_status status = solve(handle, quiet, &time_taken); /* starts the GPU and allocates the workspace */
    if (status == DLU_OK) status = solve(handle, *options, &time_taken);
    if (status != DLU_OK) {
        printf("%-7s %s: %s\n", name, dlu_status_string(status), dlu_last_error(handle));
        return status == DLU_NO_GPU;
    }
    const double error = residual();
    printf("%-7s %7.1f ms, residual %.1e\n", name, time_taken, error);
    return error < (double)N * DBL_EPSILON;
}

int main(void)
{
    dlu_handle *handle;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) {
        fprintf(stderr, "%s\n", dlu_last_error(NULL));
        return 1;
    }
    for (int i = 0; i < N; i++) {
        b[i] = 1;
        for (int j = 0; j < N; j++) A[i][j] = 2 * drand48() - 1;
    }

    printf("libdlu %s solves A x = b in double precision, n = %d\n", dlu_version(), N);
    bool good = show(handle, "native", DLU_WITH(.mode = DLU_NATIVE));
    good &= show(handle, "hybrid", DLU_WITH(.mode = DLU_HYBRID));
    good &= show(handle, "cpu", DLU_WITH(.mode = DLU_CPU));
    good &= show(handle, "auto", DLU_WITH(.mode = DLU_AUTO));

    int quarters = 0;
    printf("Again with 24 MiB of device memory, less than the matrix takes\n");
    good &= show(
        handle, "auto",
        DLU_WITH(.max_device_bytes = 24 << 20, .progress = print_progress, .progress_context = &quarters));
    dlu_destroy(handle);
    return !good;
}
