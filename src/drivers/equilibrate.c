#include "equilibrate.h"

#include <float.h>
#include <string.h>

equilibrator take_equilibrator(arena *a, arena *lasting, int64_t n)
{
    equilibrator e = {.rows = take_shifts(a, lasting, n)};
    e.cols = take_shifts(a, lasting, n);
    e.lines = take_host_visible(a, n * (int64_t)sizeof(extent));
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
    return wait_for_gpu(c);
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
    if (!survey(c, e.lines, flipped(S))) return;
    const choice rows = choose_shifts(e.rows.chosen, e.lines, n);
    S.rows = send_shifts(c, e.rows, n);

    if (!survey(c, e.lines, S)) return;
    const choice cols = choose_shifts(e.cols.chosen, e.lines, n);
    if (cols.differ) {
        S.cols = send_shifts(c, e.cols, n);
        if (!survey(c, e.lines, S)) return;
    }
    system->S = S;
    system->min_row_shift = rows.min_shift;
    system->min_col_shift = cols.differ ? cols.min_shift : 0;
    system->is_finite = rows.is_finite;
    system->is_equilibrated = rows.differ || cols.differ;
    describe_columns(system, e.lines, n);
}
