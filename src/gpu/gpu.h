/* The seam: all that LU asks of a GPU, with no CUDA type in it. cuda/ implements it, none.c stands
 * in for a build without CUDA, and the tests have a simulator.
 *
 * Errors stick. The first one goes into the `failure` given to gpu_create, and while that holds one, the
 * operations queue nothing; so schedules have no error branches. gpu_wait, gpu_finish, gpu_end and gpu_free
 * still act. An operation with an empty output touches nothing. */
#ifndef DLU_GPU_GPU_H
#define DLU_GPU_GPU_H

#include "base/batch.h"
#include "base/failure.h"
#include "base/scaled.h"
#include "tuning/device.h"

typedef struct gpu gpu;

/* Device memory for the operations of one stream. */
enum { BLAS_SCRATCH_BYTES = 4 << 20 };
typedef struct gpu_scratch {
    char *mailbox; /* every bit is set before and after each operation */
    size_t mailbox_bytes;
    char *blas;       /* BLAS_SCRATCH_BYTES */
    int32_t *row_map; /* an entry for each row of A, for gpu_factor_leaf and gpu_permute_rows */
    char *operands;   /* for copies of a product's operands, which it can do without */
    size_t operand_bytes;
    dlu_arithmetic arithmetic; /* unless it is native, a double-precision product may make the host wait */
    bool has_like_products;    /* so that the guard's refusals foretell more, as in getrf but not in getri */
} gpu_scratch;

/* A compute stream, and all that an operation on it may use besides its arguments. */
typedef struct gpu_stream {
    gpu *gpu;
    stream_id id;
    const gpu_scratch *scratch;
    /* NULL, or a word on the device. If that is not 0 when they run, gpu_permute_rows and gpu_trsm write
     * nothing, so a solve keeps B without the host's help. */
    int32_t *device_info;
} gpu_stream;

/* None of these starts the GPU or makes a context. gpu_create returns NULL on failure. */
gpu *gpu_create(int device, failure *f);
void gpu_destroy(gpu *g);
void gpu_drain(gpu *g);    /* the host waits for earlier calls */
bool gpu_has_blas(gpu *g); /* fails with DLU_NO_GPU if not */

memory_kind gpu_memory_kind(gpu *g, const void *pointer);
int64_t gpu_pinned_bytes(gpu *g, const void *pointer); /* from there to the end of its registration, or 0 */

/* A number that no other allocation has had, or 0. Memory is lost when its device is reset or its context is
 * destroyed, and its address may then be given out again. */
uint64_t gpu_allocation_id(gpu *g, const void *pointer);
void gpu_free(gpu *g, memory_kind kind, void *memory); /* no queued work may still use it */

/* Everything further down stands between these two. gpu_begin enters the context of `stream`, and puts the
 * main stream after `stream` and after earlier calls; if it returns false, there is nothing to end. gpu_end
 * leaves all the work ordered on `stream`, without waiting for it, and restores the thread's context. */
bool gpu_begin(gpu *g, struct CUstream_st *stream);
void gpu_end(gpu *g);

/* Products need it, and it needs gpu_has_blas first. Copies need neither. */
bool gpu_start_blas(gpu *g);

uint64_t gpu_context_id(const gpu *g);     /* when it changes, earlier allocations cannot be used */
bool gpu_has_emulated(const gpu *g);       /* a product, since gpu_begin */
bool gpu_refuses_to_emulate(const gpu *g); /* the guard has refused the latest products */
device_profile gpu_profile(const gpu *g);
bool gpu_is_capturing(const gpu *g);     /* into a graph: the host may neither wait nor allocate */
bool gpu_has_earlier_work(const gpu *g); /* that another call queued, and that the host has not waited for */
size_t gpu_free_bytes(gpu *g);           /* that can be allocated now; not during capture */

/* DEVICE memory, with every bit set, or PINNED memory. NULL, with DLU_NO_MEMORY, if there is none. */
void *gpu_allocate(gpu *g, memory_kind kind, size_t bytes);

void gpu_wait(gpu *g, stream_id waiter, stream_id other); /* for what `other` holds now */
void gpu_finish(gpu *g, stream_id id);                    /* the host waits */

/* Between views of one shape and layout, in any memory. Pageable memory is the host's again only after
 * gpu_finish. */
void gpu_copy(gpu *g, stream_id id, matrix to, matrix from);

/* The rest take device or managed memory. */

/* A copy between views of one shape and different layouts. It needs no scratch. */
void gpu_change_layout(gpu *g, stream_id id, matrix to, matrix from);

