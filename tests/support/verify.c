#include "verify.h"

#include "entries.h"
#include "residual.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Rounding errors add up like a random walk. The worst-case bound, k eps, would let faults through. */
static void expect_small(const problem *p, const char *what, double error)
{
    const double units = error / epsilon(p->type), allowed = 8 + sqrt((double)imin(p->m, p->n));
    EXPECT(units <= allowed, "backward error of the %s is %.3g eps, more than %.0f", what, units, allowed);
}

bool has_valid_pivots(const problem *p)
{
    const int32_t *ipiv = integers(p->ipiv.result);
    for (int64_t i = 0; i < p->ipiv.result.rows; i++)
        if (!HOLDS(ipiv[i] > i && ipiv[i] <= (p->options.no_pivoting ? i + 1 : p->m),
                   "ipiv(%" PRId64 ") = %d", i + 1, ipiv[i]))
            return false;
    return true;
}

/* A complex pivot is the largest in |re| + |im|, so the modulus of a multiplier can reach sqrt(2). */
static void expect_bounded_multipliers(matrix LU)
{
    const matrix runs = as_stored(LU);
    const bool by_columns = LU.layout == DLU_COL_MAJOR;
    double largest = 0;
    for (int64_t j = 0; j < runs.cols; j++)
        for (int64_t i = by_columns ? j + 1 : 0; i < (by_columns ? runs.rows : imin(j, runs.rows)); i++) {
            const number l = entry(runs, i, j);
            const double square = creal(l) * creal(l) + cimag(l) * cimag(l);
            largest = square > largest ? square : largest;
        }
    EXPECT(largest <= (is_complex(LU.type) ? 2 : 1) * (1 + 16 * epsilon(LU.type)), "max |L| = %.9g",
           sqrt(largest));
}

/* Where arithmetic is exact this makes the pivots reference LAPACK's: no row that stood above the pivot at
 * its step was as large. Undoing the interchanges, last first, tells where each such row ended up. */
static void expect_first_of_ties(matrix LU, const int32_t *ipiv)
{
    int64_t *final_row = needed(calloc((size_t)LU.rows + 1, sizeof *final_row));
    for (int64_t i = 0; i < LU.rows; i++) final_row[i] = i;
    bool first = true;
    for (int64_t j = diagonal_length(LU) - 1; j >= 0 && first; j--) {
        final_row[j] = final_row[ipiv[j] - 1];
        final_row[ipiv[j] - 1] = j;
        for (int64_t i = j; i < ipiv[j] - 1 && first; i++)
            first = HOLDS(entry(LU, j, j) != 0 && size_of(entry(LU, final_row[i], j)) < 0.75,
                          "ipiv(%" PRId64 ") = %d, but row %" PRId64 " ties with it", j + 1, ipiv[j], i + 1);
    }
    free(final_row);
}

static int32_t right_info(const problem *p)
{
    const int32_t *ipiv = integers(p->ipiv.result);
    for (int64_t i = 0; i < p->ipiv.result.rows; i++)
        if (ipiv[i] < 1 || ipiv[i] > p->m) return -1;
    for (int32_t i = 0; i < p->ipiv.result.rows; i++)
        if (entry(p->A.result, i, i) == 0) return i + 1;
    return 0;
}

static bool is_pageable(const array *a) { return a->kind == PAGEABLE && !is_empty(a->given); }

static bool blocks(const problem *p)
{
    return !p->options.no_wait || is_pageable(&p->A) || is_pageable(&p->ipiv) || is_pageable(&p->B) ||
           is_pageable(&p->info);
}

static bool has_status(const problem *p, dlu_status status)
{
    const char *message = dlu_last_error(p->handle);
    return HOLDS(p->status == status && (status == DLU_OK) == (message[0] == '\0'),
                 "status %d (\"%s\"), not %d", p->status, message, status);
}

void verify(const problem *p)
{
    const matrix LU = p->A.result;
    const int32_t *ipiv = integers(p->ipiv.result);
    const int32_t info = right_info(p), reported = *integers(p->info.result);

    if (p->routine == GETRS) {
        expect_unchanged(&p->A);
        expect_unchanged(&p->ipiv);
    } else {
        if (!HOLDS(p->status >= DLU_OK, "status %d (\"%s\")", p->status, dlu_last_error(p->handle)) ||
            !has_valid_pivots(p))
            return;
        if (!p->options.no_pivoting) expect_bounded_multipliers(LU);
        expect_small(p, "factors", factor_error(p->A.given, LU, ipiv));
        if (p->entries == tied_entries) expect_first_of_ties(LU, ipiv);
    }
    if (!has_status(p, info == 0 || !blocks(p) ? DLU_OK : info > 0 ? DLU_SINGULAR : DLU_BAD_ARGUMENT)) return;
    EXPECT(reported == info, "info = %d, not %d", reported, info);
    if (info == 0)
        expect_small(p, "solution", solve_error(p->trans, LU, ipiv, p->B.given, p->B.result));
    else if (blocks(p))
        expect_unchanged(&p->B);
}

void check_problem(problem p)
{
    open_problem(&p);
    run_and_verify(&p);
    close_problem(&p);
}

void expect_refusal(const problem *p, dlu_status status, const char *cause)
{
    const char *message = dlu_last_error(p->handle);
    if (has_status(p, status))
        EXPECT(strstr(message, cause), "the message \"%s\" lacks \"%s\"", message, cause);
    expect_unchanged(&p->A);
    expect_unchanged(&p->ipiv);
    expect_unchanged(&p->B);
    expect_unchanged(&p->info);
}

uint64_t smallest_cap(problem p)
{
    static const char NEEDS[] = "the call needs ";
    p.options.max_device_bytes = 1;
    open_problem(&p);
    run_problem(&p);
    expect_refusal(&p, DLU_NO_MEMORY, NEEDS);
    close_problem(&p);
    const char *message = strstr(dlu_last_error(p.handle), NEEDS);
    return message ? strtoull(message + strlen(NEEDS), NULL, 10) : 0;
}

problem open_with_handle(problem p, memory_kind kind, int64_t n)
{
    CHECK(dlu_create(&p.handle, DLU_CURRENT_DEVICE) == DLU_OK);
    p = solving(all_in(p, kind), GESV, n, 2);
    open_problem(&p);
    return p;
}

void close_with_handle(const problem *p)
{
    close_problem(p);
    dlu_destroy(p->handle);
}

void run_and_verify(problem *p)
{
    run_problem(p);
    verify(p);
}
