/* Left-looking, by slabs of columns. A slab is updated by the columns of L before it, which stream past, and
 * is then factored like any matrix on the device. As its rows become final they go home, and the same rows of
 * the next slab take their place. A matrix that fits is one slab.
 *
 * The host applies a slab's interchanges to the L before it, panel by panel as the next slab fetches that. */
#include "out_of_core.h"

#include "lu/getrs.h"
#include "tuning/host.h"

typedef struct passage {
    out_of_core *stream;
    matrix A, room;
    int64_t first, end; /* the slab's columns */
    /* Its rows that are final by the time that the ring follows, and those on their way home. */
    int64_t final, sent;
} passage;

static matrix rows_of(matrix A, int64_t from, int64_t to) { return block(A, from, 0, to - from, A.cols); }
static matrix columns_of(matrix A, int64_t from, int64_t to) { return block(A, 0, from, A.rows, to - from); }

static double work_until(const passage *s, int64_t row)
{
    return elimination_work(left(s->A, s->end), row) - elimination_work(left(s->A, s->first), row);
}

/* Trades final rows for the next slab's, beside the work that is queued, which makes `final` rows final. */
static void pass_rows(passage *s, int64_t final, int64_t max_sent)
{
    staging *r = &s->stream->staging;
    const int64_t sent = imin(s->final, s->sent + max_sent);
    const matrix rows = rows_of(s->A, s->sent, sent), home = columns_of(rows, s->first, s->end);
    const matrix next = columns_of(rows, s->end, imin(s->end + s->room.cols, s->A.cols));
    const matrix held = left(rows_of(s->room, s->sent, sent), home.cols);

    queue_exchange(r, (exchange){left(held, next.cols), left(home, next.cols), next}, s->stream->kind);
    queue_exchange(r, (exchange){beyond(held, next.cols), .home = beyond(home, next.cols)}, s->stream->kind);
    follow_main_stream(
        r); /* rows are final before they leave, and a panel buffer is free before it is filled */
    advance(&s->stream->progress, work_until(s, sent) - work_until(s, s->sent));
    s->sent = sent;
    s->final = final;
}

/* A backlog goes bit by bit, since the next step is not queued until this returns. */
static void pass_factored_rows(void *context, int64_t rows)
{
    passage *s = context;
    const int64_t fresh = s->first + rows - s->final;
    if (fresh >= rows_worth_sending(s->A)) pass_rows(s, s->first + rows, 2 * fresh);
}

/* The first columns are factored while the others arrive. Returns how many they are. */
static int64_t receive_first_slab(passage *s, const getrf_setup *setup, pivots p)
{
    staging *r = &s->stream->staging;
    const int64_t width = head_width(s->room);
    const matrix head = left(s->room, width);
    const pivots head_pivots = some_pivots(p, 0, width);

    for (int64_t j = 0, end = width; j < s->end; j = end, end = imin(j + arrival_width(s->room), s->end)) {
        const matrix arrived = columns_of(s->room, j, end);
        queue_exchange(r, (exchange){arrived, .source = columns_of(s->A, j, end)}, s->stream->kind);
        join_uploads(r);
        if (j == 0) {
            getrf_from_column(setup, head, head_pivots, 0);
        } else {
            laswp(on_stream(r->gpu, MAIN_STREAM), arrived, head_pivots);
            apply_panel(on_stream(r->gpu, MAIN_STREAM), head, arrived);
        }
    }
    return width;
}

/* Applies interchanges, and then a panel whose corner is in row j, to the resident B of the last slab. */
static void carry(const passage *s, int64_t j, matrix panel, pivots p)
{
    const executor w = on_stream(s->stream->staging.gpu, MAIN_STREAM);
    if (s->end < s->A.cols || is_empty(s->stream->resident_B)) return;
    laswp(w, below(s->stream->resident_B, j), p);
    apply_panel(w, panel, below(s->stream->resident_B, j));
}

typedef struct late_swaps {
    matrix L;
    pivots p;
} late_swaps;

