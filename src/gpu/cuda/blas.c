/* Calls to cuBLAS, on the handle's own stack, because cuBLAS overflows a thread's stack of 256 KiB. */
#include "device.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <ucontext.h>

typedef struct blas_call {
    blas_function *function;
    cublasHandle_t blas;
    const void *context;
    cublasStatus_t status;
} blas_call;

/* The real types read only the first half of each. */
static const cuComplex C_ONE = {1, 0}, C_MINUS_ONE = {-1, 0};
static const cuDoubleComplex Z_ONE = {1, 0}, Z_MINUS_ONE = {-1, 0};

const void *blas_one(dlu_type type) { return is_single(type) ? (const void *)&C_ONE : &Z_ONE; }
const void *blas_minus_one(dlu_type type)
{
    return is_single(type) ? (const void *)&C_MINUS_ONE : &Z_MINUS_ONE;
}

cudaDataType blas_type(dlu_type type)
{
    if (is_complex(type)) return is_single(type) ? CUDA_C_32F : CUDA_C_64F;
    return is_single(type) ? CUDA_R_32F : CUDA_R_64F;
}

/* NVIDIA_TF32_OVERRIDE and CUBLAS_EMULATE_DOUBLE_PRECISION lower the precision of all but the pedantic types.
 * Those cost nothing, except that real doubles lose their fastest kernels. So they are pedantic only once the
 * variable has been seen, which cuBLAS may remember. */
cublasComputeType_t blas_arithmetic(dlu_type type)
{
    static atomic_bool may_emulate;
    if (is_single(type)) return CUBLAS_COMPUTE_32F_PEDANTIC;
    if (getenv("CUBLAS_EMULATE_DOUBLE_PRECISION")) may_emulate = true;
    return is_complex(type) || may_emulate ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
}

static bool blas_ok(gpu *g, cublasStatus_t status, const char *doing)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(g->failure, DLU_GPU_ERROR, "%s: %s", doing, cublas()->status_string(status));
}

bool gpu_start_blas(gpu *g)
{
    if (g->blas) return true;
    if (g->capturing)
        return fail(g->failure, DLU_UNSUPPORTED,
                    "cuBLAS cannot start during graph capture: make the same call once before");
    const cublasStatus_t status = cublas()->create(&g->blas);
    if (status != CUBLAS_STATUS_SUCCESS) g->blas = NULL;
    /* The device works by now, so what cuBLAS lacks is memory, whichever status it gives. */
    return status == CUBLAS_STATUS_SUCCESS ||
           fail(g->failure, DLU_NO_MEMORY, "cannot start cuBLAS: %s", cublas()->status_string(status));
}

/* One cuBLAS handle serves both streams, since each holds 65 MiB. Setting the stream resets the workspace. */
static bool bind_blas(gpu_stream s)
{
    gpu *g = s.gpu;
    if (g->blas_scratch == s.scratch->blas && g->blas_stream == s.id) return true;
    g->blas_scratch = s.scratch->blas, g->blas_stream = s.id;
    return blas_ok(g, cublas()->set_stream(g->blas, g->stream[s.id]), "cublasSetStream") &&
           blas_ok(g, cublas()->set_workspace(g->blas, s.scratch->blas, BLAS_SCRATCH_BYTES),
                   "cublasSetWorkspace");
}

/* makecontext cannot pass a pointer. */
static _Thread_local blas_call *pending;
static void run_pending(void) { pending->status = pending->function(pending->blas, pending->context); }

void call_blas(gpu_stream s, blas_function *function, const void *context)
{
    gpu *g = s.gpu;
    if (has_failed(g->failure) || !bind_blas(s)) return;
    blas_call e = {function, g->blas, context, CUBLAS_STATUS_INTERNAL_ERROR};
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = g->blas_stack, .ss_size = BLAS_STACK_BYTES};
    callee.uc_link = &caller;
    makecontext(&callee, run_pending, 0);
    pending = &e;
    swapcontext(&caller, &callee);
    pending = NULL;
    blas_ok(g, e.status, "gemm");
}