/* Square A becomes its transpose, in place. */
void gpu_transpose(gpu_stream s, matrix A);

/* P A = L U, for A no wider than it is tall, nor than leaf_width allows. With no pivoting, A is square. */
void gpu_factor_leaf(gpu_stream s, matrix A, pivots p);

/* A = P A, for pivots that a factorization made: none points above its own row. */
void gpu_laswp(gpu_stream s, matrix A, pivots p);

/* B = P B, or P^T B, for any pivots, one for each row. Those out of range are passed over. */
void gpu_permute_rows(gpu_stream s, matrix B, pivots p, direction d);

/* B = T \ B by substitution, for T no larger than trsm_rows allows. */
void gpu_trsm(gpu_stream s, triangle T, matrix B);

/* C -= A B */
void gpu_gemm(gpu_stream s, matrix C, matrix A, matrix B);

/* LAPACK's info: -1 if one of p (which may be empty) is outside 1..LU.rows, or else the place of the first
 * zero on LU's diagonal, or 0. Written even for an empty LU: to the stream's device_info, to `info` and,
 * unless it is NULL, to `copy`. The last two may also be pinned. */
void gpu_find_info(gpu_stream s, matrix LU, pivots p, int32_t *info, int32_t *copy);

/* Batches. Each operation does the same to every member, of which there is at least one. Lists and members
 * are in device or managed memory, but for a copy's members and a batch_info, which may be pinned. Only the
 * product needs scratch, for BLAS. */

/* Between batches of one shape and layout. The members need only be aligned as their real numbers are. */
void gpu_copy_batched(gpu_stream s, batch to, batch from);

/* From the host to the device. Unlike a copy, it has read the list when it returns. */
void gpu_send_list(gpu_stream s, char **to, char *const *from, int64_t count);

/* P A = L U, for A of at most TALLEST_MEMBER rows. Unless the pivots start at row 0, only an info that is
 * still 0 is changed. */
void gpu_getrf_batched(gpu_stream s, batch A, batch_pivots p, batch_info out);

/* A = P A, for pivots that a factorization made, and A of at most TALLEST_MEMBER rows. */
void gpu_laswp_batched(gpu_stream s, batch A, batch_pivots p);

/* B = L \ B, for the unit lower triangle of at most STRIP_THREADS rows. */
void gpu_trsm_batched(gpu_stream s, batch L, batch B);

/* C -= A B, all in one layout. If they have lists, `lists` is a buffer for three more. */
void gpu_gemm_batched(gpu_stream s, batch C, batch A, batch B, char **lists);

/* All of getrs, for LU of at most TALLEST_MEMBER rows. A member's B is kept unless its info is 0. */
void gpu_getrs_batched(gpu_stream s, dlu_trans trans, batch LU, batch_pivots p, batch B, batch_info out);

/* Passes over a matrix. They run on the main stream and need no scratch. All arithmetic is in double
 * precision, and in an order that depends only on the shapes and the machine. */

/* `columns` may be pinned. */
void gpu_measure(gpu *g, extent *columns, scaled S);

/* Between any layouts and precisions. The two may be the same matrix. The source and its shifts may be
 * pinned. */
void gpu_convert(gpu *g, matrix to, conversion how, scaled from);

/* At most MAX_ASSIGNMENTS conversions, one after another, whose sources are all real or all complex. */
void gpu_convert_each(gpu *g, const assignment *list, int count);

/* Row i of `to` becomes row rows[i] of `from`. Both are in double, and column-major. */
void gpu_gather_rows(gpu *g, matrix to, matrix from, const int32_t *rows);

/* R -= S Y and W -= size(S) size(Y), in one pass over S for a few columns. R, W and Y are in double,
 * and column-major. A complex W gets the sizes of the terms of R's real and imaginary parts apart.
 * With `is_precise`, the sums carry about twice S's precision, for an S whose parts are below 2. */
void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise);

/* Measures R and Y, and compares R with W, with margins[j] for column j. The residuals are the sizes of R's
 * entries, or of their parts if W is complex. All three have one shape, and are in double and column-major.
 * The lists may be pinned. */
void gpu_assess(gpu *g, assessment out, matrix R, matrix W, matrix Y, const margin *margins);

/* Each column of V loses the multiple of Q's that makes their first `rows` entries orthogonal, if there is
 * one. Both are in double, and column-major. */
void gpu_orthogonalize(gpu *g, matrix V, matrix Q, int64_t rows);

void gpu_overwrite(gpu *g, matrix A, blank pattern);

#endif
