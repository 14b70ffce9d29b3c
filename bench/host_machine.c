#include "machine.h"
#include "util.h"

#include <cblas.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void describe(void) { puts("# no GPU"); }

static void *allocate(memory_kind kind, size_t bytes)
{
    if (kind != PAGEABLE) die("without a GPU there is only --memory pageable");
    return resident_zeros(bytes);
}

static void release(memory_kind kind, void *data)
{
    (void)kind;
    free(data);
}

static void copy(matrix to, matrix from)
{
    for (int64_t j = 0; j < as_stored(to).cols; j++)
        memcpy(element(as_stored(to), 0, j), element(as_stored(from), 0, j), run_bytes(to));
}

static void synchronize(void) {}

static void fill(matrix A, uint64_t seed)
{
    for (size_t i = 0; i < bytes_of(A) / real_bytes(A.type); i++) {
        if (is_single(A.type))
            ((float *)A.data)[i] = (float)next_uniform(&seed);
        else
            ((double *)A.data)[i] = next_uniform(&seed);
    }
}

static void add_product(matrix C, matrix A, matrix B)
{
    const CBLAS_TRANSPOSE op = A.layout == DLU_COL_MAJOR ? CblasNoTrans : CblasTrans, as_is = CblasNoTrans;
    const int m = (int)C.rows, n = (int)C.cols, k = (int)A.cols;
    const int lda = (int)A.ld, ldb = (int)B.ld, ldc = (int)C.ld;
    const void *a = A.data, *b = B.data, *one = one_of(C.type);
    void *c = C.data;

    switch (C.type) {
    case DLU_F32: cblas_sgemm(CblasColMajor, op, as_is, m, n, k, 1, a, lda, b, ldb, 1, c, ldc); break;
    case DLU_F64: cblas_dgemm(CblasColMajor, op, as_is, m, n, k, 1, a, lda, b, ldb, 1, c, ldc); break;
    case DLU_COMPLEX_F32:
        cblas_cgemm(CblasColMajor, op, as_is, m, n, k, one, a, lda, b, ldb, one, c, ldc);
        break;
    case DLU_COMPLEX_F64:
        cblas_zgemm(CblasColMajor, op, as_is, m, n, k, one, a, lda, b, ldb, one, c, ldc);
        break;
    }
}

static void add_to_diagonal(matrix A, double value)
{
    for (int64_t i = 0; i < diagonal_length(A); i++) {
        if (is_single(A.type))
            *(float *)element(A, i, i) += (float)value;
        else
            *(double *)element(A, i, i) += value;
    }
}

static void clear(matrix A)
{
    for (int64_t j = 0; j < as_stored(A).cols; j++) memset(element(as_stored(A), 0, j), 0, run_bytes(A));
}

const machine host_machine = {PAGEABLE,    describe, allocate,    release,         copy,
                              synchronize, fill,     add_product, add_to_diagonal, clear};
