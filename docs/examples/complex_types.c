/* One source for C99, C++ and CUDA: each language's complex types go to libdlu with no cast and no copy. */
#include <dlu.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
#include <complex>
#endif
#ifdef __CUDACC__
#include <cuComplex.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#endif

enum { ELEMENTS = 6, B_AT = 4 };

/* [1 i; 2i 3] by columns, and then b = (1 + i, 3 + 2i). The solution is (1, 1). */
static const double SYSTEM[ELEMENTS][2] = {{1, 0}, {0, 2}, {0, 1}, {3, 0}, {1, 1}, {3, 2}};

static dlu_handle *handle;
static int32_t ipiv[2];

static int is_wrong(const char *type, dlu_status status, const void *solution)
{
    double x[4];
    memcpy(x, solution, sizeof x);
    const int right = status == DLU_OK && fabs(x[0] - 1) + fabs(x[1]) + fabs(x[2] - 1) + fabs(x[3]) < 1e-14;
    printf("%s: %s %s\n", type, right ? "right" : "WRONG", dlu_last_error(handle));
    return !right;
}

#define SOLVE(data) dlu_zgesv(handle, 2, 1, data, 2, ipiv, (data) + B_AT, 2, NULL, NULL)
#define SOLVE_ON_HOST(type, data)                                                                            \
    (memcpy((void *)(data), SYSTEM, sizeof SYSTEM), is_wrong(type, SOLVE(data), (data) + B_AT))

int main(void)
{
    int wrong = 0;
    if (dlu_create(&handle, DLU_CURRENT_DEVICE) != DLU_OK) return 1;
#ifndef __cplusplus
    double _Complex in_c[ELEMENTS];
    wrong += SOLVE_ON_HOST("double _Complex", in_c);
#else
    std::complex<double> in_std[ELEMENTS];
    wrong += SOLVE_ON_HOST("std::complex", in_std);
#endif
#ifdef __CUDACC__
    cuDoubleComplex in_cuda[ELEMENTS];
    wrong += SOLVE_ON_HOST("cuDoubleComplex", in_cuda);
    thrust::complex<double> in_thrust[ELEMENTS];
    wrong += SOLVE_ON_HOST("thrust::complex", in_thrust);

    int gpus = 0;
    if (cudaGetDeviceCount(&gpus) == cudaSuccess) {
        memcpy((void *)in_thrust, SYSTEM, sizeof SYSTEM);
        thrust::device_vector<thrust::complex<double>> on_gpu(in_thrust, in_thrust + ELEMENTS);
        const dlu_status status = SOLVE(on_gpu.data().get());
        thrust::copy(on_gpu.begin(), on_gpu.end(), in_thrust);
        wrong += is_wrong("thrust::device_vector", status, in_thrust + B_AT);
    } else {
        puts("thrust::device_vector: skipped, as it needs a GPU");
    }
#endif
    dlu_destroy(handle);
    return wrong;
}
