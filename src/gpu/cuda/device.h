/* gpu.h on CUDA: the state that device.c keeps and the operations use. */
#ifndef DLU_GPU_CUDA_DEVICE_H
#define DLU_GPU_CUDA_DEVICE_H

#include "gpu/gpu.h"
#include "kernels/common/launchers.h"

#include <cublas_v2.h>
#include <nvtx3/nvToolsExt.h>

enum { BLAS_STACK_BYTES = 8 << 20 };

struct gpu {
    failure *failure;
    int device, callers_device;
    bool started, capturing;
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

/* Each keeps the first error, and returns whether there was none in this call to CUDA. */
bool cuda_ok(gpu *g, cudaError_t error, const char *doing);
bool blas_ok(gpu *g, cublasStatus_t status, const char *doing);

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
