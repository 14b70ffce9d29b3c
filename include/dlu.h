/* libdlu: dense LU factorization and solves on NVIDIA GPUs. This header is the whole public contract. */
#ifndef DLU_H
#define DLU_H

#include <stdint.h>

#define DLU_VERSION_MAJOR 0
#define DLU_VERSION_MINOR 2
#define DLU_VERSION_PATCH 0

#define DLU_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dlu_status {
    DLU_OK = 0,
    DLU_SINGULAR = 1,      /* U has a zero on its diagonal */
    DLU_INACCURATE = 2,    /* careful solves: X was written but is not to be trusted (near singularity,
                              pivot growth, NaN or Inf); dlu_last_error says which */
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

/* How the GPU multiplies. Every choice has the accuracy of the type; they differ in the last bits. */
typedef enum dlu_arithmetic {
    DLU_FASTEST_ARITHMETIC = 0, /* emulated where that wins */
    DLU_NATIVE_ARITHMETIC,      /* only the type's own operations */
    DLU_EMULATED_ARITHMETIC     /* tensor-core products, and careful solves from single-precision factors,
                                   wherever they are possible and accurate, even if they are slower */
} dlu_arithmetic;

/* Per-call options. A NULL pointer, or zero in a field, is the default; a size of zero is a bad argument.
 * Fields are only ever appended, here and in dlu_report, and neither struct ever has padding. */
typedef struct dlu_options {
    uint32_t size; /* sizeof(dlu_options); set by the macros below */
    dlu_mode mode;
    dlu_layout layout;          /* of every matrix in the call; pivots are row interchanges in both */
    int32_t no_wait;            /* may return early; results are ready for later work on `stream`.
                                   A call with any pageable argument, or a careful one, still blocks */
    struct CUstream_st *stream; /* the call runs after what is queued here; a cudaStream_t */
    uint64_t max_device_bytes;  /* cap on the workspace that the call uses, kept or new. What CUDA and cuBLAS
                                   take for themselves at their start is outside it */
    int64_t block_size;         /* panel width */
    int64_t threads; /* the most of the library's own that work on the CPU, the caller's included */
    /* Called on the calling thread with the part of the work that is done, which only grows: as a large host
     * matrix passes through the GPU, and with 1 when any blocking call is complete. It must not use the
     * handle. */
    void (*progress)(double fraction, void *progress_context);
    void *progress_context;
    dlu_arithmetic arithmetic;
    int32_t no_pivoting; /* for a matrix known to allow it: no row moves, and ipiv becomes 1, 2, 3, ... */
} dlu_options;

/* clang-format off */
#define DLU_OPTIONS_INIT {sizeof(dlu_options), DLU_AUTO, DLU_COL_MAJOR, 0, 0, 0, 0, 0, 0, 0, DLU_FASTEST_ARITHMETIC, 0}
#define DLU_WITH(...) (&(const dlu_options){.size = sizeof(dlu_options), __VA_ARGS__}) /* C only */
/* clang-format on */

/* Streams and workspace for one GPU. One thread at a time; handles are independent.
 * A call works in its stream's CUDA context, and in the default floating-point environment; it leaves the
 * thread's as they were. In another context, or after a device reset, the handle starts afresh.
 * A handle's calls run in the order made, whatever their streams. A captured graph stays valid until
 * dlu_trim or dlu_destroy; the caller keeps its replays apart from the handle's other work. */
typedef struct dlu_handle dlu_handle;
enum { DLU_CURRENT_DEVICE = -1 }; /* also succeeds on a machine with no GPU */
DLU_API dlu_status dlu_create(dlu_handle **handle, int device);
DLU_API void dlu_destroy(dlu_handle *handle);    /* waits; takes NULL */
DLU_API dlu_status dlu_trim(dlu_handle *handle); /* waits, then frees the kept workspace */

DLU_API const char *dlu_version(void); /* of the library that is loaded: "0.2.0" */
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

/* The careful calls, from here to dlu_logdet, always block, and cannot be captured in a graph. */

typedef struct dlu_report {
    uint32_t size;         /* sizeof(dlu_report); set by DLU_REPORT_INIT */
    int32_t iterations;    /* refinement steps */
    double rcond;          /* estimate of 1 / cond_1, after scaling */
    double backward_error; /* the worst over the columns of X. Componentwise, or normwise for a column in
                              which some rows meet only zeros or tiny entries */
    dlu_type factor_type;  /* of the factors that were used: single precision, if that was enough */
    int32_t scaled;        /* whether rows or columns were equilibrated */
} dlu_report;
/* clang-format off */
#define DLU_REPORT_INIT {sizeof(dlu_report), 0, 0, 0, DLU_F32, 0}
/* clang-format on */

/* X = op(A) \ B, keeping A and B: scales by powers of two, factors, refines, and says how far to trust X.
 * DLU_OK means that X is backward stable and that rcond is above the unit round-off. X may be B itself.
 * DLU_SINGULAR leaves X as it was. report may be NULL. */
DLU_API dlu_status dlu_solve(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n, int64_t nrhs,
                             const void *A, int64_t lda, const void *B, int64_t ldb, void *X, int64_t ldx,
                             dlu_report *report, const dlu_options *options);

