/* Left-looking, by slabs of columns. A slab is updated by the columns of L before it, which pass through the
 * device, and is then factored. As its parts become final they are downloaded, and the same parts of the next
 * slab take their place: first its rows of U, and then a panel at a time. The last slab is factored like any
 * matrix on the device, and leaves by rows. A matrix that fits is one slab.
 *
 * A panel of L stays in the row order in which it was factored until the last slab has met it. Only then does
 * the host apply the later interchanges. */
#include "out_of_core.h"

#include "lu/getrs.h"
#include "tuning/host.h"

typedef struct slab_state {
    out_of_core *all;
    matrix A, buffer;
    int64_t first, end; /* the slab's columns */
    /* Its rows that are final once the copy streams follow the main one, and those being downloaded. */
    int64_t final, sent;
} slab_state;

static matrix rows_of(matrix A, int64_t from, int64_t to) { return block(A, from, 0, to - from, A.cols); }
static matrix columns_of(matrix A, int64_t from, int64_t to) { return block(A, 0, from, A.rows, to - from); }

static bool is_last(const slab_state *s) { return s->end == s->A.cols; }

/* Of the panel that starts in column j, in any slab but the last. */
static int64_t panel_end(const slab_state *s, int64_t j)
{
    const int64_t slab_end = (j / s->buffer.cols + 1) * s->buffer.cols;
    return imin(imin(j + s->all->panel_cols, slab_end), diagonal_length(s->A));
}

static double work_until(const slab_state *s, int64_t row)
{
    return elimination_work(left(s->A, s->end), row) - elimination_work(left(s->A, s->first), row);
}

/* For the next slab's. The columns count from the slab's first. */
static void exchange_block(const slab_state *s, int64_t row, int64_t row_end, int64_t from, int64_t to)
{
    const matrix rows = rows_of(s->A, row, row_end),
                 factored = columns_of(rows, s->first + from, s->first + to);
    const matrix next = columns_of(rows, imin(s->end + from, s->A.cols), imin(s->end + to, s->A.cols));
    const matrix held = columns_of(rows_of(s->buffer, row, row_end), from, to);
    staging *r = &s->all->staging;

    queue_exchange(r, (exchange){left(held, next.cols), left(factored, next.cols), next}, s->all->kind);
    queue_exchange(r, (exchange){beyond(held, next.cols), .download = beyond(factored, next.cols)},
                   s->all->kind);
    /* a block is final before it leaves, and a panel buffer is free before it is filled */
    follow_main_stream(r);
}

/* Exchanges final rows beside the queued work, which makes `final` rows final. */
static void pass_rows(slab_state *s, int64_t final, int64_t max_sent)
{
    const int64_t sent = imin(s->final, s->sent + max_sent);
    exchange_block(s, s->sent, sent, 0, s->end - s->first);
    advance(&s->all->progress, work_until(s, sent) - work_until(s, s->sent));
    s->sent = sent;
    s->final = final;
}

/* A backlog goes bit by bit, since the next step is not queued until this returns. */
static void pass_factored_rows(void *state, int64_t rows)
{
    slab_state *s = state;
    const int64_t fresh = s->first + rows - s->final;
    if (fresh >= rows_worth_sending(s->A)) pass_rows(s, s->first + rows, 2 * fresh);
}

/* Applies the slab's own panel with pivots p to columns `from` to `to`. */
static void apply_own_panel(const slab_state *s, pivots p, int64_t from, int64_t to)
{
    const matrix rows = below(s->buffer, p.first), right = columns_of(rows, from - s->first, to - s->first);
    laswp(s->all->main, right, p);
    apply_panel(s->all->main, left(beyond(rows, p.first - s->first), p.count), right);
}

/* Factors the panel with pivots p, and applies it as far as column `to`. */
static void factor_own_panel(const slab_state *s, const getrf_setup *setup, pivots p, int64_t to)
{
    getrf_from_column(setup, left(beyond(below(s->buffer, p.first), p.first - s->first), p.count), p, 0);
    apply_own_panel(s, p, p.first + p.count, to);
}

/* The first columns are factored while the others arrive. Returns how many they are. */
static int64_t receive_first_slab(slab_state *s, const getrf_setup *setup, pivots all)
{
    staging *r = &s->all->staging;
    const int64_t wanted = head_width(s->buffer), step = is_last(s) ? wanted : s->all->panel_cols;
    const int64_t width = imin(round_up(wanted, step), diagonal_length(s->buffer));

    for (int64_t j = 0, end = width; j < s->end; j = end, end = imin(j + arrival_width(s->buffer), s->end)) {
        queue_exchange(r, (exchange){columns_of(s->buffer, j, end), .upload = columns_of(s->A, j, end)},
                       s->all->kind);
        join_uploads(r);
        for (int64_t k = 0; k < width; k += step) {
            const pivots p = some_pivots(all, k, imin(step, width - k));
            j == 0 ? factor_own_panel(s, setup, p, end) : apply_own_panel(s, p, j, end);
        }
    }
    return width;
}

/* Applies interchanges, and then a panel whose corner is in row j, to the resident B of the last slab. */
static void update_resident_B(const slab_state *s, int64_t j, matrix panel, pivots p)
{
    const executor e = s->all->main;
    if (!is_last(s) || is_empty(s->all->resident_B)) return;
    laswp(e, below(s->all->resident_B, j), p);
    apply_panel(e, panel, below(s->all->resident_B, j));
}

