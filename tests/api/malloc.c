/* dlu_malloc and dlu_free, and the arguments of dlu_copy. */
#include "support/suite.h"

#include <string.h>

static void allocations_keep_factors(problem p)
{
    const double A[] = {1, 3, 2, 4};
    for (dlu_memory kind = DLU_DEVICE_MEMORY; kind <= DLU_PINNED_MEMORY; kind++) {
        double b[] = {3, 7};
        int32_t ipiv[2];
        void *LU = b;
        const dlu_status status = dlu_malloc(p.handle, kind, sizeof A, &LU);
        CHECK(backend.has_gpu ? status == DLU_OK : status == DLU_NO_GPU && !LU);
        if (!LU) continue;
        CHECK(dlu_copy(p.handle, DLU_F64, 2, 2, A, 2, LU, 2, NULL) == DLU_OK);
        CHECK(dlu_dgetrf(p.handle, 2, 2, LU, 2, ipiv, NULL, &p.options) == DLU_OK);
        CHECK(dlu_trim(p.handle) == DLU_OK);
        CHECK(dlu_dgetrs(p.handle, DLU_NO_TRANS, 2, 1, LU, 2, ipiv, b, 2, NULL, &p.options) == DLU_OK);
        CHECK(fabs(b[0] - 1) + fabs(b[1] - 1) < 1e-14);
        CHECK(dlu_free(p.handle, LU) == DLU_OK);
    }
}

static bool was_refused(dlu_handle *handle, dlu_status status, const char *cause)
{
    return status == DLU_BAD_ARGUMENT && strstr(dlu_last_error(handle), cause);
}

static void helpers_check_arguments(problem p)
{
    dlu_handle *h = p.handle;
    double A[4] = {0}, B[4];
    void *memory = A;
    CHECK(dlu_malloc(h, DLU_DEVICE_MEMORY, 0, &memory) == DLU_OK && !memory);
    CHECK(dlu_free(h, NULL) == DLU_OK);
    CHECK(dlu_copy(h, DLU_F64, 0, 2, NULL, 0, NULL, 0, NULL) == DLU_OK);
    CHECK(was_refused(NULL, dlu_malloc(NULL, DLU_DEVICE_MEMORY, 8, &memory), "handle is NULL"));
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange) */
    CHECK(was_refused(h, dlu_malloc(h, (dlu_memory)0, 8, &memory), "kind = 0"));
    CHECK(was_refused(h, dlu_malloc(h, DLU_PINNED_MEMORY, -8, &memory), "bytes = -8"));
    CHECK(was_refused(h, dlu_malloc(h, DLU_PINNED_MEMORY, 8, NULL), "memory is NULL"));
    CHECK(was_refused(h, dlu_free(h, A), "dlu_malloc"));
    CHECK(was_refused(h, dlu_copy(h, DLU_F64, 2, 2, NULL, 2, B, 2, NULL), "A is NULL"));
    CHECK(was_refused(h, dlu_copy(h, DLU_F64, 2, 2, A, 2, B, 1, NULL), "ldb = 1"));
}

static const test TESTS[] = {
    {"api/allocations_keep_factors", allocations_keep_factors, EVERYWHERE | ONCE},
    {"api/helpers_check_arguments", helpers_check_arguments, AUTO | CPU_ALONE | ONCE}};
REGISTER(TESTS)
