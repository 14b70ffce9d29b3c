/* Left-looking, by slabs of columns. A slab is updated by the columns of L before it, which pass through the
 * device, and is then factored like any matrix on the device. As its rows become final they are downloaded,
 * and the same rows of the next slab take their place. A matrix that fits is one slab.
 *
 * The host applies a slab's interchanges to the L before it, panel by panel as the next slab fetches that. */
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

static double work_until(const slab_state *s, int64_t row)
{
    return elimination_work(left(s->A, s->end), row) - elimination_work(left(s->A, s->first), row);
}

/* Exchanges final rows for the next slab's, beside the queued work, which makes `final` rows final. */
static void pass_rows(slab_state *s, int64_t final, int64_t max_sent)
{
    staging *r = &s->all->staging;
    const int64_t sent = imin(s->final, s->sent + max_sent);
    const matrix rows = rows_of(s->A, s->sent, sent), factored = columns_of(rows, s->first, s->end);
    const matrix next = columns_of(rows, s->end, imin(s->end + s->buffer.cols, s->A.cols));
    const matrix held = left(rows_of(s->buffer, s->sent, sent), factored.cols);

    queue_exchange(r, (exchange){left(held, next.cols), left(factored, next.cols), next}, s->all->kind);
    queue_exchange(r, (exchange){beyond(held, next.cols), .download = beyond(factored, next.cols)},
                   s->all->kind);
    /* rows are final before they leave, and a panel buffer is free before it is filled */
    follow_main_stream(r);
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

/* The first columns are factored while the others arrive. Returns how many they are. */
static int64_t receive_first_slab(slab_state *s, const getrf_setup *setup, pivots p)
{
    staging *r = &s->all->staging;
    const int64_t width = head_width(s->buffer);
    const matrix head = left(s->buffer, width);
    const pivots head_pivots = some_pivots(p, 0, width);

    for (int64_t j = 0, end = width; j < s->end; j = end, end = imin(j + arrival_width(s->buffer), s->end)) {
        const matrix arrived = columns_of(s->buffer, j, end);
        queue_exchange(r, (exchange){arrived, .upload = columns_of(s->A, j, end)}, s->all->kind);
        join_uploads(r);
        if (j == 0) {
            getrf_from_column(setup, head, head_pivots, 0);
        } else {
            laswp(s->all->main, arrived, head_pivots);
            apply_panel(s->all->main, head, arrived);
        }
    }
    return width;
}

/* Applies interchanges, and then a panel whose corner is in row j, to the resident B of the last slab. */
static void update_resident_B(const slab_state *s, int64_t j, matrix panel, pivots p)
{
    const executor e = s->all->main;
    if (s->end < s->A.cols || is_empty(s->all->resident_B)) return;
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

/* Applies pivots on the host to those of A's columns from `first` to `end` that came before them. */
static void swap_on_host(const staging *r, matrix A, int64_t first, int64_t end, pivots p)
{
    end = imin(end, p.first);
    if (first >= end || p.count == 0 || !is_sound(r->c)) return;
    run_on_threads(r->c->handle->pool, pool_size(r->c->handle->pool), swap_share,
                   &(late_swaps){below(columns_of(A, first, end), p.first), p});
}

static void apply_earlier_slabs(slab_state *s, pivots earlier, pivots latest)
{
    staging *r = &s->all->staging;
    const executor e = s->all->main;
    const matrix slab = left(s->buffer, s->end - s->first);

    laswp(e, slab, earlier);
    for (int64_t j = 0; j < earlier.count; j += s->all->panel_cols) {
        const int64_t end = imin(j + s->all->panel_cols, earlier.count);
        swap_on_host(r, s->A, j, end, latest);
        const matrix panel = fetch_panel(s->all, below(columns_of(s->A, j, end), j));
        join_uploads(r); /* the panel has arrived */
        pass_rows(s, j, s->A.rows);
        apply_panel(e, panel, below(slab, j));
        update_resident_B(s, j, panel, some_pivots(earlier, 0, j == 0 ? earlier.count : 0));
    }
}

/* X2 = U22 \ B2;  B1 -= U12 X2, while the last slab is still on the device */
static void solve_with_last_slab(const slab_state *s)
{
    const executor e = s->all->main;
    const matrix B = s->all->resident_B, U = left(s->buffer, s->end - s->first);
    if (s->end < s->A.cols || is_empty(B)) return;
    trsm(e, (triangle){below(U, s->first), .upper = true}, below(B, s->first));
    gemm(e, top(B, s->first), top(U, s->first), below(B, s->first));
    s->all->resident_B = top(B, s->first);
}

static void factor_slab(slab_state *s, const getrf_setup *setup, pivots own, int64_t factored)
{
    if (own.count == 0) return;
    const matrix slab = below(left(s->buffer, s->end - s->first), s->first);
    getrf_setup watched = *setup;
    watched.rows_are_final = pass_factored_rows;
    watched.state = s;
    getrf_from_column(&watched, slab, own, factored);
    update_resident_B(s, s->first, slab, own);
    solve_with_last_slab(s);
}

/* Those that the L before them still needs. */
static pivots fetch_pivots(const out_of_core *s, pivots p)
{
    if (p.first == 0 || p.no_pivoting) return (pivots){0};
    gpu_copy(s->staging.c->gpu, MAIN_STREAM, words(s->host_pivots, p.count), words(p.data, p.count));
    gpu_finish(s->staging.c->gpu, MAIN_STREAM);
    p.data = s->host_pivots;
    return p;
}

void getrf_out_of_core(out_of_core *all, const getrf_setup *setup, matrix A, matrix slab, pivots p)
{
    pivots latest = {0};
    for (int64_t first = 0; first < A.cols; first += slab.cols) {
        slab_state s = {all, A, slab, first, .end = imin(first + slab.cols, A.cols)};
        const pivots earlier = some_pivots(p, 0, imin(first, p.count));
        const pivots own = some_pivots(p, earlier.count, imin(s.end, p.count) - earlier.count);

        const int64_t factored = first == 0 ? receive_first_slab(&s, setup, p) : 0;
        apply_earlier_slabs(&s, earlier, latest);
        pass_rows(&s, imin(first + factored, A.rows), A.rows);
        factor_slab(&s, setup, own, factored);
        while (s.sent < A.rows) pass_rows(&s, A.rows, A.rows);
        /* L is on the host before it is read again, and the next slab is whole */
        finish_transfers(&all->staging);
        latest = fetch_pivots(all, own);
    }
    swap_on_host(&all->staging, A, 0, A.cols, latest);
}
