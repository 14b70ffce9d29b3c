#include "tasks.h"

#include "entries.h"

#include <stdlib.h>

enum { MANY = 100, SAMPLED = 3 }; /* columns of a solution */

arrays new_arrays(const machine *on, dlu_type type, int64_t n, bool inverts)
{
    if (n * n > INT32_MAX) die("n = %lld is too large for cuSOLVER's getrf", (long long)n);
    return (arrays){on,
                    new_handle(),
                    .A = zero_matrix(type, n, n),
                    .LU = zero_matrix(type, n, n),
                    .factors = new_operand(on, on->home, column_shape(type, n, n)),
                    .ipiv = new_operand(on, on->home, column_shape(DLU_F32, n, 1)),
                    .B = new_operand(on, on->home, column_shape(type, n, inverts ? imax(n, MANY) : MANY))};
}

void free_arrays(const arrays *a)
{
    dlu_destroy(a->copier);
    free(a->A.data), free(a->LU.data);
    free_operand(a->factors), free_operand(a->ipiv), free_operand(a->B);
}

/* Several times as fast as the machine's own copy of pageable memory. */
static void copy(const arrays *a, matrix to, matrix from)
{
    if (dlu_copy(a->copier, to.type, to.rows, to.cols, from.data, from.ld, to.data, to.ld, NULL) != DLU_OK)
        die("%s", dlu_last_error(a->copier));
}

static bool call(const contender *c, trial t, routine r, dlu_trans trans, int64_t nrhs)
{
    t.problem.routine = r, t.problem.trans = trans, t.problem.nrhs = nrhs;
    t.B.given = t.B.mirror = left(t.B.given, nrhs);
    const bool succeeded = c->run(&t);
    t.B.machine->synchronize();
    return succeeded;
}

static errors of_factors(const arrays *a, int64_t columns)
{
    const matrix ipiv = zero_matrix(DLU_F32, a->A.rows, 1);
    copy(a, a->LU, a->factors.given);
    copy(a, ipiv, a->ipiv.given);
    const errors e = factor_errors(a->A, a->LU, (const int32_t *)ipiv.data, columns);
    free(ipiv.data);
    return e;
}

/* The reference is X and one correction, which is solved from a residual in twice the precision of a
 * double. B and X are freed. */
static errors of_solution(const arrays *a, const contender *c, trial t, dlu_trans trans, matrix B, matrix X)
{
    errors e = solution_errors(trans == DLU_NO_TRANS ? a->A : transposed(a->A), B, X);
    copy(a, left(a->B.given, B.cols), B);
    const bool solved = isfinite(e.of[BACKWARD_ERROR]) && call(c, t, GETRS, trans, B.cols);
    copy(a, B, left(a->B.given, B.cols));
    e.of[FORWARD_ERROR] = solved ? relative_size(B, X) : NAN;
    free(B.data), free(X.data);
    return e;
}

static errors of_getrs(const arrays *a, const contender *c, trial t, dlu_trans trans, int64_t nrhs)
{
    const int64_t n = a->A.rows;
    const matrix B = zero_matrix(a->A.type, n, nrhs), X = zero_matrix(a->A.type, n, imin(nrhs, SAMPLED));
    uint64_t state = 1;
    for (int64_t k = 0; k < n * nrhs; k++) store(B, k % n, k / n, nrhs == 1 ? 1 : 1 + next_uniform(&state));
    copy(a, left(a->B.given, nrhs), B);
    if (!call(c, t, GETRS, trans, nrhs)) die("getrs failed");
    copy(a, X, left(a->B.given, X.cols));
    return of_solution(a, c, t, trans, left(B, X.cols), X);
}

/* getri keeps X A - I small, so its rows are judged as solutions with A's transpose. cuSOLVER has no getri,
 * and solves that system. */
static errors of_getri(const arrays *a, const contender *c, trial t)
{
    const int64_t n = a->A.rows, count = imin(n, SAMPLED);
    const matrix inverse = left(a->B.given, n);
    const bool solves_for_it = c->library == CUSOLVER;
    if (solves_for_it)
        a->machine->clear(inverse), a->machine->add_to_diagonal(inverse, 1);
    else
        a->machine->copy(inverse, a->factors.given);
    if (!call(c, t, GETRI, DLU_TRANS, n)) die("getri failed");

    const matrix B = zero_matrix(a->A.type, n, count), X = zero_matrix(a->A.type, n, count);
    int64_t *sample = sample_columns(n, count);
    for (int64_t s = 0; s < count; s++) {
        const matrix x = block(X, 0, s, n, 1), as_row = {x.data, 1, n, 1, .type = x.type};
        store(B, sample[s], s, 1);
        a->machine->copy(solves_for_it ? x : as_row, solves_for_it ? block(inverse, 0, sample[s], n, 1)
                                                                   : block(inverse, sample[s], 0, 1, n));
    }
    free(sample);
    return of_solution(a, c, t, DLU_TRANS, B, X);
}

static bool has_zero_pivot(matrix LU)
{
    for (int64_t i = 0; i < LU.rows; i++)
        if (load(LU, i, i) == 0) return true;
    return false;
}

findings run_tasks(const arrays *a, const contender *c, problem how, uint32_t tasks, int64_t columns)
{
    how.type = a->A.type, how.m = how.n = a->A.rows, how.pivoting = true;
    const trial t = {how, a->factors, a->B, a->ipiv, NULL};
    findings f = {0};
    if (c->begin) c->begin(&t);
    copy(a, a->factors.given, a->A);
    const double start = seconds_now();
    const bool factored = call(c, t, GETRF, DLU_NO_TRANS, 0);
    f.seconds = seconds_now() - start;
    f.of[FACTORING] = of_factors(a, columns);
    f.is_singular = has_zero_pivot(a->LU);
    if (!factored && !f.is_singular) die("getrf failed");

    const bool solves = isfinite(f.of[FACTORING].of[BACKWARD_ERROR]) && !f.is_singular;
    for (task k = SOLVING_ONE; k < TASKS; k++)
        f.of[k] = !solves || !(tasks >> k & 1) ? (errors){{NAN, NAN, NAN}}
                  : k == SOLVING_ONE           ? of_getrs(a, c, t, DLU_NO_TRANS, 1)
                  : k == SOLVING_MANY          ? of_getrs(a, c, t, DLU_TRANS, MANY)
                                               : of_getri(a, c, t);
    if (c->end) c->end();
    return f;
}
