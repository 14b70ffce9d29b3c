/* Queues a copy, a factorization, a solve and a copy back on one stream, and waits only at the end. */
#include <cuda_runtime_api.h>
#include <dlu.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 3, SKIPPED = 77 };

typedef struct linear_system {
    double A[N * N], b[N];
    int32_t ipiv[N], info;
} linear_system;

static void require(int succeeded, const char *message)
{
    if (succeeded) return;
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void check_cuda(cudaError_t error) { require(error == cudaSuccess, cudaGetErrorString(error)); }

static void check_dlu(const dlu_handle *handle, dlu_status status)
{
    require(status == DLU_OK, dlu_last_error(handle));
}

int main(void)
{
    cudaStream_t stream;
    const cudaError_t error = cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (error != cudaSuccess) {
        printf("skipped, as it needs a GPU: %s\n", cudaGetErrorString(error));
        return SKIPPED;
    }
    dlu_handle *handle;
    check_dlu(NULL, dlu_create(&handle, DLU_CURRENT_DEVICE));

    linear_system *host, *device;
    check_cuda(cudaMallocHost((void **)&host, sizeof *host));
    check_cuda(cudaMalloc((void **)&device, sizeof *device));
    *host = (linear_system){.A = {2, 4, 8, 1, 3, 7, 1, 3, 9}, .b = {7, 19, 49}};

    const dlu_options *queued = DLU_WITH(.stream = stream, .no_wait = 1);
    check_cuda(cudaMemcpyAsync(device, host, sizeof *host, cudaMemcpyHostToDevice, stream));
    check_dlu(handle, dlu_dgetrf(handle, N, N, device->A, N, device->ipiv, &device->info, queued));
    check_dlu(handle, dlu_dgetrs(handle, DLU_NO_TRANS, N, 1, device->A, N, device->ipiv, device->b, N,
                                 &device->info, queued));
    check_cuda(cudaMemcpyAsync(host, device, sizeof *host, cudaMemcpyDeviceToHost, stream));
    check_cuda(cudaStreamSynchronize(stream));

    require(host->info == 0, "the matrix is singular"); /* with no_wait, only info says so */
    printf("x = %g, %g, %g\n", host->b[0], host->b[1], host->b[2]);

    dlu_destroy(handle);
    check_cuda(cudaFree(device));
    check_cuda(cudaFreeHost(host));
    check_cuda(cudaStreamDestroy(stream));
    return 0;
}
