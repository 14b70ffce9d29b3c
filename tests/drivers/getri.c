/* dlu_getri. */
#include "support/suite.h"
#include "support/trial.h"

#include <cblas.h>
#include <stdlib.h>

static void call_getri(problem *p)
{
    p->status = dlu_getri(p->handle, p->type, p->n, p->A.placed.data, p->A.placed.ld,
                          integers(p->ipiv.placed), integers(p->info.placed), &p->options);
    receive_results(p);
}

/* |X A - I| / (|X| |A|) in the 1-norm, over at most 64 columns spread across the matrix. */
static double left_residual(matrix A, matrix X)
{
    const int n = (int)A.rows, step = (int)ceil_div(n, 64), cols = (int)ceil_div(n, step);
    const matrix a = widest_copy(A), x = widest_copy(X), r = widest_copy(left(A, cols));
    const number one = 1, zero = 0;
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, cols, n, &one, x.data, n, a.data, n * step,
                &zero, r.data, n);
    for (int j = 0; j < cols; j++) set_entry(r, j * step, j, entry(r, j * step, j) - 1);
    const double residual = one_norm_of(r) / (one_norm_of(X) * one_norm_of(A));
    free(a.data), free(x.data), free(r.data);
    return residual;
}

static void check_inverse(problem p, int64_t n, double squashing)
{
    const uint64_t cap = p.options.max_device_bytes;
    p = factoring(p, n, n);
    open_problem(&p);
    if (squashing < 1) squash(p.A.given, 3, squashing);
    p.options.max_device_bytes = 0;
    run_problem(&p);
    p.options.max_device_bytes = cap;
    send_array(&p.info);
    call_getri(&p);
    expect_status(&p, DLU_OK, "");
    CHECK(*integers(p.info.result) == 0);
    const double units = n ? left_residual(p.A.given, p.A.result) / epsilon(p.type) : 0;
    EXPECT(units < 2 + sqrt((double)n) / 2, "the residual is %.3g eps", units);
    close_problem(&p);
}

static void sizes(problem p)
{
    const int64_t list[] = {0, 1, 2, 17, 64, 65, 129, 200};
    for (int i = 0; i < COUNT(list); i++) {
        p.storage = (storage)(i % STORAGE_COUNT);
        check_inverse(p, list[i], i == 4 || i == 6 ? 100 * epsilon(p.type) : 1);
    }
}

static void several_panels(problem p)
{
    if (backend.is_real_gpu || falls_to(p, 0, 4)) check_inverse(p, 1057, 1);
    if (backend.is_real_gpu && falls_to(p, 0, 4)) check_inverse(p, 2177, 1);
}

static void any_memory(problem p)
{
    for (int i = 0; i < 16; i++) {
        p.memory[ARRAY_A] = (memory_kind)(i % 4);
        p.memory[ARRAY_IPIV] = (memory_kind)(i / 4);
        p.memory[ARRAY_INFO] = (memory_kind)(i % 3 + 1 - i % 2);
        if (falls_to(p, i + i / 4, 4)) check_inverse(p, 20, 1);
    }
}

/* Narrower panels on the device, and then factors that stream. */
static void capped(problem p)
{
    if (!falls_to(p, 0, 4)) return;
    p.options.max_device_bytes = (uint64_t)(9 << 20) + (uint64_t)element_bytes(p.type) * (1200 << 10);
    check_inverse(p, 520, 1);
    p.options.max_device_bytes = (uint64_t)(9 << 20) + (uint64_t)element_bytes(p.type) * (200 << 10);
    check_inverse(all_in(p, PAGEABLE), 520, 1);
}

static void keeps_bad_factors(problem p)
{
    p = solving(p, GETRS, p.variant == 1 ? 1030 : 70, 0);
    open_problem(&p);
    set_entry(p.A.given, 66, 66, 0);
    for (int bad_pivot = 0; bad_pivot <= 1; bad_pivot++) {
        if (bad_pivot) integers(p.ipiv.given)[5] = 0;
        send_inputs(&p);
        call_getri(&p);
        expect_status(&p, bad_pivot ? DLU_BAD_ARGUMENT : DLU_SINGULAR, bad_pivot ? "outside" : "U(67, 67)");
        CHECK(*integers(p.info.result) == (bad_pivot ? -1 : 67));
        expect_unchanged(&p.A);
    }
    close_problem(&p);
}

static const test TESTS[] = {{"getri/sizes", sizes, NATIVE | CPU_ALONE},
                             {"getri/several_panels", several_panels, NATIVE},
                             {"getri/any_memory", any_memory, WITH_GPU},
                             {"getri/capped", capped, NATIVE},
                             {"getri/keeps_bad_factors", keeps_bad_factors, EVERYWHERE}};
REGISTER(TESTS)