static void swap_share(const void *context, int thread, int threads)
{
    const late_swaps *s = context;
    cpu_permute_rows(columns_of(s->L, s->L.cols * thread / threads, s->L.cols * (thread + 1) / threads), s->p,
                     FORWARD);
}

/* Applies pivots on the host to those of A's columns from `first` to `end` that came before them. */
static void swap_on_host(const staging *r, matrix A, int64_t first, int64_t end, pivots p)
{
    end = imin(end, p.first);
    if (first >= end || p.count == 0 || has_failed(r->failure)) return;
    run_on_threads(r->pool, pool_size(r->pool), swap_share,
                   &(late_swaps){below(columns_of(A, first, end), p.first), p});
}

static void apply_earlier_slabs(passage *s, pivots earlier, pivots latest)
{
    staging *r = &s->stream->staging;
    const executor w = on_stream(r->gpu, MAIN_STREAM);
    const matrix slab = left(s->room, s->end - s->first);

    laswp(w, slab, earlier);
    for (int64_t j = 0; j < earlier.count; j += s->stream->panel_cols) {
        const int64_t end = imin(j + s->stream->panel_cols, earlier.count);
        swap_on_host(r, s->A, j, end, latest);
        const matrix panel = fetch_panel(s->stream, below(columns_of(s->A, j, end), j));
        join_uploads(r); /* the panel has arrived */
        pass_rows(s, j, s->A.rows);
        apply_panel(w, panel, below(slab, j));
        carry(s, j, panel, some_pivots(earlier, 0, j == 0 ? earlier.count : 0));
    }
}

/* X2 = U22 \ B2;  B1 -= U12 X2, while the last slab is still on the device */
static void carry_back(const passage *s)
{
    const executor w = on_stream(s->stream->staging.gpu, MAIN_STREAM);
    const matrix B = s->stream->resident_B, U = left(s->room, s->end - s->first);
    if (s->end < s->A.cols || is_empty(B)) return;
    trsm(w, (triangle){below(U, s->first), .upper = true}, below(B, s->first));
    gemm(w, top(B, s->first), top(U, s->first), below(B, s->first));
    s->stream->resident_B = top(B, s->first);
}

static void factor_slab(passage *s, const getrf_setup *setup, pivots own, int64_t factored)
{
    if (own.count == 0) return;
    const matrix slab = below(left(s->room, s->end - s->first), s->first);
    getrf_setup watched = *setup;
    watched.rows_are_final = pass_factored_rows;
    watched.context = s;
    getrf_from_column(&watched, slab, own, factored);
    carry(s, s->first, slab, own);
    carry_back(s);
}

/* Those that the L before them still needs. */
static pivots fetch_pivots(const out_of_core *s, pivots p)
{
    if (p.first == 0 || p.no_pivoting) return (pivots){0};
    gpu_copy(s->staging.gpu, MAIN_STREAM, words(s->host_pivots, p.count), words(p.data, p.count));
    gpu_finish(s->staging.gpu, MAIN_STREAM);
    p.data = s->host_pivots;
    return p;
}

void getrf_out_of_core(out_of_core *stream, const getrf_setup *setup, matrix A, matrix slab, pivots p)
{
    pivots latest = {0};
    for (int64_t first = 0; first < A.cols; first += slab.cols) {
        passage s = {stream, A, slab, first, .end = imin(first + slab.cols, A.cols)};
        const pivots earlier = some_pivots(p, 0, imin(first, p.count));
        const pivots own = some_pivots(p, earlier.count, imin(s.end, p.count) - earlier.count);

        const int64_t factored = first == 0 ? receive_first_slab(&s, setup, p) : 0;
        apply_earlier_slabs(&s, earlier, latest);
        pass_rows(&s, imin(first + factored, A.rows), A.rows);
        factor_slab(&s, setup, own, factored);
        while (s.sent < A.rows) pass_rows(&s, A.rows, A.rows);
        finish_transfers(
            &stream->staging); /* L is home before it is read again, and the next slab is whole */
        latest = fetch_pivots(stream, own);
    }
    swap_on_host(&stream->staging, A, 0, A.cols, latest);
}
