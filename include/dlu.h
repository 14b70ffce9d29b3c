/* libdlu: dense LU factorization and solves on NVIDIA GPUs. This header is the whole public contract. */
#ifndef DLU_H
#define DLU_H

#include <stdint.h>

#define DLU_VERSION_MAJOR 0
#define DLU_VERSION_MINOR 1
#define DLU_VERSION_PATCH 0

#define DLU_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dlu_status {
    DLU_OK = 0,
    DLU_SINGULAR = 1,      /* U has a zero on its diagonal */
    DLU_INACCURATE = 2,    /* reserved: no routine returns it */
    DLU_BAD_ARGUMENT = -1, /* nothing was written */
    DLU_NO_MEMORY = -2,    /* nothing was written */
    DLU_NO_GPU = -3,       /* the mode asked for needs one; nothing was written */
    DLU_UNSUPPORTED = -4,  /* nothing was written */
    DLU_GPU_ERROR = -5     /* outputs are undefined */
} dlu_status;

/* LAPACK's s, d, c and z. Complex data is interleaved, so C's _Complex, std::complex, thrust::complex,
 * cuComplex and Fortran's complex all pass without a copy. */
typedef enum dlu_type { DLU_F32 = 1, DLU_F64, DLU_COMPLEX_F32, DLU_COMPLEX_F64 } dlu_type;
typedef enum dlu_trans { DLU_NO_TRANS = 'N', DLU_TRANS = 'T', DLU_CONJ_TRANS = 'C' } dlu_trans;
typedef enum dlu_layout { DLU_COL_MAJOR = 0, DLU_ROW_MAJOR } dlu_layout;

typedef enum dlu_mode {
    DLU_AUTO = 0, /* chosen from the size, the memory and the machine */
    DLU_NATIVE,   /* everything on the GPU */
    DLU_HYBRID,   /* panels on the CPU, updates on the GPU */
    DLU_CPU       /* everything on the CPU; creates no CUDA context for host data */
} dlu_mode;

/* Per-call options. A NULL pointer, or zero in a field, is the default; a size of zero is a bad argument.
 * Fields are only ever appended, and the struct never has padding. */
typedef struct dlu_options {
    uint32_t size; /* sizeof(dlu_options); set by the macros below */
    dlu_mode mode;
    dlu_layout layout;          /* of every matrix in the call; pivots are row interchanges in both */
    int32_t no_wait;            /* may return early; results are ready for later work on `stream`.
                                   A call with any pageable argument still blocks */
    struct CUstream_st *stream; /* the call runs after what is queued here; a cudaStream_t */
    uint64_t max_device_bytes;  /* cap on the workspace that the call uses, kept or new, cuBLAS's included */
    int64_t block_size;         /* panel width */
} dlu_options;

/* clang-format off */
#define DLU_OPTIONS_INIT {sizeof(dlu_options), DLU_AUTO, DLU_COL_MAJOR, 0, 0, 0, 0}
#define DLU_WITH(...) (&(const dlu_options){.size = sizeof(dlu_options), __VA_ARGS__}) /* C only */
/* clang-format on */

/* Streams and workspace for one GPU. One thread at a time; handles are independent.
 * A handle's calls run in the order made, whatever their streams. A captured graph stays valid until
 * dlu_trim or dlu_destroy; the caller keeps its replays apart from the handle's other work. */
typedef struct dlu_handle dlu_handle;
enum { DLU_CURRENT_DEVICE = -1 }; /* also succeeds on a machine with no GPU */
DLU_API dlu_status dlu_create(dlu_handle **handle, int device);
DLU_API void dlu_destroy(dlu_handle *handle);    /* waits; takes NULL */
DLU_API dlu_status dlu_trim(dlu_handle *handle); /* waits, then frees the kept workspace */

DLU_API const char *dlu_version(void); /* of the library that is loaded: "0.1.0" */
DLU_API const char *dlu_status_string(dlu_status status);

/* Why the handle's latest call did not return DLU_OK ("lda = 3 is less than m = 5"), or "" if it did.
 * With NULL, the same for this thread's latest call that had no handle, such as a failed dlu_create. */
DLU_API const char *dlu_last_error(const dlu_handle *handle);

/* Every array below may be in pageable, pinned, managed or device memory, each on its own.
 * ipiv and info are LAPACK's: one-based interchanges, and the first zero on U's diagonal. info may be NULL,
 * except with no_wait, where it is the only report of singularity. m, n and nrhs are at most 2^31 - 1. */
DLU_API dlu_status dlu_getrf(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, void *A, int64_t lda,
                             int32_t *ipiv, int32_t *info, const dlu_options *options);

/* Takes factors from any mode, or from LAPACK, and does not change them. info is as above, or -1 for a pivot
 * outside 1..n. A blocking call then returns DLU_SINGULAR or DLU_BAD_ARGUMENT and leaves B as it was; after
 * a no_wait call, B is undefined when info is not 0. The same holds for dlu_gesv. */
DLU_API dlu_status dlu_getrs(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                             const void *LU, int64_t lda, const int32_t *ipiv, void *B, int64_t ldb,
                             int32_t *info, const dlu_options *options);

DLU_API dlu_status dlu_gesv(dlu_handle *handle, dlu_type type, int64_t n, int64_t nrhs, void *A, int64_t lda,
                            int32_t *ipiv, void *B, int64_t ldb, int32_t *info, const dlu_options *options);

