/* A program linked to libdlu, on a machine where cuBLAS is not installed. */
#include "support/report.h"

#include <dlfcn.h>
#include <dlu.h>
#include <stdio.h>
#include <string.h>

enum { N = 500, EXIT_SKIPPED = 77 };

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) void *dlopen(const char *file, int flags)
{
    return dlmopen(LM_ID_BASE, file && strstr(file, "libcublas") ? "/absent/libcublas.so" : file, flags);
}

int main(int argc, char **argv)
{
    static double A[N][N], b[N];
    int32_t ipiv[N];
    dlu_handle *h = NULL;
    const bool has_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    if (has_gpu && dlu_create(&h, 0) != DLU_OK)
        return puts("Skipped: this test needs an NVIDIA GPU."), EXIT_SKIPPED;
    CHECK(!dlsym(RTLD_DEFAULT, "cublasCreate_v2"));
    CHECK(has_gpu || dlu_create(&h, DLU_CURRENT_DEVICE) == DLU_OK);
    for (int i = 0; i < N; i++) A[i][N - 1 - i] = 2, b[i] = i;

    CHECK(dlu_dgesv(h, N, 1, A[0], N, ipiv, b, N, NULL, DLU_WITH(.mode = DLU_NATIVE)) == DLU_NO_GPU);
    EXPECT(!has_gpu || strstr(dlu_last_error(h), "need libcublas.so"), "%s", dlu_last_error(h));
    CHECK(dlu_dgesv(h, N, 1, A[0], N, ipiv, b, N, NULL, NULL) == DLU_OK);
    for (int i = 0; i < N; i++) CHECK(2 * b[i] == N - 1 - i);

    void *pinned = NULL;
    if (has_gpu &&
        HOLDS(dlu_malloc(h, DLU_PINNED_MEMORY, sizeof b, &pinned) == DLU_OK, "%s", dlu_last_error(h))) {
        double *x = memcpy(pinned, b, sizeof b);
        CHECK(dlu_dgetrs(h, DLU_NO_TRANS, N, 1, A[0], N, ipiv, x, N, NULL, NULL) == DLU_OK && 4 * x[1] == 1);
    }
    CHECK(dlu_free(h, pinned) == DLU_OK);
    dlu_destroy(h);
    return take_failures() > 0;
}