/* dlu_solve in two steps. The object holds a copy of A and its factors, on the GPU if they fit, until
 * dlu_free_factors; A itself is not used after dlu_factor returns. *factors is set with DLU_OK and with
 * DLU_INACCURATE, and is otherwise NULL. It serves any handle of the same GPU, one call at a time. Factors
 * that a device reset has destroyed are a bad argument to a solve. */
typedef struct dlu_factors dlu_factors;
DLU_API dlu_status dlu_factor(dlu_handle *handle, dlu_type type, int64_t n, const void *A, int64_t lda,
                              dlu_factors **factors, dlu_report *report, const dlu_options *options);
DLU_API dlu_status dlu_solve_factored(dlu_handle *handle, dlu_factors *factors, dlu_trans trans, int64_t nrhs,
                                      const void *B, int64_t ldb, void *X, int64_t ldx, dlu_report *report,
                                      const dlu_options *options);
/* Takes NULL factors. Frees them even if the GPU has failed, but not with no handle or another GPU's. */
DLU_API dlu_status dlu_free_factors(dlu_handle *handle, dlu_factors *factors);

/* The scalar results below are in host memory. A NaN among the entries that they read makes them NaN. */
typedef enum dlu_norm { DLU_ONE_NORM = '1', DLU_INFINITY_NORM = 'I' } dlu_norm;
DLU_API dlu_status dlu_lange(dlu_handle *handle, dlu_type type, dlu_norm norm, int64_t m, int64_t n,
                             const void *A, int64_t lda, double *value, const dlu_options *options);

/* Estimates 1 / cond(A) from the factors, and from anorm, which dlu_lange gave before A was factored.
 * A zero on U's diagonal gives rcond = 0 and DLU_SINGULAR. */
DLU_API dlu_status dlu_gecon(dlu_handle *handle, dlu_type type, dlu_norm norm, int64_t n, const void *LU,
                             int64_t lda, double anorm, double *rcond, const dlu_options *options);

/* Replaces the factors by the inverse of A. info is as in dlu_getrs; if it is not 0, LU is kept. */
DLU_API dlu_status dlu_getri(dlu_handle *handle, dlu_type type, int64_t n, void *LU, int64_t lda,
                             const int32_t *ipiv, int32_t *info, const dlu_options *options);

/* det A = sign exp(log_abs). sign is one element of the type, of modulus 1. A zero on U's diagonal gives
 * sign = 0, log_abs = -Inf and DLU_SINGULAR. */
DLU_API dlu_status dlu_logdet(dlu_handle *handle, dlu_type type, int64_t n, const void *LU, int64_t lda,
                              const int32_t *ipiv, void *sign, double *log_abs, const dlu_options *options);

/* `count` matrices, `stride` elements apart; ipiv holds min(m, n) entries for each, and info one. Each member
 * fares as in dlu_getrf and dlu_getrs, whatever the others do. A blocking call returns DLU_SINGULAR if any
 * member is singular, and DLU_BAD_ARGUMENT if any has a pivot out of range; the others are solved even so. */
DLU_API dlu_status dlu_getrf_batched(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, void *A,
                                     int64_t lda, int64_t stride, int32_t *ipiv, int32_t *info, int64_t count,
                                     const dlu_options *options);
DLU_API dlu_status dlu_getrs_batched(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n,
                                     int64_t nrhs, const void *LU, int64_t lda, int64_t stride_lu,
                                     const int32_t *ipiv, void *B, int64_t ldb, int64_t stride_b,
                                     int32_t *info, int64_t count, const dlu_options *options);

/* The same for members that lie anywhere, given by arrays of `count` pointers. An array in host memory is
 * read during the call, and its members are all in one kind of memory. One in device or managed memory cannot
 * be checked: its members must be in device or managed memory too, and aligned to a whole element. */
DLU_API dlu_status dlu_getrf_pointers(dlu_handle *handle, dlu_type type, int64_t m, int64_t n, void *const *A,
                                      int64_t lda, int32_t *ipiv, int32_t *info, int64_t count,
                                      const dlu_options *options);
DLU_API dlu_status dlu_getrs_pointers(dlu_handle *handle, dlu_type type, dlu_trans trans, int64_t n,
                                      int64_t nrhs, void *const *LU, int64_t lda, const int32_t *ipiv,
                                      void *const *B, int64_t ldb, int32_t *info, int64_t count,
                                      const dlu_options *options);

/* Memory for callers that have no CUDA header. It lives until dlu_free, whatever becomes of the handle.
 * *memory is NULL after a failure, and for zero bytes. */
typedef enum dlu_memory { DLU_DEVICE_MEMORY = 1, DLU_PINNED_MEMORY } dlu_memory;
DLU_API dlu_status dlu_malloc(dlu_handle *handle, dlu_memory kind, int64_t bytes, void **memory);
DLU_API dlu_status dlu_free(dlu_handle *handle, void *memory); /* waits for the handle's calls; takes NULL */

/* B = A, both m x n, bit for bit. Of the options it heeds layout, stream, no_wait and threads. */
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
