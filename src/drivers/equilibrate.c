#include "equilibrate.h"

#include "tuning/careful.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

equilibrator take_equilibrator(arena *a, arena *lasting, int64_t n)
{
    equilibrator e = {.rows = take_shifts(a, lasting, n)};
    e.cols = take_shifts(a, lasting, n);
    e.of_rows = take_host_visible(a, n * (int64_t)sizeof(extent));
    e.of_cols = take_host_visible(a, n * (int64_t)sizeof(extent));
    return e;
}

typedef struct choice {
    int32_t min_shift;
    bool differ, is_finite;
} choice;

/* As in LAPACK, lines are scaled one by one only if their largest entries differ by a factor of about 10.
 * Otherwise they share a shift, which changes nothing but the range. */
static choice choose_shifts(int32_t *chosen, const extent *lines, int64_t n)
{
    enum { TOLERATED_BITS = 3 };
    int64_t low = NO_EXPONENT, high = -NO_EXPONENT;
    bool is_finite = true;
    for (int64_t i = 0; i < n; i++) {
        is_finite &= lines[i].highest != NO_EXPONENT;
        if (has_exponents(lines[i])) low = imin(low, lines[i].highest), high = imax(high, lines[i].highest);
    }
    const choice made = {low <= high ? (int32_t)-high : 0, high - low > TOLERATED_BITS, is_finite};
    for (int64_t i = 0; i < n; i++)
        chosen[i] = made.differ && has_exponents(lines[i]) ? -lines[i].highest : made.min_shift;
    return made;
}

static bool survey(const context *c, extent *columns, scaled S)
{
    measure(c, columns, S);
    return wait_for_passes(c);
}

/* The extents that the columns would have with these shifts. Fails, and spoils them, if a sum may have
 * overflowed or lost bits to underflow, or would do so. */
static bool shift_extents(extent *columns, const int32_t *by, int64_t n)
{
    enum { SAFE_EXPONENT = 900 };
    for (int64_t j = 0; j < n; j++) {
        const extent e = columns[j];
        if (e.highest == -NO_EXPONENT) continue;
        if (abs(e.highest) > SAFE_EXPONENT || abs(e.highest + by[j]) > SAFE_EXPONENT) return false;
        columns[j] = (extent){ldexp(e.sum, by[j]), e.lowest + by[j], e.highest + by[j]};
    }
    return true;
}

static void describe_columns(linear_system *system, const extent *columns, int64_t n)
{
    const bool shrinks = system->min_row_shift + system->min_col_shift < 0;
    system->norm = largest_sum(columns, n);
    system->may_underflow = false;
    system->seed = 0;
    for (int64_t j = 0; j < n; j++) {
        uint64_t bits = 0;
        memcpy(&bits, &columns[j].sum, sizeof bits);
        system->seed = next_random(system->seed ^ (system->seed >> 32U) ^ bits);
        system->may_underflow |= shrinks && columns[j].lowest < DBL_MIN_EXP - 1;
    }
}

void equilibrate(const context *c, equilibrator e, linear_system *system, matrix A)
{
    const int64_t n = A.rows;
    scaled S = unscaled(A);
    const bool is_ahead = is_on_device(c) && pays_to_measure_ahead(A);
    if (is_ahead) measure(c, e.of_cols, S);
    if (!survey(c, e.of_rows, flipped(S))) return;
    const choice rows = choose_shifts(e.rows.chosen, e.of_rows, n);
    S.rows = send_shifts(c, e.rows, n);

    /* A shift that all rows share is one that all columns share. */
    const bool are_known = is_ahead && !rows.differ && shift_extents(e.of_cols, e.rows.chosen, n);
    if (!are_known && !survey(c, e.of_cols, S)) return;
    const choice cols = choose_shifts(e.cols.chosen, e.of_cols, n);
    if (cols.differ) {
        S.cols = send_shifts(c, e.cols, n);
        if (!shift_extents(e.of_cols, e.cols.chosen, n) && !survey(c, e.of_cols, S)) return;
    }
    system->S = S;
    system->min_row_shift = rows.min_shift;
    system->min_col_shift = cols.differ ? cols.min_shift : 0;
    system->is_finite = rows.is_finite;
    system->is_equilibrated = rows.differ || cols.differ;
    describe_columns(system, e.of_cols, n);
}
