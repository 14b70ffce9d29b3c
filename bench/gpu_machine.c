/* Everything runs on the default stream, which orders the libraries' calls and the copies. */
#include "cuda_calls.h"

#include <cublas_v2.h>
#include <curand.h>
#include <cusolverDn.h>
#include <stdlib.h>

enum { FILL_CHUNK = 1 << 22 };

static cublasHandle_t blas;
static curandGenerator_t generator;
static float *single_ones; /* FILL_CHUNK of each */
static double *double_ones;

static void describe(FILE *file)
{
    struct cudaDeviceProp device;
    int runtime = 0, driver = 0, blas_version = 0, solver_version = 0;
    MUST(cudaGetDeviceProperties(&device, 0));
    MUST(cudaRuntimeGetVersion(&runtime));
    MUST(cudaDriverGetVersion(&driver));
    MUST(cublasGetVersion(blas, &blas_version));
    MUST(cusolverGetVersion(&solver_version));
    fprintf(file, "# GPU: %s, %d SMs\n", device.name, device.multiProcessorCount);
    fprintf(file, "# CUDA: %d.%d, driver for %d.%d\n", runtime / 1000, runtime % 1000 / 10, driver / 1000,
            driver % 1000 / 10);
    fprintf(file, "# cuBLAS: %d.%d.%d\n", blas_version / 10000, blas_version / 100 % 100, blas_version % 100);
    fprintf(file, "# cuSOLVER: %d.%d.%d\n", solver_version / 1000, solver_version / 100 % 10,
            solver_version % 100);
}

usage gpu_usage(void)
{
    size_t available = 0, total = 0;
    MUST(cudaMemGetInfo(&available, &total));
    usage u = {.device = (double)(total - available)};

    FILE *maps = fopen("/proc/self/maps", "r");
    if (!maps) die("cannot read /proc/self/maps");
    for (char line[4400]; fgets(line, sizeof line, maps);) {
        char *dash = NULL;
        const uintptr_t start = strtoull(line, &dash, 16), end = strtoull(dash + 1, NULL, 16);
        struct cudaPointerAttributes where = {0};
        MUST(cudaPointerGetAttributes(&where, (void *)start)); /* NOLINT(performance-no-int-to-ptr) */
        if (where.type == cudaMemoryTypeHost) u.pinned += (double)(end - start);
    }
    fclose(maps);
    return u;
}

static void *allocate(memory_kind kind, size_t bytes)
{
    void *data = NULL;
    switch (kind) {
    case DEVICE: MUST(cudaMalloc(&data, bytes)); break;
    case MANAGED: MUST(cudaMallocManaged(&data, bytes, cudaMemAttachGlobal)); break;
    case PINNED: MUST(cudaMallocHost(&data, bytes)); break;
    default: data = resident_zeros(bytes); break;
    }
    return data;
}

static void release(memory_kind kind, void *data)
{
    if (kind == PAGEABLE)
        free(data);
    else
        MUST(kind == PINNED ? cudaFreeHost(data) : cudaFree(data));
}

static void copy(matrix to, matrix from)
{
    const size_t size = (size_t)element_bytes(to.type);
    /* A flat copy is the faster one, and cuSOLVER is timed with it. */
    if (to.ld == as_stored(to).rows && from.ld == to.ld)
        MUST(cudaMemcpy(to.data, from.data, bytes_of(to), cudaMemcpyDefault));
    else
        MUST(cudaMemcpy2D(to.data, (size_t)to.ld * size, from.data, (size_t)from.ld * size, run_bytes(to),
                          (size_t)as_stored(to).cols, cudaMemcpyDefault));
}

static void synchronize(void) { MUST(cudaDeviceSynchronize()); }

/* x = 2 u - 1, as cuRAND's u lies between 0 and 1. */
static void fill_chunk(dlu_type type, void *x, int count)
{
    if (is_single(type)) {
        MUST(curandGenerateUniform(generator, x, (size_t)count));
        MUST(cublasSscal(blas, count, &(const float){2}, x, 1));
        MUST(cublasSaxpy(blas, count, &(const float){-1}, single_ones, 1, x, 1));
    } else {
        MUST(curandGenerateUniformDouble(generator, x, (size_t)count));
        MUST(cublasDscal(blas, count, &(const double){2}, x, 1));
        MUST(cublasDaxpy(blas, count, &(const double){-1}, double_ones, 1, x, 1));
    }
}

static void fill(matrix A, uint64_t seed)
{
    const int64_t size = (int64_t)real_bytes(A.type), count = (int64_t)bytes_of(A) / size;
    MUST(curandSetPseudoRandomGeneratorSeed(generator, seed));
    MUST(curandSetGeneratorOffset(generator, 0));
    for (int64_t i = 0; i < count; i += FILL_CHUNK)
        fill_chunk(A.type, A.data + i * size, (int)imin(FILL_CHUNK, count - i));
}

static void add_product(matrix C, matrix A, matrix B)
{
    const cudaDataType type = cuda_type(C.type);
    MUST(cublasGemmEx_64(blas, A.layout == DLU_COL_MAJOR ? CUBLAS_OP_N : CUBLAS_OP_T, CUBLAS_OP_N, C.rows,
                         C.cols, A.cols, one_of(C.type), A.data, type, A.ld, B.data, type, B.ld,
                         one_of(C.type), C.data, type, C.ld,
                         is_single(C.type) ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}

static void add_to_diagonal(matrix A, double value)
{
    const int64_t count = diagonal_length(A), step = (A.ld + 1) * (is_complex(A.type) ? 2 : 1);
    if (is_single(A.type))
        MUST(
            cublasSaxpy_64(blas, count, &(const float){(float)value}, single_ones, 1, (float *)A.data, step));
    else
        MUST(cublasDaxpy_64(blas, count, &value, double_ones, 1, (double *)A.data, step));
}

static void clear(matrix A)
{
    MUST(cudaMemset2D(A.data, (size_t)(A.ld * element_bytes(A.type)), 0, run_bytes(A),
                      (size_t)as_stored(A).cols));
}

static void *new_ones(dlu_type type)
{
    const size_t size = real_bytes(type);
    char *ones = allocate(DEVICE, FILL_CHUNK * size);
    MUST(cudaMemcpy(ones, one_of(type), size, cudaMemcpyHostToDevice));
    for (size_t done = size; done < FILL_CHUNK * size; done *= 2)
        MUST(cudaMemcpy(ones + done, ones, done, cudaMemcpyDeviceToDevice));
    return ones;
}

const machine *open_gpu(void)
{
    static const machine gpu = {DEVICE,      describe, allocate,    release,         copy,
                                synchronize, fill,     add_product, add_to_diagonal, clear};
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) return NULL;

    MUST(cublasCreate(&blas));
    MUST(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10));
    single_ones = new_ones(DLU_F32);
    double_ones = new_ones(DLU_F64);
    return &gpu;
}
