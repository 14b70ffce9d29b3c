/* Small matrices with known answers: alone, and embedded in a larger identity. */
#include "support/suite.h"
#include "support/trial.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct known {
    const char *name;
    number A[3][3];
    number LU[3][3];
    number b[3], x[3];
    int n;
    int32_t ipiv[3], info;
    dlu_trans trans;
    bool is_tiny; /* A, U and b are in units of tiny() */
    bool is_complex;
} known;

/* Row and column k of the small matrix become row and column at[k] of the large one. */
typedef struct embedding {
    int64_t m, n, block_size, at[3];
    const known *small;
} embedding;

static const embedding ALONE = {.at = {0, 1, 2}};
static const embedding BLOCKED = {150, 150, 48, {37, 70, 149}, NULL};
static const embedding TALL = {4500, 20, 0, {3, 9, 18}, NULL};

static const known FACTORIZATIONS[] = {
    {"ones", .n = 3, .A = {{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}, .LU = {{1, 1, 1}, {1, 0, 0}, {1, 0, 0}},
     .ipiv = {1, 2, 3}, .info = 2},
    {"zero column", .n = 2, .A = {{0, 1}, {0, 0}}, .LU = {{0, 1}, {0, 0}}, .ipiv = {1, 2}, .info = 1},
    {"subnormal", .n = 2, .A = {{2, 1}, {1, 3}}, .LU = {{2, 1}, {0.5, 2.5}}, .ipiv = {1, 2}, .is_tiny = true},
    {"subnormal beats zero", .n = 2, .A = {{0, 1}, {1, 0}}, .LU = {{1, 0}, {0, 1}}, .ipiv = {2, 2},
     .is_tiny = true},
    {"subnormal and singular", .n = 2, .A = {{0.1361, 0.1361}, {0.1361, 0.1361}},
     .LU = {{0.1361, 0.1361}, {1, 0}}, .ipiv = {1, 2}, .info = 2, .is_tiny = true},
    {"tie", .n = 2, .A = {{1, 2}, {-1, 3}}, .LU = {{1, 2}, {-1, 5}}, .ipiv = {1, 2}},
    {"interchange", .n = 2, .A = {{1, 2}, {3, 4}}, .LU = {{3, 4}, {1. / 3, 2. / 3}}, .ipiv = {2, 2}},
    {"size is |re| + |im|", .n = 2, .A = {{3, 1}, {2 + 2 * I, 1}},
     .LU = {{2 + 2 * I, 1}, {0.75 - 0.75 * I, 0.25 + 0.75 * I}}, .ipiv = {2, 2}, .is_complex = true},
    {"imaginary pivots", .n = 2, .A = {{I, 1}, {0, I}}, .LU = {{I, 1}, {0, I}}, .ipiv = {1, 2},
     .is_complex = true}};

static const known SYSTEMS[] = {
    {"plain", .n = 2, .A = {{1, 2}, {3, 4}}, .trans = DLU_NO_TRANS, .b = {3, 7}, .x = {1, 1}},
    {"subnormal", .n = 2, .A = {{2, 1}, {1, 3}}, .trans = DLU_NO_TRANS, .b = {3, 4}, .x = {1, 1},
     .is_tiny = true},
    {"subnormal", .n = 2, .A = {{2, 1}, {1, 3}}, .trans = DLU_CONJ_TRANS, .b = {3, 4}, .x = {1, 1},
     .is_tiny = true},
    {"cycle", .n = 3, .A = {{0, 0, 3}, {1, 0, 0}, {0, 2, 0}}, .trans = DLU_TRANS, .b = {2, 6, 3},
     .x = {1, 2, 3}},
    {"complex", .n = 2, .A = {{1, I}, {2 * I, 3}}, .trans = DLU_NO_TRANS, .b = {1 + I, 3 + 2 * I},
     .x = {1, 1}, .is_complex = true},
    {"complex", .n = 2, .A = {{1, I}, {2 * I, 3}}, .trans = DLU_TRANS, .b = {1 + 2 * I, 3 + I}, .x = {1, 1},
     .is_complex = true},
    {"complex", .n = 2, .A = {{1, I}, {2 * I, 3}}, .trans = DLU_CONJ_TRANS, .b = {1 - 2 * I, 3 - I},
     .x = {1, 1}, .is_complex = true}};

static const known WITH_NAN = {"NaN", .n = 3, .A = {{-1, 2, 3}, {NAN, 5, 6}, {7, 8, 10}}};

/* The small matrix's index for the large one's, or -1. */
static int small_index(const embedding *e, int64_t i)
{
    for (int k = 0; k < e->small->n; k++)
        if (e->at[k] == i) return k;
    return -1;
}

static double unit_of(const problem *p, const known *k) { return k->is_tiny ? tiny(p->type) : 1; }

/* What an array of the problem's type holds for x. */
static number stored(const problem *p, number x) { return is_single(p->type) ? (float complex)x : x; }

static number embedded_entries(const problem *p, int64_t i, int64_t j)
{
    const embedding *e = p->context;
    const int row = small_index(e, i), col = small_index(e, j);
    return row < 0 || col < 0 ? i == j : e->small->A[row][col] * unit_of(p, e->small);
}

static number embedded_factors(const problem *p, int64_t i, int64_t j)
{
    const embedding *e = p->context;
    const int row = small_index(e, i), col = small_index(e, j);
    return row < 0 || col < 0 ? i == j : e->small->LU[row][col] * (i <= j ? unit_of(p, e->small) : 1);
}

static number embedded_solution(const problem *p, int64_t i, int64_t j)
{
    (void)j;
    const embedding *e = p->context;
    return small_index(e, i) < 0 ? 1 : e->small->x[small_index(e, i)];
}

static void expect_entries(const problem *p, const array *a, generator *right)
{
    const embedding *e = p->context;
    for (int64_t j = 0; j < a->result.cols; j++)
        for (int64_t i = 0; i < a->result.rows; i++) {
            const number got = entry(a->result, i, j), wanted = stored(p, right(p, i, j));
            if (!HOLDS(size_of(got - wanted) <= 16 * epsilon(p->type) * size_of(wanted),
                       "%s: %s(%" PRId64 ", %" PRId64 ") = %g%+gi, not %g%+gi", e->small->name, a->name,
                       i + 1, j + 1, creal(got), cimag(got), creal(wanted), cimag(wanted)))
                return;
        }
}

static problem opened(problem p, const embedding *e, int64_t nrhs)
{
    p = e->n ? factoring(p, e->m, e->n) : factoring(p, e->small->n, e->small->n);
    p.nrhs = nrhs;
    p.options.block_size = e->block_size;
    p.entries = embedded_entries;
    p.context = e;
    open_problem(&p);
    return p;
}

static void check_factors(problem p, embedding e, const known *k)
{
    e.small = k;
    p = opened(p, &e, 0);
    run_problem(&p);
    verify(&p);
    expect_entries(&p, &p.A, embedded_factors);
    for (int i = 0; i < k->n; i++) {
        const int32_t got = integers(p.ipiv.result)[e.at[i]];
        EXPECT(got == e.at[k->ipiv[i] - 1] + 1, "%s: ipiv(%" PRId64 ") = %d", k->name, e.at[i] + 1, got);
    }
    const int32_t info = *integers(p.info.result);
    EXPECT(info == (k->info ? e.at[k->info - 1] + 1 : 0), "%s: info = %d", k->name, info);
    close_problem(&p);
}

static void factors(problem p)
{
    for (const known *k = FACTORIZATIONS; k < FACTORIZATIONS + COUNT(FACTORIZATIONS); k++) {
        if (k->is_complex && !is_complex(p.type)) continue;
        check_factors(p, ALONE, k);
        check_factors(p, BLOCKED, k);
        if (p.options.mode == DLU_NATIVE) check_factors(p, TALL, k);
    }
}

static void check_solution(problem p, embedding e, const known *k, int64_t nrhs)
{
    e.small = k;
    p = opened(p, &e, nrhs);
    for (int64_t j = 0; j < nrhs; j++)
        for (int64_t i = 0; i < p.n; i++)
            set_entry(p.B.given, i, j,
                      small_index(&e, i) < 0 ? 1 : k->b[small_index(&e, i)] * unit_of(&p, k));
    p.routine = GETRS;
    p.trans = k->trans;
    send_inputs(&p);

    problem first = factoring(p, p.n, p.n);
    call_library(&first);
    call_library(&p);
    receive_results(&p);
    if (HOLDS(first.status == DLU_OK && p.status == DLU_OK, "%s: %s", k->name, dlu_last_error(p.handle)))
        expect_entries(&p, &p.B, embedded_solution);
    close_problem(&p);
}

static void solutions(problem p)
{
    for (const known *k = SYSTEMS; k < SYSTEMS + COUNT(SYSTEMS); k++) {
        if (k->is_complex && !is_complex(p.type)) continue;
        check_solution(p, ALONE, k, 1);
        check_solution(p, BLOCKED, k, 1);
        check_solution(p, BLOCKED, k, 70);
    }
}

/* Past the limits on the dimensions of a CUDA grid. */
static void many_right_hand_sides(problem p)
{
    const int64_t counts[] = {1025, 65536, 524281, 1 << 20};
    p.storage = TIGHT;
    for (int i = 0; i < COUNT(counts); i++)
        if (falls_to(p, i, counts[i] < 100000 ? 1 : 4)) check_solution(p, ALONE, &SYSTEMS[0], counts[i]);
}

static void nan_reaches_u(problem p)
{
    embedding embeddings[] = {ALONE, BLOCKED, TALL};
    for (embedding *e = embeddings; e < embeddings + COUNT(embeddings); e++) {
        e->small = &WITH_NAN;
        p = opened(p, e, 0);
        run_problem(&p);
        double sum_of_u = 0;
        for (int64_t j = 0; j < p.n; j++)
            for (int64_t i = 0; i <= j; i++) sum_of_u += size_of(entry(p.A.result, i, j));
        CHECK(has_valid_pivots(&p) && isnan(sum_of_u));
        close_problem(&p);
    }
}

static const known COUNTING = {"counting", .n = 3, .A = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}};

