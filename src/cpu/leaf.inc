/* A thread's work on a leaf, included by leaf.c for each type.
 *
 * Member 0 holds the diagonal. A row that has become a pivot row is zero in its tile, like the padding, so it
 * can only stay zero or turn into NaN, and neither wins a search. */
#include "chunks.inc"

#define share TYPED(share)

typedef struct share {
    matrix A; /* the thread's rows */
    chunk *top, *tiles;
    int64_t row_pitch, tile_pitch, tile_count, first_live_tile;
} share;

INLINED scalar TYPED(in_top)(const share *s, int64_t i, int64_t j)
{
    return TYPED(get)(s->top + i * s->row_pitch, 1, (uint64_t)j);
}

INLINED REAL TYPED(size_of)(const chunk *x, int i)
{
    return PARTS == 1 ? fabs(x->part[0][i]) : fabs(x->part[0][i]) + fabs(x->part[IM][i]);
}

/* y(q) -= sum of x(k) top(k, first + q), or of x(k) top(first + q, k), for a strip of q and all k < first.
 * The sum starts from zero: term by term, small products would round away against a large y. */
INLINED void TYPED(gemm)(const share *s, chunk *y, const chunk *x, int64_t x_step, int64_t first,
                                     bool by_rows)
{
    for (int64_t group = first; group < first + STRIP; group += GROUP, y += GROUP) {
        chunk sum[GROUP];
        UNROLLED for (int q = 0; q < GROUP; q++) TYPED(clear_lanes)(&sum[q], LANES);
        for (int64_t k = 0; k < first; k++) {
            const int64_t i = by_rows ? group : k, j = by_rows ? k : group;
            const REAL *a =
                (const REAL *)(s->top + i * s->row_pitch + (uint64_t)j / LANES) + (uint64_t)j % LANES;
            _Pragma("GCC unroll 4") for (int q = 0; q < GROUP;
                                         q++, a += by_rows ? s->row_pitch * PARTS * LANES : 1)
                TYPED(subtract)(&sum[q], &x[k * x_step], TYPED(scalar_at)(a));
        }
        for (int q = 0; q < GROUP; q++)
            for (int k = 0; k < PARTS; k++) EACH_LANE y[q].part[k][i] += sum[q].part[k][i];
    }
}

INLINED void TYPED(move_chunk)(chunk *restrict c, REAL *restrict a, int64_t step, int64_t count, bool packs)
{
    if (packs && count < LANES) *c = (chunk){0};
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k < PARTS; k++)
            if (packs)
                c->part[k][i] = a[i * step * PARTS + k];
            else
                a[i * step * PARTS + k] = c->part[k][i];
}

/* Between A and chunks that are `pitch` apart down its columns and `step` across, in the order of its
 * storage. */
INLINED void TYPED(move_tiles)(matrix A, chunk *tiles, int64_t pitch, int64_t step, bool packs)
{
    const int64_t width = A.layout == DLU_COL_MAJOR ? 1 : A.cols, down = row_step(A), across = col_step(A);
    for (int64_t first = 0; first < A.cols; first += width)
        for (int64_t i = 0; i < A.rows; i += LANES)
            for (int64_t j = first; j < first + width; j++) {
                chunk *c = &tiles[i / LANES * pitch + j * step];
                REAL *a = (REAL *)A.data + (i * down + j * across) * PARTS;
                if (down == 1 && i + LANES <= A.rows)
                    TYPED(move_chunk)(c, a, 1, LANES, packs);
                else
                    TYPED(move_chunk)(c, a, down, imin(LANES, A.rows - i), packs);
            }
}

/* The first row with the largest entry in column j, if that is larger than *size; otherwise `row`. */
INLINED int64_t TYPED(search)(const share *s, int64_t j, int64_t row, REAL *size)
{
    REAL largest[LANES] = {0};
    BITS tile[LANES] = {0}, bits[LANES], overall = 0, first = INT32_MAX;
    for (BITS t = (int32_t)s->first_live_tile; t < s->tile_count; t++) EACH_LANE
        {
            const REAL here = TYPED(size_of)(&s->tiles[t * s->tile_pitch + j], i);
            const bool larger = here > largest[i];
            tile[i] ^= (tile[i] ^ t) & -(BITS)larger; /* a conditional store would get a branch */
            largest[i] = larger ? here : largest[i];
        }
    /* Sizes order as their bits do, and only integers are reduced in vectors. */
    memcpy(bits, largest, sizeof bits);
    ROLLED for (int i = 0; i < LANES; i++) overall = bits[i] > overall ? bits[i] : overall;
    ROLLED for (BITS i = 0; i < LANES; i++)
    {
        const BITS found = (tile[i] * LANES + i) | (bits[i] == overall ? 0 : INT32_MAX);
        first = found < first ? found : first;
    }
    if (!(largest[first % LANES] > *size)) return row;
    *size = largest[first % LANES];
    return first;
}