typedef struct late_swaps {
    matrix L;
    pivots p;
} late_swaps;

static void swap_share(const void *state, int thread, int threads)
{
    const late_swaps *s = state;
    cpu_permute_rows(columns_of(s->L, s->L.cols * thread / threads, s->L.cols * (thread + 1) / threads), s->p,
                     FORWARD);
}

/* The host waits for the main stream. */
static pivots fetch_pivots(const out_of_core *s, pivots p)
{
    if (p.count == 0 || p.no_pivoting) return p;
    gpu_copy(s->staging.c->gpu, MAIN_STREAM, words(s->host_pivots, p.count), words(p.data, p.count));
    gpu_finish(s->staging.c->gpu, MAIN_STREAM);
    p.data = s->host_pivots;
    return p;
}

/* For whole columns of L, and fetched pivots that came after them. */
static void swap_on_host(staging *r, matrix L, pivots p)
{
    if (p.count == 0 || p.no_pivoting) return;
    finish_transfers(r); /* L has been read */
    if (is_sound(r->c))
        run_on_threads(r->c->handle->pool, pool_size(r->c->handle->pool), swap_share,
                       &(late_swaps){below(L, p.first), p});
}

static void apply_earlier_slabs(slab_state *s, pivots earlier)
{
    staging *r = &s->all->staging;
    const executor e = s->all->main;
    const matrix slab = left(s->buffer, s->end - s->first);
    const pivots fetched = is_last(s) ? fetch_pivots(s->all, earlier) : earlier;

    for (int64_t j = 0; j < earlier.count; j = panel_end(s, j)) {
        const int64_t end = panel_end(s, j);
        const pivots p = some_pivots(earlier, j, end - j);
        const matrix L = columns_of(s->A, j, end), panel = fetch_panel(s->all, below(L, j));
        join_uploads(r); /* the panel has arrived */
        pass_rows(s, j, s->A.rows);
        laswp(e, below(slab, j), p);
        apply_panel(e, panel, below(slab, j));
        update_resident_B(s, j, panel, p);
        if (is_last(s)) swap_on_host(r, L, some_pivots(fetched, end, earlier.count - end));
    }
}

/* X2 = U22 \ B2;  B1 -= U12 X2, while the last slab is still on the device */
static void solve_with_last_slab(const slab_state *s)
{
    const executor e = s->all->main;
    const matrix B = s->all->resident_B, U = left(s->buffer, s->end - s->first);
    if (is_empty(B)) return;
    trsm(e, (triangle){below(U, s->first), .upper = true}, below(B, s->first));
    gemm(e, top(B, s->first), top(U, s->first), below(B, s->first));
    s->all->resident_B = top(B, s->first);
}

static void factor_last_slab(slab_state *s, const getrf_setup *setup, pivots own, int64_t factored)
{
    const matrix slab = below(left(s->buffer, s->end - s->first), imin(s->first, s->A.rows));
    getrf_setup watched = *setup;
    watched.rows_are_final = pass_factored_rows;
    watched.state = s;
    pass_rows(s, imin(s->first + factored, s->A.rows), s->A.rows);
    if (own.count > 0) {
        getrf_from_column(&watched, slab, own, factored);
        update_resident_B(s, s->first, slab, own);
        solve_with_last_slab(s);
    }
    while (s->sent < s->A.rows) pass_rows(s, s->A.rows, s->A.rows);
    if (s->first > 0) swap_on_host(&s->all->staging, left(s->A, s->first), fetch_pivots(s->all, own));
}

/* Each panel is exchanged while the next is factored. */
static void factor_by_panels(slab_state *s, const getrf_setup *setup, pivots all, int64_t factored)
{
    int64_t sent = 0;
    pass_rows(s, imin(s->first, s->A.rows), s->A.rows);
    for (int64_t j = s->first + factored; j < imin(s->end, all.count); j = panel_end(s, j)) {
        factor_own_panel(s, setup, some_pivots(all, j, panel_end(s, j) - j), s->end);
        exchange_block(s, s->sent, s->A.rows, sent, j - s->first);
        sent = j - s->first;
    }
    exchange_block(s, s->sent, s->A.rows, sent, s->buffer.cols);
    advance(&s->all->progress, work_until(s, s->A.rows) - work_until(s, s->sent));
}

void getrf_out_of_core(out_of_core *all, const getrf_setup *setup, matrix A, matrix slab, pivots p)
{
    for (int64_t first = 0; first < A.cols; first += slab.cols) {
        slab_state s = {all, A, slab, first, .end = imin(first + slab.cols, A.cols)};
        const pivots earlier = some_pivots(p, 0, imin(first, p.count));

        const int64_t factored = first == 0 ? receive_first_slab(&s, setup, p) : 0;
        apply_earlier_slabs(&s, earlier);
        if (is_last(&s))
            factor_last_slab(&s, setup, some_pivots(p, earlier.count, p.count - earlier.count), factored);
        else
            factor_by_panels(&s, setup, p, factored);
        /* L is on the host before it is read again, and the next slab is whole */
        finish_transfers(&all->staging);
    }
}
