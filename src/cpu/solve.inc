/* A thread's work on a triangular solve, included by solve.c for each type. A chunk holds a row of a piece. */
#include "chunks.inc"

INLINED scalar TYPED(entry)(grid g, int64_t i, int64_t j)
{
    scalar x;
    for (int k = 0; k < PARTS; k++) x.part[k] = ((const REAL *)from(g, i, j).data)[k];
    return x;
}

/* conj(L) X = B is solved as L conj(X) = conj(B). */
INLINED void TYPED(move_rows)(const lower_system *s, chunk *x, grid B, int64_t rows, int64_t cols, bool reads)
{
    const REAL signs[] = {1, s->conjugated ? -1 : 1};
    for (int64_t j = 0; j < cols; j++)
        UNROLLED for (int64_t i = 0; i < rows; i++) {
            REAL *const b = (REAL *)from(B, i, j).data;
            for (int k = 0; k < PARTS; k++)
                if (reads)
                    x[i].part[k][j] = signs[k] * b[k];
                else
                    b[k] = signs[k] * x[i].part[k][j];
        }
}

/* y -= L x, for a strip of y. The sums start from zero. */
INLINED void TYPED(sum_strip)(chunk *y, grid L, const chunk *x, int64_t depth, int lanes, int group)
{
    for (int first = 0; first < STRIP; first += group) {
        chunk sum[STRIP];
        UNROLLED for (int q = 0; q < group; q++) TYPED(clear_lanes)(&sum[q], lanes);
        for (int64_t k = 0; k < depth; k++)
            UNROLLED for (int q = 0; q < group; q++)
                TYPED(subtract_lanes)(&sum[q], (const REAL *)&x[k], TYPED(entry)(L, first + q, k), lanes);
        UNROLLED for (int q = 0; q < group; q++)
            for (int k = 0; k < PARTS; k++) FIRST_LANES(lanes) y[first + q].part[k][i] += sum[q].part[k][i];
    }
}

/* The sums take at most half of the vector registers. */
FOR_EACH_VECTOR_WIDTH static void TYPED(subtract_strip)(chunk *y, const grid *L, const chunk *x, int64_t depth, int64_t cols)
{
    if (cols > LANES / 2)
        TYPED(sum_strip)(y, *L, x, depth, LANES, STRIP);
    else if (PARTS == 1 && cols <= LANES / 4)
        TYPED(sum_strip)(y, *L, x, depth, LANES / 4, STRIP);
    else if (has_wide_vectors())
        TYPED(sum_strip)(y, *L, x, depth, LANES / 2, STRIP);
    else
        TYPED(sum_strip)(y, *L, x, depth, LANES / 2, STRIP / 2);
}

INLINED void TYPED(divide)(dlu_type type, chunk *x, scalar divisor, int64_t cols, int lanes)
{
    const cpu_number d = TYPED(widen)(divisor);
    if (d == 0) return;
    if (PARTS == 1)
        FIRST_LANES(lanes) x->part[0][i] /= divisor.part[0];
    else if (has_safe_reciprocal(type, d))
        TYPED(scale)(x, x, TYPED(narrow)(reciprocal(type, d)));
    else
        for (uint64_t j = 0; j < (uint64_t)cols; j++)
            TYPED(put)(x, 0, j, TYPED(narrow)(cpu_quotient(type, TYPED(widen)(TYPED(get)(x, 0, j)), d)));
}

/* x = L \ (x + sums), for the square on the diagonal */
INLINED void TYPED(solve_piece)(const lower_system *s, grid L, chunk *x, chunk *sums, int64_t rows, int64_t cols, int lanes)
{
    for (int64_t first = 0, end = first_part(rows, STRIP); first < rows; first = end, end += STRIP) {
        const grid strip = from(L, first, 0);
        if (first > 0) TYPED(subtract_strip)(sums + first, &strip, x, first, cols);
        for (int64_t row = first; row < end; row++) {
            chunk y;
            for (int k = 0; k < PARTS; k++) FIRST_LANES(lanes) y.part[k][i] = x[row].part[k][i] + sums[row].part[k][i];
            for (int64_t k = first; k < row; k++) TYPED(subtract_lanes)(&y, (const REAL *)&x[k], TYPED(entry)(L, row, k), lanes);
            for (int k = 0; k < PARTS; k++) FIRST_LANES(lanes) x[row].part[k][i] = y.part[k][i];
            if (!s->unit) TYPED(divide)(s->type, &x[row], TYPED(entry)(L, row, row), cols, lanes);
        }
    }
}

