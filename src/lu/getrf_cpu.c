/* A is cut into blocks of whole columns. Step k of a block applies panel k to it, and a block on the diagonal
 * ends with a step that factors it, as one leaf. Each thread takes the most urgent step that is ready, so the
 * next panel is factored while the others update, and a thread that starts late delays nobody. */
#include "getrf_cpu.h"

#include "cpu/operations.h"

enum { LIVE_PANELS = 3 }; /* whose tiles are kept: the look-ahead is one less */

typedef struct blocks {
    matrix A;
    pivots p;
    int64_t width, panels, count;
    char *buffers; /* for the live panels, and then for each thread */
    int64_t panel_bytes, thread_bytes;
    atomic_uint *progress; /* of each block: twice the steps done, and one more while a thread has it */
} blocks;

static blocks blocks_of(matrix A, int64_t width)
{
    const int64_t k = diagonal_length(A), panels = ceil_div(k, width);
    return (blocks){A,
                    .width = width,
                    panels,
                    panels + ceil_div(A.cols - k, width),
                    .panel_bytes = cpu_leaf_bytes(left(A, width), 1),
                    cpu_apply_bytes(block(A, 0, 0, width, width))};
}

static int64_t buffer_bytes(const blocks *b, int64_t threads)
{
    return LIVE_PANELS * b->panel_bytes + threads * b->thread_bytes;
}

int64_t getrf_by_blocks_bytes(matrix A, int64_t leaf_width, int64_t threads)
{
    const blocks b = blocks_of(A, leaf_width);
    return buffer_bytes(&b, threads) + b.count * (int64_t)sizeof(atomic_uint);
}

/* Block j, from the top of panel k down. */
static matrix block_at(const blocks *b, int64_t k, int64_t j)
{
    const matrix rows = below(b->A, k * b->width);
    const matrix rest = j < b->panels ? beyond(left(rows, b->p.count), j * b->width)
                                      : beyond(rows, b->p.count + (j - b->panels) * b->width);
    return left(rest, imin(b->width, rest.cols));
}

static void take_step(const blocks *b, int64_t k, int64_t j, int thread)
{
    const matrix panel = block_at(b, k, k), right = block_at(b, k, j);
    const pivots p = some_pivots(b->p, k * b->width, panel.cols);
    char *const tiles = b->buffers + k % LIVE_PANELS * b->panel_bytes;
    if (j == k) {
        cpu_factor_in_tiles(tiles, panel, p);
        return;
    }
    if (!p.no_pivoting) cpu_permute_rows(right, p, FORWARD);
    cpu_apply_tiles(tiles, panel, right, b->buffers + buffer_bytes(b, thread));
}

static bool is_finished(const blocks *b, int64_t j) { return b->progress[j] / 2 == imin(j + 1, b->panels); }

typedef struct step {
    int64_t k, j;
} step;

/* `first` is the first unfinished block. It goes first, since all else will wait for it. Then comes the
 * oldest panel, and a block that the thread is likely to have in its cache. j is -1 if no step is ready. */
static step most_urgent(const blocks *b, int64_t first, int thread, int threads)
{
    const int64_t factored = imin(first, b->panels);
    int64_t oldest = factored, best_rank = INT64_MAX;
    step best = {0, -1};
    for (int64_t j = b->count - 1; j >= first; j--) {
        const unsigned progress = b->progress[j];
        const int64_t k = progress / 2, rank = j == first ? -1 : 2 * k + (j % threads != thread);
        oldest = imin(oldest, k);
        const bool may_factor = j == first && k == j && k < b->panels && k - oldest < LIVE_PANELS;
        if (progress % 2 == 0 && (k < factored || may_factor) && rank <= best_rank)
            best = (step){k, j}, best_rank = rank;
    }
    return best;
}

static void take_steps(const void *all, int thread, int threads)
{
    const blocks *b = all;
    unsigned spins = 0;
    for (int64_t first = 0; first < b->count;) {
        if (is_finished(b, first)) {
            first++;
            continue;
        }
        const step s = most_urgent(b, first, thread, threads);
        unsigned idle = 2 * (unsigned)s.k;
        if (s.j >= 0 && atomic_compare_exchange_strong(&b->progress[s.j], &idle, idle + 1)) {
            take_step(b, s.k, s.j, thread);
            b->progress[s.j]++;
        } else {
            relax(++spins);
        }
    }
}

/* Each column of L takes all the later interchanges at once. */
static void permute_left(const void *all, int thread, int threads)
{
    const blocks *b = all;
    for (int64_t k = thread + 1; k < b->panels; k += threads)
        cpu_permute_rows(block_at(b, k, k - 1), some_pivots(b->p, k * b->width, b->p.count - k * b->width),
                         FORWARD);
}

static void transpose(const void *square, int thread, int threads)
{
    cpu_transpose_share(*(const matrix *)square, thread, threads);
}

void getrf_by_blocks(const cpu_team *team, int threads, matrix A, pivots p, bool transposes)
{
    if (transposes) A = in_other_layout(A);
    blocks b = blocks_of(A, team->leaf_width);
    b.p = p;
    b.buffers = team->tiles;
    b.progress = (atomic_uint *)(b.buffers + buffer_bytes(&b, threads));
    for (int64_t j = 0; j < b.count; j++) atomic_init(&b.progress[j], 0);

    if (transposes) run_on_threads(team->pool, threads, transpose, &A);
    run_on_threads(team->pool, threads, take_steps, &b);
    if (!p.no_pivoting) run_on_threads(team->pool, threads, permute_left, &b);
    if (transposes) run_on_threads(team->pool, threads, transpose, &A);
}
