/* Applies a factored leaf to other columns, straight from its tiles. Included by leaf.inc.
 *
 * U12 is copied into tiles of its transpose, so both operands of the product have one form. The one that runs
 * along A22's storage is read in vectors, and the other a number at a time. */

/* C += the chunk, for a piece of a column */
INLINED void TYPED(add_lanes)(REAL *restrict c, const chunk *restrict x, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        for (int k = 0; k < PARTS; k++) c[i * PARTS + k] += x->part[k][i];
}

/* C -= x y', for a column-major C of at most `lanes` x `group`. The sums start from zero. Meanwhile the next
 * C, and some chunks from `later`, are fetched a little at a time, since a burst would stall the core. */
INLINED void TYPED(subtract_product)(matrix C, const REAL *x, const REAL *y, int64_t depth, int lanes,
                                     int group, const REAL *next, const chunk *later)
{
    enum { STEP = PARTS * LANES, LINE = STEP / 2 };
    chunk sum[STRIP];
    UNROLLED for (int q = 0; q < group; q++) TYPED(clear_lanes)(&sum[q], lanes);
    for (int phase = 0; phase < group; phase++, next += C.ld * PARTS) {
        for (int at = 0; at <= lanes * PARTS; at += LINE) __builtin_prefetch(next + at);
        for (int at = 0; at < STEP; at += LINE) __builtin_prefetch((const REAL *)&later[phase] + at, 0, 2);
        for (const REAL *end = x + depth / group * STEP; x < end; x += STEP, y += STEP)
            UNROLLED for (int q = 0; q < group; q++)
                TYPED(subtract_lanes)(&sum[q], x, TYPED(scalar_at)(y + q), lanes);
    }
    UNROLLED for (int q = 0; q < group; q++)
    {
        if (q >= C.cols) break;
        REAL *const c = (REAL *)C.data + q * C.ld * PARTS;
        if (C.rows == lanes) {
            TYPED(add_lanes)(c, &sum[q], lanes);
        } else {
            chunk edge; /* an index that varies would keep the sums out of registers */
            for (int k = 0; k < PARTS; k++) FIRST_LANES(lanes) edge.part[k][i] = sum[q].part[k][i];
            TYPED(add_lanes)(c, &edge, C.rows);
        }
    }
}

/* C -= X Y', for a column-major C and tiles like those of s. A band of X stays in the core's cache. */
INLINED void TYPED(multiply_tiles)(const share *s, matrix C, chunk *X, chunk *Y, int lanes, int group)
{
    const int64_t band = BAND_BYTES / CHUNK_BYTES / s->tile_pitch * LANES;
    for (int64_t first = 0; first < C.rows; first += band) {
        const int64_t end = imin(first + band, C.rows);
        const chunk *const next_band = X + end / LANES * s->tile_pitch, *later = next_band;
        for (int64_t j = 0; j < C.cols; j += group)
            for (int64_t i = first; i < end; i += lanes) {
                REAL *const c = (REAL *)C.data + (i + j * C.ld) * PARTS;
                const REAL *const next = c + (i + lanes < end ? lanes : group * C.ld + first - i) * PARTS;
                const matrix part = {(char *)c, imin(lanes, C.rows - i), C.cols - j, .ld = C.ld};
                const REAL *x = TYPED(row_in)(s, X, (uint64_t)i), *y = TYPED(row_in)(s, Y, (uint64_t)j);
                TYPED(subtract_product)(part, x, y, s->A.cols, lanes, group, next, later);
                if (later < next_band + BAND_BYTES / CHUNK_BYTES) later += group;
            }
    }
}

/* The sums take half of the vector registers. */
FOR_EACH_VECTOR_WIDTH static void TYPED(multiply)(const share *s, matrix C, chunk *X, chunk *Y)
{
    if (has_wide_vectors())
        TYPED(multiply_tiles)(s, C, X, Y, LANES, STRIP);
    else
        TYPED(multiply_tiles)(s, C, X, Y, LANES / 2, STRIP / 2);
}

FOR_EACH_VECTOR_WIDTH static void TYPED(apply)(const leaf *f, matrix right, void *scratch)
{
    const share s = TYPED(share_of)(f, 0);
    const int64_t n = s.A.cols;
    chunk *const U = scratch;

    for (int64_t j = 0; j < right.cols; j += LANES) {
        const matrix columns = block(right, 0, j, right.rows, imin(LANES, right.cols - j));
        chunk *const u = U + j / LANES * s.tile_pitch;
        TYPED(move_tiles)(transposed(top(columns, n)), u, 0, 1, true);
        for (int64_t first = 0; first < n; first += STRIP) TYPED(substitute)(&s, u + first, u, 1, first);
        TYPED(move_tiles)(transposed(top(columns, n)), u, 0, 1, false);
    }
    chunk *const L = s.tiles + n / LANES * s.tile_pitch;
    const bool by_columns = right.layout == DLU_COL_MAJOR;
    TYPED(multiply)(&s, as_stored(below(right, n)), by_columns ? L : U, by_columns ? U : L);
}