/* Rounding hides that it is singular. */
static void hidden_singularity_is_seen(problem p)
{
    embedding embeddings[] = {BLOCKED, {700, 700, 0, {3, 300, 699}, NULL}};
    for (int i = 0; i < COUNT(embeddings); i++) {
        if (!falls_to(p, i, 2)) continue;
        embeddings[i].small = &COUNTING;
        p.entries = embedded_entries;
        p.context = &embeddings[i];
        p.options.block_size = embeddings[i].block_size;
        p.options.arithmetic = p.variant < 4 ? DLU_EMULATED_ARITHMETIC : DLU_FASTEST_ARITHMETIC;
        trial t = open_trial(p, embeddings[i].n, 1);
        run_trial(&t);
        CHECK(t.p.status == DLU_SINGULAR || t.p.status == DLU_INACCURATE);
        close_trial(&t);
    }
}

static number identity_with_two_zeros(const problem *p, int64_t i, int64_t j)
{
    (void)p;
    return i == j && i + 1 != 300 && i + 1 != 550;
}

static void first_zero_is_reported(problem p)
{
    p.entries = identity_with_two_zeros;
    for (routine r = GETRF; r < ROUTINE_COUNT; r++) {
        if (!falls_to(p, (int)r, 2)) continue;
        p = solving(p, r, 600, r == GETRF ? 0 : 2);
        open_problem(&p);
        run_problem(&p);
        verify(&p);
        CHECK(p.status == DLU_SINGULAR && *integers(p.info.result) == 300);
        close_problem(&p);
    }
}

