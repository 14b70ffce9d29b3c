/* Large matrices, and offsets past 2^31 elements or bytes. Only for a real GPU. */
#include "support/suite.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

/* A(j + 1, j) = j and A(1, n) = n, so that P A = diag(1..n). It is made and checked on the device. */
static void make_cycle(float *A, size_t n, const float *counting)
{
    const size_t cell = sizeof *A;
    CHECK(cudaMemset(A, 0, n * n * cell) == cudaSuccess);
    CHECK(cudaMemcpy2D(A + 1, (n + 1) * cell, counting, cell, cell, n - 1, cudaMemcpyDefault) == cudaSuccess);
    CHECK(cudaMemcpy(A + (n - 1) * n, counting + n - 1, cell, cudaMemcpyDefault) == cudaSuccess);
}

/* Moves the diagonal to the host, and returns the sum of the sizes of what is left. */
static float take_diagonal(float *A, size_t n, float *diagonal)
{
    const size_t cell = sizeof *A;
    cublasHandle_t blas = NULL;
    float rest = NAN;
    CHECK(cudaMemcpy2D(diagonal, cell, A, (n + 1) * cell, cell, n, cudaMemcpyDefault) == cudaSuccess);
    CHECK(cudaMemset2D(A, (n + 1) * cell, 0, cell, n) == cudaSuccess);
    CHECK(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
    CHECK(cublasSasum_64(blas, (int64_t)(n * n), A, 1, &rest) == CUBLAS_STATUS_SUCCESS);
    (void)cublasDestroy(blas);
    return rest;
}

static void check_cycle(problem p, size_t n)
{
    name_case("sgetrf %s col-major %zux%zu on the device", mode_name(p.options.mode), n, n);
    float *A = backend.allocate(DEVICE, n * n * sizeof *A);
    if (!A) {
        skip_for_lack_of("a GPU with more memory");
        return;
    }
    float *diagonal = needed(calloc(n, sizeof *diagonal));
    int32_t *ipiv = needed(calloc(n, sizeof *ipiv));
    for (size_t j = 0; j < n; j++) diagonal[j] = (float)(j + 1);
    make_cycle(A, n, diagonal);

    const int64_t size = (int64_t)n;
    EXPECT(dlu_sgetrf(p.handle, size, size, A, size, ipiv, NULL, &p.options) == DLU_OK, "%s",
           dlu_last_error(p.handle));
    CHECK(take_diagonal(A, n, diagonal) == 0);
    for (int32_t j = 1; j <= size; j++)
        if (!HOLDS(ipiv[j - 1] == imin(j + 1, size) && diagonal[j - 1] == (float)j,
                   "step %d has ipiv = %d and U = %g", j, ipiv[j - 1], (double)diagonal[j - 1]))
            break;
    free(ipiv);
    free(diagonal);
    backend.release(DEVICE, A);
}

static void past_2_31_elements(problem p) { check_cycle(p, 46342); }
static void past_2_32_elements(problem p) { check_cycle(p, 65537); }

static void past_2_31_bytes(problem p)
{
    if (p.options.layout != DLU_COL_MAJOR || is_single(p.type)) return;
    check_problem(solving(p, GESV, is_complex(p.type) ? 11586 : 16385, 1));
}

/* Factor once; solve; do other work; solve again. The cap is too small for a second copy of the factors. */
static void factors_serve_again(problem p)
{
    p.type = DLU_COMPLEX_F64;
    p.memory[ARRAY_B] = PAGEABLE;
    p = solving(p, GESV, 7000, 5);
    open_problem(&p);
    run_problem(&p);
    verify(&p);

    memcpy(p.A.given.data, p.A.result.data, p.A.bytes - 2 * p.A.margin);
    memcpy(p.ipiv.given.data, p.ipiv.result.data, p.ipiv.bytes - 2 * p.ipiv.margin);
    p.routine = GETRS;
    p.options.max_device_bytes = 96 << 20;
    for (int i = 0; i < 2; i++) {
        check_problem(solving(p, GESV, 500, 2));
        p.trans = i ? DLU_CONJ_TRANS : DLU_NO_TRANS;
        send_array(&p.B);
        call_library(&p);
        receive_results(&p);
        verify(&p);
    }
    close_problem(&p);
}

static const test TESTS[] = {{"huge/factors_serve_again", factors_serve_again, NATIVE | ONCE},
                             {"huge/past_2_31_elements", past_2_31_elements, GPU_MODES | ONCE},
                             {"huge/past_2_32_elements", past_2_32_elements, NATIVE | ONCE},
                             {"huge/past_2_31_bytes", past_2_31_bytes, NATIVE}};
REGISTER(TESTS)
