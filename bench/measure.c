#include "measure.h"

#include "probe.h"
#include "util.h"

#include <math.h>
#include <stdlib.h>

enum { SEED_OF_A = 1, SEED_OF_B = 2, MIN_REPEATS = 3, MAX_REPEATS = 201, LARGE = 4096, REHEARSAL = 1024 };
enum { NULLITY = 64 };
static const double ILL_RCOND = 1e-12;
/* A steady call varies too little to need several repeats, and a long one needs no warm-up either. */
static const double STEADY_CALL_SECONDS = 0.1, LONG_CALL_SECONDS = 2, GEMM_PHASE_SECONDS = 0.5;

static bool is_large(problem p) { return imin(p.m, p.n) > LARGE; }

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

/* Makes the last k columns combinations of the first k, which no scaling undoes, and then shifts the k zero
 * eigenvalues. The shift is for |A|_1 = n sqrt(k / 12) and |A^-1|_1 = 5 k / shift, as is typical. */
static void make_ill_conditioned(const machine *on, matrix A)
{
    const int64_t k = imin(NULLITY, diagonal_length(A) / 2);
    if (k == 0) return;
    const matrix last = beyond(A, A.cols - k);
    on->clear(last);
    on->add_product(last, left(A, k), block(A, 0, 0, k, k));
    on->add_to_diagonal(A, ILL_RCOND * (double)A.rows * sqrt((double)k / 12) * 5 * (double)k);
}

/* From the seed, since the largest matrices leave no room for a spare copy. */
static matrix restore_A(const trial *t)
{
    const problem p = t->problem;
    t->A.machine->fill(t->A.mirror, SEED_OF_A);
    /* Over twice the 2-norm of the rest. A diagonal that outweighed its row's sum would hide wrong updates
     * from the probe. */
    if (!p.pivoting) t->A.machine->add_to_diagonal(t->A.mirror, 4 * sqrt((double)imax(p.m, p.n)));
    if (p.ill_conditioned) make_ill_conditioned(t->A.machine, as_stored(t->A.mirror));
    update_given(t->A);
    return t->A.mirror;
}

/* getri starts from the factors, and cuSOLVER, which has none, from the identity. */
static void restore_B(const contender *c, const trial *t)
{
    const machine *on = t->B.machine;
    if (t->problem.routine != GETRI) {
        on->fill(t->B.mirror, SEED_OF_B);
        update_given(t->B);
    } else if (c->library == CUSOLVER) {
        on->clear(t->B.mirror);
        on->add_to_diagonal(t->B.mirror, 1);
        update_given(t->B);
    } else {
        on->copy(t->B.given, t->A.given);
    }
}

/* NaN if the call fails. */
static double time_call(const contender *c, const trial *t)
{
    if (factors(t->problem)) restore_A(t);
    if (solves(t->problem)) restore_B(c, t);
    t->A.machine->synchronize();
    const double start = seconds_now();
    const bool succeeded = c->run(t);
    t->A.machine->synchronize();
    return succeeded ? seconds_now() - start : NAN;
}

static double median_time(const contender *c, const trial *t, timing how)
{
    const double warm_up = time_call(c, t);
    if (how.first_call || isnan(warm_up) || (is_large(t->problem) && warm_up > LONG_CALL_SECONDS))
        return warm_up;

    double times[MAX_REPEATS];
    size_t count = 0;
    const double deadline = seconds_now() + how.budget;
    do {
        times[count] = time_call(c, t);
        if (isnan(times[count++])) return NAN;
    } while (count < MAX_REPEATS &&
             (seconds_now() < deadline || (count < MIN_REPEATS && times[0] < STEADY_CALL_SECONDS)));
    sort_times(times, count);
    return (times[(count - 1) / 2] + times[count / 2]) / 2;
}

static double residual_of_result(const trial *t, const number *Av, const number *Bv)
{
    switch (t->problem.routine) {
    case GETRS: return solve_residual(t, Bv);
    case GESV: return worse(factor_residual(t, Av), solve_residual(t, Bv));
    case SOLVE: return system_residual(t, restore_A(t), Bv);
    case GETRI: return inverse_residual(t, restore_A(t));
    default: return factor_residual(t, Av);
    }
}

/* `inherited` is the residual of the factors that the routine is given. */
static result time_and_check(const contender *c, trial t, const number *Av, double inherited, timing how)
{
    const machine *on = t.A.machine;
    const problem p = t.problem;
    number *Bv = NULL;
    if (solves(p)) t.B = new_matrix(on, p, p.nrhs, p.routine == GETRI ? p.padding : 0);
    if (solves(p) && p.routine != GETRI) {
        restore_B(c, &t);
        Bv = probe(on, t.B.mirror);
    }
    result r = {.report = DLU_REPORT_INIT};
    t.report = &r.report;
    r.seconds = median_time(c, &t, how);
    r.residual = worse(inherited, residual_of_result(&t, Av, Bv));
    if (solves(p)) free_operand(t.B);
    free(Bv);
    r.wrong = isnan(r.seconds) || is_wrong(p, r.residual);
    return r;
}

/* A long call is timed with no warm-up of its own, so a small one loads the library first. */
static void rehearse(const machine *on, const contender *c, problem p)
{
    result unused;
    p.m = p.n = REHEARSAL;
    p.nrhs = imin(p.nrhs, REHEARSAL);
    measure(on, c, &p, 1, (timing){.first_call = true}, &unused);
}

void measure(const machine *on, const contender *c, const problem *problems, int count, timing how,
             result *results)
{
    const problem p = as_posed_to(c, problems[0]);
    if (is_large(p) && !how.first_call) rehearse(on, c, p);

    trial t = {.problem = p, .A = new_matrix(on, p, p.n, p.padding)};
    const bool wide = c->has_wide_pivots && c->has_wide_pivots(t.A.given);
    t.ipiv = new_operand(on, p.memory, column_shape(wide ? DLU_F64 : DLU_F32, imin(p.m, p.n), 1));
    number *Av = probe(on, restore_A(&t));
    const double start = seconds_now();
    if (c->begin) c->begin(&t);
    const double set_up_seconds = seconds_now() - start;

    double inherited = 0;
    if (!factors(p)) {
        t.problem.routine = GETRF;
        inherited = isnan(time_call(c, &t)) ? NAN : factor_residual(&t, Av);
    }
    for (int i = 0; i < count; i++) {
        t.problem = as_posed_to(c, problems[i]);
        results[i] = time_and_check(c, t, Av, inherited, how);
        if (how.first_call && i == 0) results[i].seconds += set_up_seconds;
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
