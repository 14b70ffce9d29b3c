/* Where inputs are made and results are checked: the GPU if there is one, or else the host. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "base/matrix.h"

#include <stdio.h>

typedef struct machine {
    memory_kind home;             /* what fill and add_product work on */
    void (*describe)(FILE *file); /* in comment lines */
    void *(*allocate)(memory_kind kind, size_t bytes);
    void (*release)(memory_kind kind, void *data);
    void (*copy)(matrix to, matrix from); /* of one shape and layout */
    void (*synchronize)(void);
    void (*fill)(matrix A, uint64_t seed);             /* uniform in (-1, 1), padding included */
    void (*add_product)(matrix C, matrix A, matrix B); /* C += A B, for column-major C and B */
    void (*add_to_diagonal)(matrix A, double value);
    void (*clear)(matrix A);
} machine;

extern const machine host_machine;
const machine *open_gpu(void); /* NULL if there is none */

typedef struct usage {
    double device, pinned, host; /* bytes */
} usage;
usage gpu_usage(void); /* of the device by all processes, and of pinned memory by this one */

static inline size_t bytes_of(matrix A) { return (size_t)(A.ld * as_stored(A).cols * element_bytes(A.type)); }
static inline size_t run_bytes(matrix A) { return (size_t)(as_stored(A).rows * element_bytes(A.type)); }
static inline size_t real_bytes(dlu_type type) { return is_single(type) ? sizeof(float) : sizeof(double); }

/* 1 in the type, be it real or complex. */
static inline const void *one_of(dlu_type type)
{
    static _Alignas(8) const float single_one[2] = {1};
    static _Alignas(16) const double double_one[2] = {1};
    return is_single(type) ? (const void *)single_one : double_one;
}

/* `shape`, in new memory. */
static inline matrix allocate_like(const machine *on, memory_kind kind, matrix shape)
{
    shape.data = on->allocate(kind, bytes_of(shape));
    return shape;
}

static inline matrix random_matrix(const machine *on, matrix shape, uint64_t seed)
{
    const matrix M = allocate_like(on, on->home, shape);
    on->fill(M, seed);
    return M;
}

static inline matrix column_shape(dlu_type type, int64_t rows, int64_t cols)
{
    return (matrix){.rows = rows, .cols = cols, .ld = rows, .type = type, .layout = DLU_COL_MAJOR};
}

#endif