INLINED chunk *TYPED(posted_row)(const leaf *f, const share *s, int thread, int64_t j, bool is_diagonal)
{
    return (chunk *)(note_of(f, thread, 0) + 2) + (j % 2 * 2 + is_diagonal) * s->row_pitch;
}

/* The entries of a row of the tiles are a chunk apart. */
INLINED REAL *TYPED(row_in)(const share *s, chunk *tiles, uint64_t i)
{
    return tiles[(int64_t)(i / LANES) * s->tile_pitch].part[0] + i % LANES;
}

INLINED REAL *TYPED(row_at)(const share *s, uint64_t i) { return TYPED(row_in)(s, s->tiles, i); }

/* Copies a row of the tiles into `out`, and then replaces it by the row `in`, if any, which is cleared. */
INLINED void TYPED(shift_row)(const share *s, chunk *out, REAL *row, REAL *in)
{
    for (int64_t first = 0; first < s->A.cols; first += LANES)
        for (int64_t j = 0, count = imin(LANES, s->A.cols - first); j < count; j++)
            for (int k = 0; k < PARTS; k++) {
                const int64_t at = ((first + j) * PARTS + k) * LANES;
                out[first / LANES].part[k][j] = row[at];
                if (in) row[at] = in[at], in[at] = 0;
            }
}

INLINED void TYPED(write_row)(const share *s, REAL *row, const chunk *in)
{
    for (int64_t first = 0; first < s->A.cols; first += LANES)
        for (int64_t j = 0, count = imin(LANES, s->A.cols - first); j < count; j++)
            for (int k = 0; k < PARTS; k++)
                row[((first + j) * PARTS + k) * LANES] = in[first / LANES].part[k][j];
}

/* Returns the row that wins among all the threads' candidates, and brings it into `top`. */
INLINED int64_t TYPED(agree_on_pivot)(const leaf *f, const share *s, int thread, int threads, int64_t j, int64_t row,
                               REAL size)
{
    REAL *const candidate = TYPED(row_at)(s, (uint64_t)row), *const diagonal = TYPED(row_at)(s, (uint64_t)j);
    chunk *const displaced = TYPED(posted_row)(f, s, 0, j, true);

    TYPED(shift_row)(s, TYPED(posted_row)(f, s, thread, j, false), candidate, NULL);
    if (thread == 0) TYPED(shift_row)(s, displaced, diagonal, diagonal);
    const int winner = find_pivot(f, thread, threads, j, size, thread * f->rows_each + row);
    const int64_t chosen = note_of(f, winner, j)->row;

    memcpy(s->top + j * s->row_pitch, TYPED(posted_row)(f, s, winner, j, false),
           (size_t)s->row_pitch * sizeof(chunk));
    if (thread == winner && chosen != j) TYPED(write_row)(s, candidate, displaced);
    return chosen;
}

/* Brings the pivot row of column j into `top`, and the diagonal's row into its place. As in LAPACK, a NaN on
 * the diagonal is the pivot, and any other is passed over. */
INLINED void TYPED(pivot)(const leaf *f, const share *s, int thread, int threads, int64_t j)
{
    REAL size = thread == 0 ? TYPED(size_of)(&s->tiles[j / LANES * s->tile_pitch + j], (int)(j % LANES)) : 0;
    const int64_t first = thread == 0 ? j : 0;
    int64_t row = f->p.no_pivoting ? first : TYPED(search)(s, j, first, &size);
    if (threads > 1) {
        row = TYPED(agree_on_pivot)(f, s, thread, threads, j, row, size);
    } else {
        chunk *const out = s->top + j * s->row_pitch;
        out[(s->A.cols - 1) / LANES] = (chunk){0};
        TYPED(shift_row)(s, out, TYPED(row_at)(s, (uint64_t)row), TYPED(row_at)(s, (uint64_t)j));
    }
    if (thread == 0) f->p.data[j] = (int32_t)(f->p.first + row + 1);
}

/* The factor by which column j is still to be multiplied. A pivot with no safe reciprocal divides it here. */
INLINED cpu_number TYPED(prepare_scaling)(const share *s, int64_t j)
{
    const cpu_number pivot = TYPED(widen)(TYPED(in_top)(s, j, j));
    if (has_safe_reciprocal(s->A.type, pivot)) return reciprocal(s->A.type, pivot);
    for (uint64_t i = 0; pivot != 0 && i < (uint64_t)s->A.rows; i++) {
        const cpu_number x = TYPED(widen)(TYPED(get)(s->tiles + j, s->tile_pitch, i));
        TYPED(put)(s->tiles + j, s->tile_pitch, i, TYPED(narrow)(cpu_quotient(s->A.type, x, pivot)));
    }
    return 1;
}

