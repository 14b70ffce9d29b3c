/* Left-looking, by slabs of columns. A slab is updated by the columns of L before it, which stream past, and
 * is then factored like any matrix on the device. As its rows become final they go home, and the same rows of
 * the next slab take their place. A matrix that fits is one slab.
 *
 * Until the end, a slab's L stays on the host as its own pivots left it. */
#include "streamed.h"

#include "host_tuning.h"

typedef struct passage {
    streaming *stream;
    matrix A, room;
    int64_t first, end; /* the slab's columns */
    /* Its rows that are final by the time that the ring follows, on their way home, and replaced. */
    int64_t final, sent, replaced;
} passage;

static matrix rows_of(matrix A, int64_t from, int64_t to) { return block(A, from, 0, to - from, A.cols); }
static matrix columns_of(matrix A, int64_t from, int64_t to) { return block(A, 0, from, A.rows, to - from); }

static double work_until(const passage *s, int64_t row)
{
    return elimination_work(left(s->A, s->end), row) - elimination_work(left(s->A, s->first), row);
}

/* Moves rows on by one stage, beside the work that is queued, which makes `final` rows final. */
static void pass_rows(passage *s, int64_t final, int64_t most_sent)
{
    ring *r = &s->stream->ring;
    const matrix home = columns_of(s->A, s->first, s->end);
    const matrix next = columns_of(s->A, s->end, least(s->end + s->room.cols, s->A.cols));
    const int64_t sent = least(s->final, s->sent + most_sent);

    ring_upload(r, rows_of(left(s->room, next.cols), s->replaced, s->sent),
                rows_of(next, s->replaced, s->sent), s->stream->kind);
    ring_download(r, rows_of(home, s->sent, sent), rows_of(left(s->room, home.cols), s->sent, sent),
                  s->stream->kind);
    ring_join(r);   /* uploads have arrived, and rows have left before they are replaced */
    ring_follow(r); /* rows are final before they leave, and a bay is free before it is filled */
    advance(&s->stream->progress, work_until(s, sent) - work_until(s, s->sent));
    s->replaced = s->sent;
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
        ring_upload(r, arrived, columns_of(s->A, j, end), s->stream->kind);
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

static void apply_earlier_slabs(passage *s, pivots p)
{
    const worker w = on_lane(s->stream->ring.gpu, MAIN_LANE);
    const matrix slab = left(s->room, s->end - s->first);

    for (int64_t first = 0; first < least(s->first, p.count); first += s->room.cols) {
        const int64_t end = least(first + s->room.cols, p.count);
        swap_rows(w, below(slab, first), some_pivots(p, first, end - first));
        for (int64_t j = first; j < end; j += s->stream->bay_cols) {
            const matrix L = below(columns_of(s->A, j, least(j + s->stream->bay_cols, end)), j);
            const matrix panel = fetch_panel(s->stream, L);
            pass_rows(s, j, s->A.rows);
            apply_panel(w, panel, below(slab, j));
            carry(s, j, panel, some_pivots(p, first, j == first ? end - first : 0));
        }
    }
}

static void factor_slab(passage *s, const getrf_setup *setup, pivots p, int64_t factored)
{
    if (s->first >= p.count) return;
    const matrix slab = below(left(s->room, s->end - s->first), s->first);
    getrf_setup watched = *setup;
    watched.rows_are_final = pass_factored_rows;
    watched.context = s;
    p = some_pivots(p, s->first, diagonal_length(slab));
    getrf_from_column(&watched, slab, p, factored);
    carry(s, s->first, slab, p);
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

static void apply_later_pivots(const ring *r, matrix A, int64_t width, pivots p, int32_t *host_pivots)
{
    gpu_copy(r->gpu, MAIN_LANE, words(host_pivots, p.count), words(p.data, p.count));
    gpu_finish(r->gpu, MAIN_LANE);
    p.data = host_pivots;
    for (int64_t end = width; end < p.count && !has_failed(r->failure); end += width) {
        const late_swaps s = {below(columns_of(A, end - width, end), end),
                              some_pivots(p, end, p.count - end)};
        run_crew(r->crew, crew_size(r->crew), swap_share, &s);
    }
}

void getrf_streamed(streaming *stream, const getrf_setup *setup, matrix A, matrix slab, pivots p)
{
    for (int64_t first = 0; first < A.cols; first += slab.cols) {
        passage s = {stream, A, slab, first, .end = least(first + slab.cols, A.cols)};
        const int64_t factored = first == 0 ? receive_first_slab(&s, setup, p) : 0;
        apply_earlier_slabs(&s, p);
        pass_rows(&s, least(first + factored, A.rows), A.rows);
        factor_slab(&s, setup, p, factored);
        while (s.replaced < A.rows) pass_rows(&s, A.rows, A.rows);
        ring_finish(&stream->ring); /* L is home before it is read again */
    }
    if (slab.cols < A.cols && !p.fixed)
        apply_later_pivots(&stream->ring, A, slab.cols, p, stream->host_pivots);
}
