/* gpu.h on CUDA: the state that device.c keeps and the operations use. */
#ifndef DLU_GPU_CUDA_DEVICE_H
#define DLU_GPU_CUDA_DEVICE_H

#include "driver.h"
#include "gpu/gpu.h"
#include "kernels/common/launchers.h"

#include <cublas_v2.h>
#pragma GCC diagnostic push /* conda's CFLAGS make it no system header */
#pragma GCC diagnostic ignored "-Wpedantic"
#include <nvtx3/nvToolsExt.h>
#pragma GCC diagnostic pop

enum { BLAS_STACK_BYTES = 8 << 20 };

struct gpu {
    failure *failure;
    int device;
    CUcontext callers_context;

    uint64_t context_id; /* of the context that the rest belongs to; 0 until it has started */
    void *token;         /* an allocation, which ends with that context */
    uint64_t token_id;
    bool capturing, has_emulated;
    int refusals,
        unguarded; /* by the guard, in a row; and the products still to go native without asking it */
    device_profile profile;

    cudaStream_t stream[ALL_STREAMS];
    cudaEvent_t reached[ALL_STREAMS];
    cublasHandle_t blas;
    stream_id blas_stream; /* what cuBLAS was last bound to in this call */
    const char *blas_scratch;
    void *blas_stack;

    bool has_queued;       /* since the host last waited for the main stream */
    bool left_work_queued; /* an earlier call did, and recorded `ended` */
    cudaEvent_t ended;
};

/* Keeps the first error, and returns whether there was none in this call to CUDA. */
bool cuda_ok(gpu *g, cudaError_t error, const char *doing);

/* Makes the context of an allocation current, and returns the one that was. */
CUcontext enter_owner(const void *memory);

/* cuBLAS is loaded when the GPU is first wanted. The check comes before any other use. */
typedef struct cublas_functions {
    __typeof__(&cublasCreate_v2) create;
    __typeof__(&cublasDestroy_v2) destroy;
    __typeof__(&cublasSetStream_v2) set_stream;
    __typeof__(&cublasSetWorkspace_v2) set_workspace;
    __typeof__(&cublasGetStatusString) status_string;
    __typeof__(&cublasGemmEx_64) gemm;
    __typeof__(&cublasGemmBatchedEx_64) gemm_listed;
    __typeof__(&cublasGemmStridedBatchedEx_64) gemm_strided;
} cublas_functions;
bool check_cublas(failure *f);
const cublas_functions *cublas(void);

/* Calls `function` with a cuBLAS handle that works on the stream. */
typedef cublasStatus_t blas_function(cublasHandle_t blas, const void *context);
void call_blas(gpu_stream s, blas_function *function, const void *context);

/* The scalars of C -= A B, in host memory and in the type. */
const void *blas_one(dlu_type type);
const void *blas_minus_one(dlu_type type);

/* How cuBLAS names the type, and the type's own arithmetic, whatever the environment asks for. */
cudaDataType blas_type(dlu_type type);
cublasComputeType_t blas_arithmetic(dlu_type type);

/* C -= A B for a column-major C. The emulations return false, with C untouched, if the stream's scratch is
 * too small or the result would be inaccurate. */
void native_gemm(gpu_stream s, matrix C, matrix A, matrix B);
bool split_gemm(gpu_stream s, matrix C, matrix A, matrix B);
bool residue_gemm(gpu_stream s, matrix C, matrix A, matrix B);

/* Whether an operation that writes `output` is to be queued. */
static inline bool proceeds(gpu *g, matrix output)
{
    if (has_failed(g->failure) || is_empty(output)) return false;
    g->has_queued = true;
    return true;
}

/* Queues `launch` if the operation proceeds. Its name goes to a profiler, and into the message of an error.
 */
#define LAUNCH(name, g, output, launch)                                                                      \
    (proceeds(g, output) ? (nvtxRangePushA("dlu " name), cuda_ok(g, launch, name), (void)nvtxRangePop())     \
                         : (void)0)

static inline queue queue_of(gpu_stream s)
{
    return (queue){s.gpu->stream[s.id], s.scratch->mailbox, s.scratch->mailbox_bytes, s.scratch->row_map,
                   s.device_info};
}

#endif