/* The only test that states the layout with no help from the views that the library and the tests share. */
static void row_major_buffer(problem p)
{
    double A[] = {1, 2, 3, 4}, b[] = {3, 7};
    int32_t ipiv[2] = {0};
    CHECK(dlu_dgesv(p.handle, 2, 1, A, 2, ipiv, b, 1, NULL,
                    DLU_WITH(.mode = p.options.mode, .layout = DLU_ROW_MAJOR)) == DLU_OK);
    CHECK(ipiv[0] == 2 && ipiv[1] == 2 && A[0] == 3 && A[1] == 4);
    CHECK(fabs(A[2] - 1. / 3) + fabs(A[3] - 2. / 3) + fabs(b[0] - 1) + fabs(b[1] - 1) < 16 * DBL_EPSILON);
}

static void infinite_pivot(problem p)
{
    double A[][2] = {{INFINITY, 0}, {1, 0}, {1, 0}, {1, 0}}; /* complex */
    int32_t ipiv[2] = {0};
    CHECK(dlu_zgetrf(p.handle, 2, 2, A, 2, ipiv, NULL, DLU_WITH(.mode = p.options.mode)) == DLU_OK);
    CHECK(ipiv[0] == 1 && A[1][0] == 0 && A[1][1] == 0 && A[3][0] == 1 && A[3][1] == 0);
}

/* The largest entry differs from all the others only in its last bit. */
static void last_bit_decides(problem p)
{
    const int32_t heights[] = {2, 100, 1000, 4500, 40000, 600000};
    for (int k = 0; k < 3 * COUNT(heights); k++) {
        const int32_t m = heights[k / 3], largest = (m - 1) * (k % 3) / 2;
        double *column = needed(malloc((size_t)m * sizeof *column));
        for (int32_t i = 0; i < m; i++) column[i] = i == largest ? -1 - DBL_EPSILON : 1;
        int32_t pivot = 0;
        CHECK(dlu_dgetrf(p.handle, m, 1, column, m, &pivot, NULL, DLU_WITH(.mode = p.options.mode)) ==
              DLU_OK);
        EXPECT(pivot == largest + 1, "of %d rows, %d is the pivot and not %d", m, pivot, largest + 1);
        free(column);
    }
}

static const test TESTS[] = {{"known/factors", factors, EACH_PATH},
                             {"known/solutions", solutions, EACH_PATH},
                             {"known/many_right_hand_sides", many_right_hand_sides, EACH_PATH},
                             {"known/nan_reaches_u", nan_reaches_u, EACH_PATH},
                             {"known/first_zero_is_reported", first_zero_is_reported, EACH_PATH},
                             {"known/hidden_singularity_is_seen", hidden_singularity_is_seen, EACH_PATH},
                             {"known/infinite_pivot", infinite_pivot, EACH_PATH | ONCE},
                             {"known/last_bit_decides", last_bit_decides, EACH_PATH | ONCE},
                             {"known/row_major_buffer", row_major_buffer, EVERYWHERE | ONCE}};
REGISTER(TESTS)
