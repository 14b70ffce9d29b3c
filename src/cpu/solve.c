/* B is cut into pieces of a few rows and columns, which threads take by ticket from the top down. A thread
 * sums the products with the pieces above its own as those are solved. It waits only for lower tickets, which
 * running threads hold.
 *
 * The columns of B lie along the vectors, and T is read in place, a number at a time. So one product serves
 * every layout and transposition. */
#include "solve.h"

#include "base/numbers.h"
#include "blas.h"
#include "tuning/host.h"

#include <string.h>

enum {
    PIECE = 64,  /* rows */
    STRIP = 8,   /* rows whose sums are held in registers */
    STREAMS = 4, /* columns that gemv reads together */
    LINE_BYTES = 64,
    SUMS_BYTES = 16 * KIB
};

/* A view with steps in bytes, which can be negative. */
typedef struct grid {
    char *data;
    int64_t down, across;
} grid;

static grid grid_of(matrix A)
{
    return (grid){A.data, row_step(A) * element_bytes(A.type), col_step(A) * element_bytes(A.type)};
}

INLINED grid from(grid g, int64_t i, int64_t j)
{
    g.data += i * g.down + j * g.across;
    return g;
}

/* An upper triangle is a lower one, seen from its last entry. */
typedef struct lower_system {
    grid L, B;
    dlu_type type;
    bool unit, conjugated;
    int64_t rows, cols, width, pieces_across;
    _Atomic int64_t *tickets, *solved; /* pieces count as solved in the order of their tickets */
} lower_system;

static void await_solved(const lower_system *s, int64_t count)
{
    for (unsigned spins = 1; *s->solved < count; spins++) relax(spins);
}

/* The short piece, and the short strip, come first, where there is nothing to sum. */
static int64_t first_part(int64_t count, int64_t whole) { return (count - 1) % whole + 1; }

/* The i-th run in memory of a square of PIECE rows. */
INLINED void prefetch_run(grid square, int64_t i, int64_t size)
{
    const bool by_columns = square.down == size || square.down == -size;
    const char *run = square.data + i * (by_columns ? square.across : square.down);
    if (square.down < 0) run -= (PIECE - 1) * size;
    for (int64_t at = 0; at <= PIECE * size; at += LINE_BYTES) __builtin_prefetch(run + at, 0, 2);
}

#define TEMPLATE "solve.inc"
#include "each_type.inc"

/* A limit on the threads of the BLAS is meant for these too. */
static int granted(cpu_threads t, int64_t useful)
{
    if (useful == 1) return 1;
    const int64_t limit = imin(pool_size(t.pool), pool_threads(t.asked)), cores = cpu_blas_threads();
    return (int)imin(useful, cores > 0 ? imin(cores, limit) : limit);
}

void cpu_solve(cpu_threads threads, triangle T, matrix B)
{
    static thread_task *const tasks[] = FOR_EACH_TYPE(solve_pieces);
    _Alignas(CHUNK_BYTES) _Atomic int64_t tickets = 0, solved = 0;
    const int64_t width = tile_rows(B.type) / (has_wide_vectors() ? 1 : 2);
    lower_system s = {grid_of(T.square),       grid_of(B), B.type, T.unit,
                      T.square.conjugated,     B.rows,     B.cols, width,
                      ceil_div(B.cols, width), &tickets,   &solved};
    if (T.upper) {
        s.L = (grid){from(s.L, B.rows - 1, B.rows - 1).data, -s.L.down, -s.L.across};
        s.B = (grid){from(s.B, B.rows - 1, 0).data, -s.B.down, s.B.across};
    }
    run_on_threads(threads.pool, granted(threads, solve_threads(B)), tasks[B.type], &s);
}

typedef struct column_product {
    matrix c, A, b;
} column_product;

/* Shares are whole pieces, so that each row has the same place in a vector for any number of threads. */
static void multiply_share(const void *whole, int thread, int threads)
{
    static void (*const routines[])(matrix, matrix, matrix) = FOR_EACH_TYPE(gemv);
    const column_product *p = whole;
    const int64_t each = round_up(ceil_div(p->c.rows, threads), PIECE), first = thread * each;
    const int64_t rows = imin(each, p->c.rows - first);
    if (rows > 0)
        routines[p->c.type](block(p->c, first, 0, rows, 1), block(p->A, first, 0, rows, p->A.cols), p->b);
}

void cpu_gemv(cpu_threads threads, matrix c, matrix A, matrix b)
{
    run_on_threads(threads.pool, granted(threads, gemv_threads(A)), multiply_share,
                   &(column_product){c, A, b});
}
