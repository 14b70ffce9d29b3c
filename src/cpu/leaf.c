/* Each thread copies a range of rows into tiles of its own, which then stay in its core's cache. For each
 * column, it posts its best row and reads the others' notes: that one exchange is all the synchronisation.
 * Every thread keeps the pivot rows, and works out U from them for itself.
 *
 * The products are not OpenBLAS's, because its threads can only be turned off for the whole process. */
#include "leaf.h"

#include "base/numbers.h"
#include "plain.h"
#include "tuning/host.h"

#include <string.h>
#include <tgmath.h>

enum {
    GROUP = 4,              /* chunks that a product holds in registers */
    STRIP = 2 * GROUP,      /* columns from one product to the next */
    BAND_BYTES = 128 * KIB, /* of the tiles that an update keeps in the cache */
    POSTED_ROWS = 2 * 2     /* a candidate and the diagonal's row, for even and for odd columns */
};

/* A thread's candidate for a pivot. Nobody can be two columns ahead, so two notes take turns. */
typedef struct note {
    _Alignas(CHUNK_BYTES) atomic_uint columns_searched;
    double size;
    int64_t row;
} note;

/* A thread's share of the buffer holds two notes, the posted rows, the pivot rows and the tiles. */
typedef struct leaf {
    matrix A;
    pivots p;
    char *buffer;
    int64_t rows_each, share_bytes;
} leaf;

static int64_t chunks_for(int64_t count, dlu_type type)
{
    return ceil_div(count * element_bytes(type), CHUNK_BYTES);
}

/* Both are odd, so that neighbours fall into different sets of the cache. */
static int64_t chunks_in_row(matrix A) { return chunks_for(round_up(A.cols, STRIP), A.type) / 2 * 2 + 1; }
static int64_t chunks_in_tile(matrix A) { return round_up(A.cols, STRIP) + 1; }

static int64_t share_bytes(matrix A, int64_t rows)
{
    return CHUNK_BYTES *
           (2 + (POSTED_ROWS + A.cols) * chunks_in_row(A) + chunks_for(rows, A.type) * chunks_in_tile(A));
}

static note *note_of(const leaf *f, int thread, int64_t column)
{
    return (note *)(f->buffer + thread * f->share_bytes) + column % 2;
}

/* Tells the others of a candidate, and returns the thread with the first of the largest. */
static inline int find_pivot(const leaf *f, int thread, int threads, int64_t column, double size, int64_t row)
{
    note *own = note_of(f, thread, column);
    own->size = size;
    own->row = row;
    atomic_store_explicit(&own->columns_searched, (unsigned)column + 1, memory_order_release);

    int winner = 0;
    for (int other = 1; other < threads; other++) __builtin_prefetch(note_of(f, other, column));
    for (int other = 0; other < threads; other++) {
        if (other != thread) spin_until(&note_of(f, other, column)->columns_searched, (unsigned)column + 1);
        if (note_of(f, other, column)->size > note_of(f, winner, column)->size) winner = other;
    }
    return winner;
}

#define TEMPLATE "leaf.inc"
#include "each_type.inc"

int64_t cpu_leaf_bytes(matrix A, int64_t threads)
{
    if (is_tiny_leaf(A)) return 0;
    /* With slack for alignment, and for a smaller leaf whose shares are rounded up. */
    threads = leaf_threads(A, threads);
    return CHUNK_BYTES + threads * share_bytes(A, ceil_div(A.rows, threads) + CHUNK_BYTES);
}

static char *aligned(char *buffer) { return buffer + -(uintptr_t)buffer % CHUNK_BYTES; }

static leaf leaf_in(char *tiles, matrix A, pivots p, int threads)
{
    const int64_t rows_each = ceil_div(A.rows, threads);
    return (leaf){A, p, aligned(tiles), rows_each, share_bytes(A, rows_each)};
}

static void factor_on(thread_pool *pool, char *tiles, matrix A, pivots p)
{
    static thread_task *const tasks[] = FOR_EACH_TYPE(factor);
    const int threads = (int)leaf_threads(A, pool_size(pool));
    const leaf f = leaf_in(tiles, A, p, threads);
    for (int i = 0; i < 2 * threads; i++) atomic_init(&note_of(&f, i / 2, i)->columns_searched, 0);
    run_on_threads(pool, threads, tasks[A.type], &f);
}

void cpu_factor_leaf(const cpu_team *team, matrix A, pivots p)
{
    if (!team->tiles || is_tiny_leaf(A))
        cpu_getf2(A, p);
    else
        factor_on(team->pool, team->tiles, A, p);
}

void cpu_factor_in_tiles(char *tiles, matrix A, pivots p) { factor_on(NULL, tiles, A, p); }

int64_t cpu_apply_bytes(matrix U)
{
    return CHUNK_BYTES * (1 + chunks_for(U.cols, U.type) * chunks_in_tile(transposed(U)));
}

void cpu_apply_tiles(char *tiles, matrix panel, matrix right, char *scratch)
{
    static void (*const appliers[])(const leaf *, matrix, void *) = FOR_EACH_TYPE(apply);
    const leaf f = leaf_in(tiles, panel, (pivots){0}, 1);
    appliers[panel.type](&f, right, aligned(scratch));
}
