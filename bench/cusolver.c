/* cuSOLVER's two interfaces: the typed one, and the 64-bit "X" one, whose pivots are wide. And its
 * solver that refines from single-precision factors. */
#include "contender.h"
#include "cuda_calls.h"

#include <cusolverDn.h>
#include <stdlib.h>

static cusolverDnHandle_t solver;
static cusolverDnParams_t params;
static int *info;
static struct {
    void *device, *host;
    size_t device_bytes, host_bytes;
} work;

static bool uses_x(const trial *t) { return t->ipiv.given.type == DLU_F64; }
static matrix on_device(operand o) { return is_on_host(o.kind) ? o.mirror : o.given; }

static cusolverStatus_t typed_workspace(matrix A, int *elements)
{
    const int m = (int)A.rows, n = (int)A.cols, lda = (int)A.ld;
    void *a = A.data;
    switch (A.type) {
    case DLU_F32: return cusolverDnSgetrf_bufferSize(solver, m, n, a, lda, elements);
    case DLU_F64: return cusolverDnDgetrf_bufferSize(solver, m, n, a, lda, elements);
    case DLU_COMPLEX_F32: return cusolverDnCgetrf_bufferSize(solver, m, n, a, lda, elements);
    default: return cusolverDnZgetrf_bufferSize(solver, m, n, a, lda, elements);
    }
}

static void open_solver(void)
{
    if (solver) return;
    MUST(cusolverDnCreate(&solver));
    MUST(cusolverDnCreateParams(&params));
    MUST(cudaMalloc((void **)&info, sizeof *info));
}

static void begin(const trial *t)
{
    open_solver();
    const matrix A = on_device(t->A);
    if (uses_x(t)) {
        MUST(cusolverDnXgetrf_bufferSize(solver, params, A.rows, A.cols, cuda_type(A.type), A.data, A.ld,
                                         cuda_type(A.type), &work.device_bytes, &work.host_bytes));
    } else {
        int elements = 0;
        MUST(typed_workspace(A, &elements));
        work.device_bytes = (size_t)(elements * element_bytes(A.type));
    }
    MUST(cudaMalloc(&work.device, work.device_bytes + 1));
    work.host = zeros(1, work.host_bytes + 1);
}

static void end(void)
{
    MUST(cudaFree(work.device));
    free(work.host);
}

static cusolverStatus_t getrf(bool x, matrix A, void *ipiv)
{
    const int m = (int)A.rows, n = (int)A.cols, lda = (int)A.ld;
    void *a = A.data;
    if (x)
        return cusolverDnXgetrf(solver, params, m, n, cuda_type(A.type), a, lda, ipiv, cuda_type(A.type),
                                work.device, work.device_bytes, work.host, work.host_bytes, info);
    switch (A.type) {
    case DLU_F32: return cusolverDnSgetrf(solver, m, n, a, lda, work.device, ipiv, info);
    case DLU_F64: return cusolverDnDgetrf(solver, m, n, a, lda, work.device, ipiv, info);
    case DLU_COMPLEX_F32: return cusolverDnCgetrf(solver, m, n, a, lda, work.device, ipiv, info);
    default: return cusolverDnZgetrf(solver, m, n, a, lda, work.device, ipiv, info);
    }
}

