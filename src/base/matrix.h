/* Views of matrices and pivot lists. They own nothing and are passed by value. Also read by kernels/. */
#ifndef DLU_BASE_MATRIX_H
#define DLU_BASE_MATRIX_H

#include "integers.h"

#include <dlu.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct matrix {
    char *data;
    int64_t rows, cols, ld;
    dlu_type type;
    dlu_layout layout;
    bool conjugated; /* only ever on an input whose layout differs from the output's, as BLAS requires */
} matrix;

/* data[i] is the row that changes places with row first + i. As in LAPACK it counts from 1 and from the top
 * of the whole matrix; the views that go with these pivots begin at row `first`. */
typedef struct pivots {
    int32_t *data;
    int64_t count, first;
    bool no_pivoting; /* a factorization is to take the diagonal as it comes */
} pivots;

/* One triangle of a square matrix. With `unit`, the diagonal is taken to be ones and is not read. */
typedef struct triangle {
    matrix square;
    bool upper, unit;
} triangle;

typedef enum direction { FORWARD, BACKWARD } direction;

typedef enum memory_kind { PAGEABLE, PINNED, MANAGED, DEVICE, OTHER_DEVICE } memory_kind;
static inline bool is_on_host(memory_kind kind) { return kind == PAGEABLE || kind == PINNED; }

static inline bool is_complex(dlu_type type) { return type == DLU_COMPLEX_F32 || type == DLU_COMPLEX_F64; }
static inline bool is_single(dlu_type type) { return type == DLU_F32 || type == DLU_COMPLEX_F32; }
static inline int64_t element_bytes(dlu_type type)
{
    return type == DLU_F32 ? 4 : type == DLU_COMPLEX_F64 ? 16 : 8;
}

static inline bool is_empty(matrix A) { return A.rows == 0 || A.cols == 0; }
static inline int64_t diagonal_length(matrix A) { return imin(A.rows, A.cols); }
static inline int64_t packed_bytes(matrix A) { return A.rows * A.cols * element_bytes(A.type); }

/* Elements from one row to the next, and from one column to the next. */
static inline int64_t row_step(matrix A) { return A.layout == DLU_COL_MAJOR ? 1 : A.ld; }
static inline int64_t col_step(matrix A) { return A.layout == DLU_COL_MAJOR ? A.ld : 1; }

static inline char *element(matrix A, int64_t i, int64_t j)
{
    return A.data + (i * row_step(A) + j * col_step(A)) * element_bytes(A.type);
}

static inline matrix block(matrix A, int64_t i, int64_t j, int64_t rows, int64_t cols)
{
    if (rows > 0 && cols > 0) A.data = element(A, i, j);
    A.rows = rows;
    A.cols = cols;
    return A;
}

static inline matrix top(matrix A, int64_t k) { return block(A, 0, 0, k, A.cols); }
static inline matrix below(matrix A, int64_t k) { return block(A, k, 0, A.rows - k, A.cols); }
static inline matrix left(matrix A, int64_t k) { return block(A, 0, 0, A.rows, k); }
static inline matrix beyond(matrix A, int64_t k) { return block(A, 0, k, A.rows, A.cols - k); }

static inline matrix transposed(matrix A)
{
    const matrix T = {A.data,      A.cols, A.rows,
                      A.ld,        A.type, A.layout == DLU_COL_MAJOR ? DLU_ROW_MAJOR : DLU_COL_MAJOR,
                      A.conjugated};
    return T;
}

/* The same storage as a column-major view: its columns are the runs that are contiguous in memory. */
static inline matrix as_stored(matrix A) { return A.layout == DLU_COL_MAJOR ? A : transposed(A); }

/* Only the shape means anything. */
static inline matrix in_other_layout(matrix A)
{
    A.layout = transposed(A).layout;
    return A;
}

/* A matrix of A's shape and layout at `data`, with each run padded to a multiple of `step` elements. */
static inline matrix packed_like(matrix A, void *data, int64_t step)
{
    A.data = (char *)data;
    A.ld = round_up(as_stored(A).rows, step);
    return A;
}

static inline pivots some_pivots(pivots p, int64_t from, int64_t count)
{
    const pivots part = {p.data + from, count, p.first + from, p.no_pivoting};
    return part;
}

/* 32-bit integers as a column, for operations that only move bytes. */
static inline matrix words(int32_t *data, int64_t count)
{
    const matrix column = {(char *)data, count, 1, count, DLU_F32, DLU_COL_MAJOR, false};
    return column;
}

#endif
