/* Left-looking, by slabs of columns. A slab is updated by the columns of L before it, which stream past, and
 * is then factored like any matrix on the device. As its rows become final they go home, and the same rows of
 * the next slab take their place. A matrix that fits is one slab.
 *
 * The host applies a slab's interchanges to the L before it, panel by panel as the next slab fetches that. */
#include "out_of_core.h"

#include "lu/getrs.h"
#include "tuning/host.h"

typedef struct passage {
    streaming *stream;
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
static void pass_rows(passage *s, int64_t final, int64_t most_sent)
{
    ring *r = &s->stream->ring;
    const int64_t sent = least(s->final, s->sent + most_sent);
    const matrix rows = rows_of(s->A, s->sent, sent), home = columns_of(rows, s->first, s->end);
    const matrix next = columns_of(rows, s->end, least(s->end + s->room.cols, s->A.cols));
    const matrix held = left(rows_of(s->room, s->sent, sent), home.cols);

    ring_trade(r, (trade){left(held, next.cols), left(home, next.cols), next}, s->stream->kind);
    ring_trade(r, (trade){beyond(held, next.cols), .home = beyond(home, next.cols)}, s->stream->kind);
    ring_follow(r); /* rows are final before they leave, and a bay is free before it is filled */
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
    ring *r = &s->stream->ring;
    const int64_t width = head_width(s->room);
    const matrix head = left(s->room, width);
    const pivots head_pivots = some_pivots(p, 0, width);

    for (int64_t j = 0, end = width; j < s->end; j = end, end = least(j + arrival_width(s->room), s->end)) {
        const matrix arrived = columns_of(s->room, j, end);
        ring_trade(r, (trade){arrived, .source = columns_of(s->A, j, end)}, s->stream->kind);
        ring_join(r);
        if (j == 0) {
            getrf_from_column(setup, head, head_pivots, 0);
        } else {
            swap_rows(on_lane(r->gpu, MAIN_LANE), arrived, head_pivots);
            apply_panel(on_lane(r->gpu, MAIN_LANE), head, arrived);
        }
    }
    return width;
}

/* Applies interchanges, and then a panel whose corner is in row j, to the passenger of the last slab. */
static void carry(const passage *s, int64_t j, matrix panel, pivots p)
{
    const worker w = on_lane(s->stream->ring.gpu, MAIN_LANE);
    if (s->end < s->A.cols || is_empty(s->stream->passenger)) return;
    swap_rows(w, below(s->stream->passenger, j), p);
    apply_panel(w, panel, below(s->stream->passenger, j));
}

typedef struct late_swaps {
    matrix L;
    pivots p;
} late_swaps;

static void swap_share(const void *context, int member, int members)
{
    const late_swaps *s = context;
    cpu_permute_rows(columns_of(s->L, s->L.cols * member / members, s->L.cols * (member + 1) / members), s->p,
                     FORWARD);
}

/* Applies pivots on the host to those of A's columns from `first` to `end` that came before them. */
static void swap_on_host(const ring *r, matrix A, int64_t first, int64_t end, pivots p)
{
    end = least(end, p.first);
    if (first >= end || p.count == 0 || has_failed(r->failure)) return;
    run_crew(r->crew, crew_size(r->crew), swap_share,
             &(late_swaps){below(columns_of(A, first, end), p.first), p});
}

static void apply_earlier_slabs(passage *s, pivots earlier, pivots latest)
{
    ring *r = &s->stream->ring;
    const worker w = on_lane(r->gpu, MAIN_LANE);
    const matrix slab = left(s->room, s->end - s->first);

    swap_rows(w, slab, earlier);
    for (int64_t j = 0; j < earlier.count; j += s->stream->bay_cols) {
        const int64_t end = least(j + s->stream->bay_cols, earlier.count);
        swap_on_host(r, s->A, j, end, latest);
        const matrix panel = fetch_panel(s->stream, below(columns_of(s->A, j, end), j));
        ring_join(r); /* the panel has arrived */
        pass_rows(s, j, s->A.rows);
        apply_panel(w, panel, below(slab, j));
        carry(s, j, panel, some_pivots(earlier, 0, j == 0 ? earlier.count : 0));
    }
}

/* X2 = U22 \ B2;  B1 -= U12 X2, while the last slab is still on the device */
static void carry_back(const passage *s)
{
    const worker w = on_lane(s->stream->ring.gpu, MAIN_LANE);
    const matrix B = s->stream->passenger, U = left(s->room, s->end - s->first);
    if (s->end < s->A.cols || is_empty(B)) return;
    solve_triangle(w, (triangle){below(U, s->first), .upper = true}, below(B, s->first));
    subtract_product(w, top(B, s->first), top(U, s->first), below(B, s->first));
    s->stream->passenger = top(B, s->first);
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
static pivots fetch_pivots(const streaming *s, pivots p)
{
    if (p.first == 0 || p.fixed) return (pivots){0};
    gpu_copy(s->ring.gpu, MAIN_LANE, words(s->host_pivots, p.count), words(p.data, p.count));
    gpu_finish(s->ring.gpu, MAIN_LANE);
    p.data = s->host_pivots;
    return p;
}

void getrf_streamed(streaming *stream, const getrf_setup *setup, matrix A, matrix slab, pivots p)
{
    pivots latest = {0};
    for (int64_t first = 0; first < A.cols; first += slab.cols) {
        passage s = {stream, A, slab, first, .end = least(first + slab.cols, A.cols)};
        const pivots earlier = some_pivots(p, 0, least(first, p.count));
        const pivots own = some_pivots(p, earlier.count, least(s.end, p.count) - earlier.count);

        const int64_t factored = first == 0 ? receive_first_slab(&s, setup, p) : 0;
        apply_earlier_slabs(&s, earlier, latest);
        pass_rows(&s, least(first + factored, A.rows), A.rows);
        factor_slab(&s, setup, own, factored);
        while (s.sent < A.rows) pass_rows(&s, A.rows, A.rows);
        ring_finish(&stream->ring); /* L is home before it is read again, and the next slab is whole */
        latest = fetch_pivots(stream, own);
    }
    swap_on_host(&stream->ring, A, 0, A.cols, latest);
}