FOR_EACH_VECTOR_WIDTH static void TYPED(solve_pieces)(const void *system, int thread, int threads)
{
    (void)thread, (void)threads;
    const lower_system *s = system;
    const int64_t top_rows = first_part(s->rows, PIECE), count = ceil_div(s->rows, PIECE) * s->pieces_across;
    chunk x[PIECE], sums[PIECE];

    for (int64_t ticket = (*s->tickets)++; ticket < count; ticket = (*s->tickets)++) {
        const int64_t end = top_rows + ticket / s->pieces_across * PIECE, first = imax(0, end - PIECE);
        int64_t above = ticket % s->pieces_across;
        const int64_t rows = end - first, cols = imin(s->width, s->cols - above * s->width);
        const grid B = from(s->B, 0, above * s->width);
        for (int64_t i = 0; i < rows; i++) TYPED(clear_lanes)(&x[i], LANES), TYPED(clear_lanes)(&sums[i], LANES);

        for (int64_t k = 0, depth = top_rows; k < first; k += depth, depth = PIECE, above += s->pieces_across) {
            await_solved(s, above + 1);
            TYPED(move_rows)(s, x, from(B, k, 0), depth, cols, true);
            for (int64_t i = 0; i < PIECE; i += STRIP) {
                const grid strip = from(s->L, first + i, k);
                for (int q = 0; q < STRIP; q++) prefetch_run(from(s->L, first, k + depth), i + q, sizeof(scalar));
                TYPED(subtract_strip)(sums + i, &strip, x, depth, cols);
            }
        }
        TYPED(move_rows)(s, x, from(B, first, 0), rows, cols, true);
        if (cols > LANES / 2)
            TYPED(solve_piece)(s, from(s->L, first, first), x, sums, rows, cols, LANES);
        else
            TYPED(solve_piece)(s, from(s->L, first, first), x, sums, rows, cols, LANES / 2);
        TYPED(move_rows)(s, x, from(B, first, 0), rows, cols, false);
        await_solved(s, ticket);
        *s->solved = ticket + 1;
    }
}

/* Each part of b has its own sums, so that A's numbers need no shuffles. */
INLINED void TYPED(sum_columns)(REAL *restrict sums, int64_t length, grid A, grid b, int count)
{
    scalar x[STREAMS];
    UNROLLED for (int q = 0; q < count; q++) x[q] = TYPED(entry)(b, q, 0);
#pragma omp simd
    for (int64_t i = 0; i < length; i++)
        UNROLLED for (int k = 0; k < PARTS; k++) {
            REAL sum = 0;
            UNROLLED for (int q = 0; q < count; q++) sum += ((const REAL *)(A.data + q * A.across))[i] * x[q].part[k];
            sums[k * length + i] += sum;
        }
}

FOR_EACH_VECTOR_WIDTH static void TYPED(gemv)(matrix c, matrix A, matrix b)
{
    enum { ROWS = SUMS_BYTES / sizeof(scalar) / PARTS };
    _Alignas(LINE_BYTES) REAL sums[ROWS * PARTS * PARTS];
    const REAL sign_A = A.conjugated ? -1 : 1, sign_b = b.conjugated ? -1 : 1;
    const grid x = grid_of(b), y = grid_of(c);
    for (int64_t first = 0; first < c.rows; first += ROWS) {
        const int64_t rows = imin(ROWS, c.rows - first), length = rows * PARTS;
        const grid band = from(grid_of(A), first, 0);
        memset(sums, 0, (size_t)length * sizeof(scalar));
        int64_t j = 0;
        for (; j + STREAMS <= A.cols; j += STREAMS) TYPED(sum_columns)(sums, length, from(band, 0, j), from(x, j, 0), STREAMS);
        for (; j < A.cols; j++) TYPED(sum_columns)(sums, length, from(band, 0, j), from(x, j, 0), 1);
        for (int64_t i = 0; i < rows; i++) {
            scalar z = TYPED(entry)(y, first + i, 0), by[2] = {0}; /* each part of b */
            for (int k = 0; k < PARTS; k++) memcpy(&by[k], sums + k * length + i * PARTS, sizeof(scalar));
            z.part[0] -= by[0].part[0] - sign_A * sign_b * by[1].part[IM];
            for (int k = 1; k < PARTS; k++) z.part[k] -= sign_A * by[0].part[k] + sign_b * by[1].part[0];
            memcpy(from(y, first + i, 0).data, &z, sizeof z);
        }
    }
}