/* l = A(:, j) / U(j, j);  A(:, k) -= l U(j, k), for j < k < end */
INLINED void TYPED(eliminate)(const share *s, int64_t j, int64_t end)
{
    const scalar factor = TYPED(narrow)(TYPED(prepare_scaling)(s, j));
    for (int64_t t = s->first_live_tile; t < s->tile_count; t++) {
        chunk *tile = s->tiles + t * s->tile_pitch, l;
        TYPED(scale)(&l, &tile[j], factor);
        tile[j] = l;
        for (int64_t k = j + 1; k < end; k++) TYPED(subtract)(&tile[k], &l, TYPED(in_top)(s, j, k));
    }
}

/* u = L22 \ (u - L21 x), for a chunk of each row in the strip from `first`, and x of the rows above it */
INLINED void TYPED(substitute)(const share *s, chunk *u, const chunk *x, int64_t x_step, int64_t first)
{
    TYPED(gemm)(s, u, x, x_step, first, true);
    const REAL *l = (const REAL *)(s->top + first * s->row_pitch + first / LANES) + first % LANES;
    UNROLLED for (int q = 0; q < STRIP; q++, l += s->row_pitch * PARTS * LANES)
        UNROLLED for (int k = 0; k < q; k++) TYPED(subtract)(&u[q], &u[k], TYPED(scalar_at)(l + k));
}

/* U23 = L22 \ (A23 - L21 U13), for the strip of pivot rows from `first` */
INLINED void TYPED(solve_strip)(const share *s, int64_t first)
{
    const int64_t end = first + STRIP;
    for (int64_t c = end / LANES; c * LANES < s->A.cols; c++) {
        chunk *const rows = s->top + first * s->row_pitch + c, u[STRIP];
        const int from = (int)(end - c * LANES);
        for (int q = 0; q < STRIP; q++) u[q] = rows[q * s->row_pitch];
        TYPED(substitute)(s, u, s->top + c, s->row_pitch, first);
        for (int q = 0; q < STRIP; q++) {
            chunk *row = &rows[q * s->row_pitch];
            for (int k = 0; k < PARTS; k++) EACH_LANE if (i >= from) row->part[k][i] = u[q].part[k][i];
        }
    }
}

INLINED share TYPED(share_of)(const leaf *f, int thread)
{
    const int64_t above = thread * f->rows_each;
    share s = {.A = block(f->A, above, 0, imin(f->rows_each, f->A.rows - above), f->A.cols),
               .row_pitch = chunks_in_row(f->A),
               .tile_pitch = chunks_in_tile(f->A)};
    s.top = TYPED(posted_row)(f, &s, thread, 0, false) + POSTED_ROWS * s.row_pitch;
    s.tiles = s.top + s.A.cols * s.row_pitch;
    s.tile_count = ceil_div(s.A.rows, LANES);
    return s;
}

FOR_EACH_VECTOR_WIDTH static void TYPED(factor)(const void *argument, int thread, int threads)
{
    const leaf *f = argument;
    const int64_t n = f->A.cols;
    share s = TYPED(share_of)(f, thread);
    chunk *const posted = TYPED(posted_row)(f, &s, thread, 0, false);

    /* Padding takes part in the arithmetic, which stray subnormal numbers would slow down. */
    if (threads > 1) memset(posted, 0, (size_t)(POSTED_ROWS * s.row_pitch) * sizeof(chunk));
    for (int64_t t = 0; n > STRIP && t < s.tile_count; t++)
        memset(s.tiles + t * s.tile_pitch + n, 0, (size_t)(s.tile_pitch - n) * sizeof(chunk));
    TYPED(move_tiles)(s.A, s.tiles, s.tile_pitch, 1, true);

    for (int64_t first = 0; first < n; first += STRIP) {
        const int64_t end = imin(first + STRIP, n);
        s.first_live_tile = thread == 0 ? first / LANES : 0;
        for (int64_t t = s.first_live_tile; first > 0 && t < s.tile_count; t++) {
            chunk *tile = s.tiles + t * s.tile_pitch;
            TYPED(gemm)(&s, tile + first, tile, 1, first, false);
        }
        for (int64_t j = first; j < end; j++) {
            TYPED(pivot)(f, &s, thread, threads, j);
            TYPED(eliminate)(&s, j, end);
        }
        if (end < n) TYPED(solve_strip)(&s, first);
    }

    const int64_t skipped = thread == 0 ? n / LANES : 0; /* tiles with nothing but pivot rows */
    if (thread > 0 || s.A.rows > n)
        TYPED(move_tiles)
        (below(s.A, skipped * LANES), s.tiles + skipped * s.tile_pitch, s.tile_pitch, 1, false);
    if (thread == 0) TYPED(move_tiles)(transposed(top(s.A, n)), s.top, 1, s.row_pitch, false);
}

#include "update.inc"
