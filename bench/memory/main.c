/* The memory that a call takes beyond its arguments, in double precision.
 *
 * A handle's workspace only grows, and frees an area before it replaces it, so a call's peak is what dlu_trim
 * then gives back. CUDA tells only what all processes leave free, so the GPU must be otherwise idle. */
#include "cuda_calls.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

enum { MEMBER = 32 };

typedef enum job { FACTOR, SUBSTITUTE, SOLVE_CAREFULLY, INVERT, FACTOR_BATCH, JOB_COUNT } job;
static const char *const JOB_NAMES[JOB_COUNT] = {"getrf", "getrs", "solve", "getri", "getrf_batched"};

typedef struct usage {
    double device, pinned, host; /* MiB */
} usage;

/* The identity, and one right-hand side: workspace does not depend on the entries. */
typedef struct arguments {
    int64_t n;
    bool on_device;
    double *A, *b;
    int32_t *ipiv;
} arguments;

/* The mappings that CUDA knows as pinned. */
static double pinned_bytes(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) die("cannot read /proc/self/maps");
    double bytes = 0;
    for (char line[4400]; fgets(line, sizeof line, maps);) {
        char *dash = NULL;
        const uintptr_t start = strtoull(line, &dash, 16), end = strtoull(dash + 1, NULL, 16);
        struct cudaPointerAttributes where = {0};
        MUST(cudaPointerGetAttributes(&where, (void *)start)); /* NOLINT(performance-no-int-to-ptr) */
        if (where.type == cudaMemoryTypeHost) bytes += (double)(end - start);
    }
    fclose(maps);
    return bytes;
}

static usage usage_now(void)
{
    size_t available = 0, total = 0;
    MUST(cudaMemGetInfo(&available, &total));
    const double pinned = pinned_bytes();
    const struct mallinfo2 heap = mallinfo2();
    return (usage){(double)(total - available) / (double)MIB, pinned / (double)MIB,
                   (double)(heap.uordblks + heap.hblkhd) / (double)MIB};
}

static void print_freed_since(usage held)
{
    const usage left = usage_now();
    printf(" %10.1f %10.1f %10.1f\n", held.device - left.device, held.pinned - left.pinned,
           held.host - left.host);
}

static void *zeros_in(bool on_device, int64_t bytes)
{
    void *data = NULL;
    if (!on_device) return resident_zeros((size_t)bytes);
    MUST(cudaMalloc(&data, (size_t)bytes));
    MUST(cudaMemset(data, 0, (size_t)bytes));
    return data;
}

static void release(bool on_device, void *data) { on_device ? MUST(cudaFree(data)) : free(data); }

static arguments make_arguments(int64_t n, bool on_device)
{
    const size_t cell = sizeof(double);
    const arguments a = {n, on_device, zeros_in(on_device, n * n * (int64_t)cell),
                         zeros_in(on_device, n * (int64_t)cell),
                         zeros_in(on_device, (n + n * n / MEMBER) * (int64_t)sizeof(int32_t))};
    double *ones = zeros(n, cell);
    for (int64_t i = 0; i < n; i++) ones[i] = 1;
    MUST(cudaMemcpy(a.b, ones, (size_t)n * cell, cudaMemcpyDefault));
    MUST(cudaMemcpy2D(a.A, (size_t)(n + 1) * cell, ones, cell, cell, (size_t)n, cudaMemcpyDefault));
    free(ones);
    return a;
}

static dlu_status run(dlu_handle *h, job j, arguments a)
{
    const int64_t n = a.n, member_size = MEMBER * MEMBER;
    const dlu_options *native = DLU_WITH(.mode = DLU_NATIVE);
    switch (j) {
    case FACTOR: return dlu_dgetrf(h, n, n, a.A, n, a.ipiv, NULL, native);
    case SUBSTITUTE: return dlu_dgetrs(h, DLU_NO_TRANS, n, 1, a.A, n, a.ipiv, a.b, n, NULL, native);
    case SOLVE_CAREFULLY:
        return dlu_solve(h, DLU_F64, DLU_NO_TRANS, n, 1, a.A, n, a.b, n, a.b, n, NULL, native);
    case INVERT: return dlu_getri(h, DLU_F64, n, a.A, n, a.ipiv, NULL, native);
    default: /* the same bytes as members, which are singular */
        return dlu_getrf_batched(h, DLU_F64, MEMBER, MEMBER, a.A, MEMBER, member_size, a.ipiv, NULL,
                                 n * n / member_size, native);
    }
}

static void measure(dlu_handle *h, int64_t n, bool on_device)
{
    const arguments a = make_arguments(n, on_device);
    for (job j = 0; j < JOB_COUNT; j++) {
        if (run(h, j, a) < DLU_OK) die("%s: %s", JOB_NAMES[j], dlu_last_error(h));
        const usage held = usage_now();
        MUST(dlu_trim(h));
        printf("%-14s %-9s %6" PRId64 " %10.1f", JOB_NAMES[j], on_device ? "device" : "pageable", n,
               (double)(n * n) * sizeof(double) / (double)MIB);
        print_freed_since(held);
    }
    release(on_device, a.A), release(on_device, a.b), release(on_device, a.ipiv);
}

int main(int argc, char **argv)
{
    const int64_t n = argc > 1 ? strtoll(argv[1], NULL, 10) : 1600;
    if (argc > 2 || n < MEMBER || n > 100000)
        die("usage: %s [n]    measures at n and 10 n; n is 32 to 100000", argv[0]);
    dlu_handle *h = NULL;
    if (dlu_create(&h, 0) != DLU_OK) die("%s", dlu_last_error(NULL));

    printf("%-14s %-9s %6s %10s %10s %10s %10s\n", "routine", "data", "n", "A MiB", "device MiB",
           "pinned MiB", "host MiB");
    for (int i = 0; i < 4; i++) measure(h, i % 2 ? 10 * n : n, i < 2);
    const usage held = usage_now();
    dlu_destroy(h);
    printf("%-42s", "a trimmed handle");
    print_freed_since(held);
    return 0;
}