/* Memory for callers that have no CUDA header. It lives until dlu_free, whatever becomes of the handle.
 * *memory is NULL after a failure, and for zero bytes. */
typedef enum dlu_memory { DLU_DEVICE_MEMORY = 1, DLU_PINNED_MEMORY } dlu_memory;
DLU_API dlu_status dlu_malloc(dlu_handle *handle, dlu_memory kind, int64_t bytes, void **memory);
DLU_API dlu_status dlu_free(dlu_handle *handle, void *memory); /* waits for the handle's calls; takes NULL */

/* B = A, both m x n, bit for bit. Of the options it heeds layout, stream and no_wait. */
DLU_API dlu_status dlu_copy(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, const void *A,
                            int64_t lda, void *B, int64_t ldb, const dlu_options *options);

/* The LU routines under LAPACK's names. Complex arrays are void pointers, so that any complex type fits. */
static inline dlu_status dlu_sgetrf(dlu_handle *handle, int64_t m, int64_t n, float *A, int64_t lda,
                                    int32_t *ipiv, int32_t *info, const dlu_options *options)
{
    return dlu_getrf(handle, DLU_F32, m, n, A, lda, ipiv, info, options);
}

static inline dlu_status dlu_dgetrf(dlu_handle *handle, int64_t m, int64_t n, double *A, int64_t lda,
                                    int32_t *ipiv, int32_t *info, const dlu_options *options)
{
    return dlu_getrf(handle, DLU_F64, m, n, A, lda, ipiv, info, options);
}

static inline dlu_status dlu_cgetrf(dlu_handle *handle, int64_t m, int64_t n, void *A, int64_t lda,
                                    int32_t *ipiv, int32_t *info, const dlu_options *options)
{
    return dlu_getrf(handle, DLU_COMPLEX_F32, m, n, A, lda, ipiv, info, options);
}

static inline dlu_status dlu_zgetrf(dlu_handle *handle, int64_t m, int64_t n, void *A, int64_t lda,
                                    int32_t *ipiv, int32_t *info, const dlu_options *options)
{
    return dlu_getrf(handle, DLU_COMPLEX_F64, m, n, A, lda, ipiv, info, options);
}

static inline dlu_status dlu_sgetrs(dlu_handle *handle, dlu_trans trans, int64_t n, int64_t nrhs,
                                    const float *LU, int64_t lda, const int32_t *ipiv, float *B, int64_t ldb,
                                    int32_t *info, const dlu_options *options)
{
    return dlu_getrs(handle, DLU_F32, trans, n, nrhs, LU, lda, ipiv, B, ldb, info, options);
}

static inline dlu_status dlu_dgetrs(dlu_handle *handle, dlu_trans trans, int64_t n, int64_t nrhs,
                                    const double *LU, int64_t lda, const int32_t *ipiv, double *B,
                                    int64_t ldb, int32_t *info, const dlu_options *options)
{
    return dlu_getrs(handle, DLU_F64, trans, n, nrhs, LU, lda, ipiv, B, ldb, info, options);
}

static inline dlu_status dlu_cgetrs(dlu_handle *handle, dlu_trans trans, int64_t n, int64_t nrhs,
                                    const void *LU, int64_t lda, const int32_t *ipiv, void *B, int64_t ldb,
                                    int32_t *info, const dlu_options *options)
{
    return dlu_getrs(handle, DLU_COMPLEX_F32, trans, n, nrhs, LU, lda, ipiv, B, ldb, info, options);
}

static inline dlu_status dlu_zgetrs(dlu_handle *handle, dlu_trans trans, int64_t n, int64_t nrhs,
                                    const void *LU, int64_t lda, const int32_t *ipiv, void *B, int64_t ldb,
                                    int32_t *info, const dlu_options *options)
{
    return dlu_getrs(handle, DLU_COMPLEX_F64, trans, n, nrhs, LU, lda, ipiv, B, ldb, info, options);
}

static inline dlu_status dlu_sgesv(dlu_handle *handle, int64_t n, int64_t nrhs, float *A, int64_t lda,
                                   int32_t *ipiv, float *B, int64_t ldb, int32_t *info,
                                   const dlu_options *options)
{
    return dlu_gesv(handle, DLU_F32, n, nrhs, A, lda, ipiv, B, ldb, info, options);
}

static inline dlu_status dlu_dgesv(dlu_handle *handle, int64_t n, int64_t nrhs, double *A, int64_t lda,
                                   int32_t *ipiv, double *B, int64_t ldb, int32_t *info,
                                   const dlu_options *options)
{
    return dlu_gesv(handle, DLU_F64, n, nrhs, A, lda, ipiv, B, ldb, info, options);
}

static inline dlu_status dlu_cgesv(dlu_handle *handle, int64_t n, int64_t nrhs, void *A, int64_t lda,
                                   int32_t *ipiv, void *B, int64_t ldb, int32_t *info,
                                   const dlu_options *options)
{
    return dlu_gesv(handle, DLU_COMPLEX_F32, n, nrhs, A, lda, ipiv, B, ldb, info, options);
}

static inline dlu_status dlu_zgesv(dlu_handle *handle, int64_t n, int64_t nrhs, void *A, int64_t lda,
                                   int32_t *ipiv, void *B, int64_t ldb, int32_t *info,
                                   const dlu_options *options)
{
    return dlu_gesv(handle, DLU_COMPLEX_F64, n, nrhs, A, lda, ipiv, B, ldb, info, options);
}

#ifdef __cplusplus
}
#endif
#endif