static cusolverStatus_t getrs(bool x, dlu_trans trans, matrix LU, const void *ipiv, matrix B)
{
    const cublasOperation_t op = trans == DLU_NO_TRANS                           ? CUBLAS_OP_N
                                 : trans == DLU_CONJ_TRANS && is_complex(B.type) ? CUBLAS_OP_C
                                                                                 : CUBLAS_OP_T;
    const int n = (int)B.rows, nrhs = (int)B.cols, lda = (int)LU.ld, ldb = (int)B.ld;
    void *a = LU.data, *b = B.data;
    if (x)
        return cusolverDnXgetrs(solver, params, op, n, nrhs, cuda_type(B.type), a, lda, ipiv,
                                cuda_type(B.type), b, ldb, info);
    switch (B.type) {
    case DLU_F32: return cusolverDnSgetrs(solver, op, n, nrhs, a, lda, ipiv, b, ldb, info);
    case DLU_F64: return cusolverDnDgetrs(solver, op, n, nrhs, a, lda, ipiv, b, ldb, info);
    case DLU_COMPLEX_F32: return cusolverDnCgetrs(solver, op, n, nrhs, a, lda, ipiv, b, ldb, info);
    default: return cusolverDnZgetrs(solver, op, n, nrhs, a, lda, ipiv, b, ldb, info);
    }
}

static void upload(operand o)
{
    if (is_on_host(o.kind)) update_mirror(o);
}

static void download(operand o)
{
    if (is_on_host(o.kind)) update_given(o);
}

static bool run(const trial *t)
{
    void *ipiv = t->problem.pivoting ? on_device(t->ipiv).data : NULL;
    upload(t->A);
    if (factors(t->problem)) {
        MUST(getrf(uses_x(t), on_device(t->A), ipiv));
        if (t->problem.routine != SOLVE) {
            download(t->A);
            download(t->ipiv);
        }
    } else {
        upload(t->ipiv);
    }
    if (solves(t->problem)) {
        if (t->problem.routine != GETRI) upload(t->B); /* the identity is there already */
        MUST(getrs(uses_x(t), t->problem.trans, on_device(t->A), ipiv, on_device(t->B)));
        download(t->B);
    }
    return true;
}

static matrix mixed_X;

static void begin_mixed(const trial *t)
{
    open_solver();
    const matrix A = on_device(t->A);
    mixed_X = allocate_like(t->A.machine, DEVICE, column_shape(A.type, A.rows, t->problem.nrhs));
    const int n = (int)A.rows, nrhs = (int)mixed_X.cols, lda = (int)A.ld;
    void *a = A.data, *x = mixed_X.data, *ipiv = on_device(t->ipiv).data;
    MUST(is_complex(A.type) ? cusolverDnZCgesv_bufferSize(solver, n, nrhs, a, lda, ipiv, x, n, x, n, NULL,
                                                          &work.device_bytes)
                            : cusolverDnDSgesv_bufferSize(solver, n, nrhs, a, lda, ipiv, x, n, x, n, NULL,
                                                          &work.device_bytes));
    MUST(cudaMalloc(&work.device, work.device_bytes));
}

static bool run_mixed(const trial *t)
{
    upload(t->A);
    upload(t->B);
    const matrix A = on_device(t->A), B = on_device(t->B);
    const int n = (int)A.rows, nrhs = (int)B.cols, lda = (int)A.ld;
    void *a = A.data, *b = B.data, *x = mixed_X.data, *ipiv = on_device(t->ipiv).data;
    int steps = 0;
    MUST(is_complex(A.type) ? cusolverDnZCgesv(solver, n, nrhs, a, lda, ipiv, b, n, x, n, work.device,
                                               work.device_bytes, &steps, info)
                            : cusolverDnDSgesv(solver, n, nrhs, a, lda, ipiv, b, n, x, n, work.device,
                                               work.device_bytes, &steps, info));
    t->B.machine->copy(t->B.given, mixed_X);
    return true;
}

static void end_mixed(void)
{
    MUST(cudaFree(work.device));
    MUST(cudaFree(mixed_X.data));
}

static bool overflows_int(matrix A) { return A.ld * A.cols > INT32_MAX; }

static bool always(matrix A)
{
    (void)A;
    return true;
}

const contender cusolver_contender = {CUSOLVER, overflows_int, begin, run, end};
const contender cusolver_x_contender = {CUSOLVER, always, begin, run, end};
const contender cusolver_mixed_contender = {CUSOLVER_MIXED, NULL, begin_mixed, run_mixed, end_mixed};
