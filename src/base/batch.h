/* Views of many matrices of one shape. Like those of matrix.h they own nothing. Also read by kernels/. */
#ifndef DLU_BASE_BATCH_H
#define DLU_BASE_BATCH_H

#include "matrix.h"

/* Member k begins `offset` bytes after list[k] or, with no list, after shape.data + k * stride. */
typedef struct batch {
    matrix shape;
    int64_t count, stride, offset;
    char *const *list;
} batch;

/* The first member's pivots; each other's are `stride` entries after the last. */
typedef struct batch_pivots {
    pivots of_first;
    int64_t stride;
} batch_pivots;

/* An info for each member. Unless it is NULL, alarm[0] becomes 1 if any is positive, and alarm[1] if any is
 * negative. */
typedef struct batch_info {
    int32_t *info, *alarm;
    int32_t *copy; /* of a solve's info, or NULL */
} batch_info;

/* The host must be able to read the list. */
static inline matrix member_of(batch A, int64_t k)
{
    if (!is_empty(A.shape)) A.shape.data = (A.list ? A.list[k] : A.shape.data + k * A.stride) + A.offset;
    return A.shape;
}

static inline pivots pivots_of(batch_pivots p, int64_t k)
{
    if (p.of_first.count > 0) p.of_first.data += k * p.stride;
    return p.of_first;
}

static inline batch some_members(batch A, int64_t from, int64_t count)
{
    if (A.list)
        A.list += from;
    else if (A.shape.data)
        A.shape.data += from * A.stride;
    A.count = count;
    return A;
}

/* The same block of each member. */
static inline batch blocks_of(batch A, int64_t i, int64_t j, int64_t rows, int64_t cols)
{
    A.offset += (i * row_step(A.shape) + j * col_step(A.shape)) * element_bytes(A.shape.type);
    A.shape.rows = rows;
    A.shape.cols = cols;
    return A;
}

static inline batch each_transposed(batch A)
{
    A.shape = transposed(A.shape);
    return A;
}

/* From a matrix's first element to the end of its last. */
static inline int64_t span_bytes(matrix A)
{
    const matrix runs = as_stored(A);
    return is_empty(A) ? 0 : ((runs.cols - 1) * runs.ld + runs.rows) * element_bytes(A.type);
}

/* A batch like A at `data`, with no gaps. */
static inline batch packed_batch(batch A, void *data)
{
    const batch packed = {packed_like(A.shape, data, 1), A.count, packed_bytes(A.shape), 0, NULL};
    return packed;
}

static inline bool is_packed(batch A)
{
    return !A.list && span_bytes(A.shape) == packed_bytes(A.shape) && A.stride == packed_bytes(A.shape);
}

/* All of a packed batch, as one column. */
static inline matrix as_column(batch A)
{
    const int64_t length = A.shape.rows * A.shape.cols * A.count;
    const matrix column = {member_of(A, 0).data, length, 1, length, A.shape.type, DLU_COL_MAJOR, false};
    return column;
}

#endif
