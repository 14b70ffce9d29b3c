#include "measure.h"

#include "probe.h"
#include "util.h"

#include <math.h>
#include <stdlib.h>

enum { SEED_OF_A = 1, SEED_OF_B = 2, FEWEST_REPEATS = 3, MOST_REPEATS = 25, LARGE = 4096, REHEARSAL = 1024 };
static const double LONG_CALL_SECONDS = 2, GEMM_PHASE_SECONDS = 0.5;

static bool is_large(problem p) { return least(p.m, p.n) > LARGE; }

/* The peers are column-major, and OpenBLAS works only on the host. */
static problem as_posed_to(const contender *c, problem p)
{
    if (c->library != LIBDLU) p.layout = DLU_COL_MAJOR;
    if (c->library == OPENBLAS) p.memory = PAGEABLE;
    return p;
}

static operand new_matrix(const machine *on, problem p, int64_t cols, int64_t padding)
{
    matrix shape = {.rows = p.m, .cols = cols, .type = p.type, .layout = p.layout};
    shape.ld = as_stored(shape).rows + padding;
    return new_operand(on, p.memory, shape);
}

/* From the seed, since the largest matrices leave no room for a spare copy. */
static matrix restore_A(const trial *t)
{
    const problem p = t->problem;
    t->A.machine->fill(t->A.mirror, SEED_OF_A);
    /* Over twice the 2-norm of the rest. A diagonal that outweighed its row's sum would hide wrong updates
     * from the probe. */
    if (!p.pivoting) t->A.machine->add_to_diagonal(t->A.mirror, 4 * sqrt((double)most(p.m, p.n)));
    update_given(t->A);
    return t->A.mirror;
}

static matrix restore_B(const trial *t)
{
    t->B.machine->fill(t->B.mirror, SEED_OF_B);
    update_given(t->B);
    return t->B.mirror;
}

/* NaN if the call fails. */
static double time_call(const contender *c, const trial *t)
{
    if (factors(t->problem)) restore_A(t);
    if (solves(t->problem)) restore_B(t);
    t->A.machine->synchronize();
    const double start = seconds_now();
    const bool succeeded = c->run(t);
    t->A.machine->synchronize();
    return succeeded ? seconds_now() - start : NAN;
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double median_time(const contender *c, const trial *t, double budget)
{
    const double warm_up = time_call(c, t);
    if (isnan(warm_up) || (is_large(t->problem) && warm_up > LONG_CALL_SECONDS)) return warm_up;

    double times[MOST_REPEATS];
    size_t count = 0;
    const double deadline = seconds_now() + budget;
    while (count < FEWEST_REPEATS || (count < MOST_REPEATS && seconds_now() < deadline)) {
        times[count] = time_call(c, t);
        if (isnan(times[count++])) return NAN;
    }
    qsort(times, count, sizeof *times, ascending);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

static double worse(double a, double b) { return isnan(a) || a > b ? a : b; }

/* `inherited` is the residual of the factors that getrs is given. */
static result time_and_check(const contender *c, trial t, const number *Av, double inherited, double budget)
{
    const machine *on = t.A.machine;
    const problem p = t.problem;
    number *Bv = NULL;
    if (solves(p)) {
        t.B = new_matrix(on, p, p.nrhs, 0);
        Bv = probe(on, restore_B(&t));
    }
    result r = {.seconds = median_time(c, &t, budget)};
    r.residual = factors(p) ? factor_residual(&t, Av) : inherited;
    if (solves(p)) {
        r.residual = worse(r.residual, solve_residual(&t, Bv));
        free_operand(t.B);
    }
    free(Bv);
    r.wrong = isnan(r.seconds) || isnan(r.residual) || r.residual > residual_limit(p);
    return r;
}

/* A long call is timed with no warm-up of its own, so a small one loads the library first. */
static void rehearse(const machine *on, const contender *c, problem p)
{
    result unused;
    p.m = p.n = REHEARSAL;
    p.nrhs = least(p.nrhs, REHEARSAL);
    measure(on, c, &p, 1, 0, &unused);
}

void measure(const machine *on, const contender *c, const problem *problems, int count, double budget,
             result *results)
{
    const problem p = as_posed_to(c, problems[0]);
    if (is_large(p)) rehearse(on, c, p);

    trial t = {.problem = p, .A = new_matrix(on, p, p.n, p.padding)};
    const bool wide = c->has_wide_pivots && c->has_wide_pivots(t.A.given);
    t.ipiv = new_operand(on, p.memory, column_shape(wide ? DLU_F64 : DLU_F32, least(p.m, p.n), 1));
    number *Av = probe(on, restore_A(&t));
    if (c->begin) c->begin(&t);

    double inherited = 0;
    if (p.routine == GETRS) {
        t.problem.routine = GETRF;
        inherited = isnan(time_call(c, &t)) ? NAN : factor_residual(&t, Av);
    }
    for (int i = 0; i < count; i++) {
        t.problem = as_posed_to(c, problems[i]);
        results[i] = time_and_check(c, t, Av, inherited, budget);
    }

    if (c->end) c->end();
    free(Av);
    free_operand(t.ipiv);
    free_operand(t.A);
}

static double mean_product_time(const machine *on, matrix C, matrix A, matrix B)
{
    const double start = seconds_now();
    int count = 0;
    do {
        on->add_product(C, A, B);
        on->synchronize();
        count++;
    } while (seconds_now() < start + GEMM_PHASE_SECONDS);
    return (seconds_now() - start) / count;
}

static matrix random_matrix(const machine *on, matrix shape, uint64_t seed)
{
    const matrix M = allocate_like(on, on->home, shape);
    on->fill(M, seed);
    return M;
}

result measure_gemm(const machine *on, problem p)
{
    const matrix A = random_matrix(on, column_shape(p.type, p.m, p.block_size), SEED_OF_A);
    const matrix B = random_matrix(on, column_shape(p.type, p.block_size, p.n), SEED_OF_B);
    const matrix C = random_matrix(on, column_shape(p.type, p.m, p.n), SEED_OF_A);
    mean_product_time(on, C, A, B); /* brings the GPU to its power limit */
    const result r = {.seconds = mean_product_time(on, C, A, B)};
    on->release(on->home, A.data);
    on->release(on->home, B.data);
    on->release(on->home, C.data);
    return r;
}
