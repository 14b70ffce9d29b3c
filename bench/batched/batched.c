/* Times the batched getrf and getrs beside cuBLAS's, or beside a loop over the single routines. */
#include "batch.h"
#include "options.h"
#include "probe.h"
#include "table.h"
#include "util.h"

#include <cblas.h>
#include <stdlib.h>

/* All the members, as one column. */
static matrix whole(const batch *t, matrix first)
{
    return packed_like(column_shape(first.type, first.rows * first.cols * t->count, 1), first.data, 1);
}

static matrix new_members(const batch *t, memory_kind kind, matrix first)
{
    first.data = t->machine->allocate(kind, bytes_of(whole(t, first)));
    return first;
}

static void **new_list(const batch *t, matrix first)
{
    const matrix shape = column_shape(DLU_F64, t->count, 1);
    const matrix here = allocate_like(t->machine, PAGEABLE, shape),
                 there = allocate_like(t->machine, t->machine->home, shape);
    for (int64_t k = 0; k < t->count; k++) ((char **)here.data)[k] = nth(first, k).data;
    t->machine->copy(there, here);
    free(here.data);
    return (void **)there.data;
}

static batch open_batch(const settings *s, dlu_handle *handle)
{
    const machine *on = s->machine;
    const problem p = current_problem(s);
    batch t = {on,
               p,
               handle,
               *DLU_WITH(.mode = p.mode, .layout = p.layout, .no_wait = s->of[NO_WAIT].count),
               s->of[POINTERS].count > 0,
               .count = s->of[BATCHES].after_x[s->of[BATCHES].at]};
    if (p.memory != on->home && t.by_pointers) die("--pointers needs --memory %s", name_of(MEMORY, on->home));
    const matrix A = {NULL, p.n, p.n, p.n, p.type, p.layout, false};
    const matrix B = packed_like((matrix){NULL, p.n, p.nrhs, 0, p.type, p.layout, false}, NULL, 1);
    t.A = new_members(&t, p.memory, A), t.given_A = new_members(&t, on->home, A);
    t.B = new_members(&t, p.memory, B), t.given_B = new_members(&t, on->home, B);
    on->fill(whole(&t, t.given_A), 1);
    on->fill(whole(&t, t.given_B), 2);
    t.list_A = new_list(&t, t.A), t.list_B = new_list(&t, t.B);
    t.ipiv = on->allocate(p.memory, (size_t)(p.n * t.count) * sizeof *t.ipiv);
    t.info = on->allocate(p.memory, (size_t)t.count * sizeof *t.info);
    return t;
}

static void close_batch(const batch *t)
{
    const machine *on = t->machine;
    void *const placed[] = {t->A.data, t->B.data, t->ipiv, t->info};
    void *const at_home[] = {t->given_A.data, t->given_B.data, (void *)t->list_A, (void *)t->list_B};
    for (int i = 0; i < 4; i++) on->release(t->problem.memory, placed[i]), on->release(on->home, at_home[i]);
}

/* Each call starts from the given input. */
static double milliseconds(const batch *t, void (*run)(const batch *t), matrix input, matrix given)
{
    enum { MAX_CALLS = 9 };
    double times[1 + MAX_CALLS], spent = 0;
    int calls = 0;
    for (; calls <= MAX_CALLS && spent < 40; calls++) {
        t->machine->copy(whole(t, input), whole(t, given));
        t->machine->synchronize();
        const double start = seconds_now();
        run(t);
        t->machine->synchronize();
        times[calls] = 1e3 * (seconds_now() - start);
        if (calls > 0) spent += times[calls];
    }
    sort_times(times + 1, (size_t)calls - 1);
    return times[calls / 2];
}

typedef struct batch_times {
    double factor, solve; /* 0 if it did not run */
} batch_times;

static batch_times time_contender(const batch *t, const batch_contender *c, bool is_wanted)
{
    if (!is_wanted) return (batch_times){0};
    const double factor = milliseconds(t, c->factor, t->A, t->given_A);
    return (batch_times){factor, milliseconds(t, c->solve, t->B, t->given_B)};
}

/* Of the factors and the solution of member k, from copies on the host. */
static double residual_of_member(const batch *t, int64_t k)
{
    enum { GIVEN_A, GIVEN_B, FACTORS, SOLUTION, PIVOTS, PARTS };
    const matrix placed[PARTS] = {t->given_A, t->given_B, t->A, t->B,
                                  packed_like(column_shape(DLU_F32, t->A.rows, 1), t->ipiv, 1)};
    operand here[PARTS];
    for (int i = 0; i < PARTS; i++) {
        here[i] = new_operand(&host_machine, PAGEABLE, placed[i]);
        t->machine->copy(here[i].given, nth(placed[i], k));
    }
    const trial member = {t->problem, here[FACTORS], here[SOLUTION], here[PIVOTS], NULL};
    number *Av = probe(&host_machine, here[GIVEN_A].given), *Bv = probe(&host_machine, here[GIVEN_B].given);
    const double residual = worse(factor_residual(&member, Av), solve_residual(&member, Bv));
    free(Av), free(Bv);
    for (int i = 0; i < PARTS; i++) free_operand(here[i]);
    return residual;
}

/* On one thread, since OpenBLAS's others would still be spinning during the next calls. */
static double sampled_residual(const batch *t)
{
    const int threads = openblas_get_num_threads(), last = t->A.rows <= 128 ? 15 : 1;
    double worst = 0;
    openblas_set_num_threads(1);
    for (int sample = 0; sample <= last; sample++)
        worst = worse(worst, residual_of_member(t, (t->count - 1) * sample / last));
    openblas_set_num_threads(threads);
    return worst;
}

static void put_times(const char *const columns[3], const double ms[3], double megabytes)
{
    for (int i = 0; i < 3; i++) {
        PUT(columns[i], 1, ms[i] > 0 ? "%.5g" : NULL, ms[i]);
        put_in(SCREEN, i ? "speed-up" : "GB/s", 5, ms[i] > 0 ? i ? "%.2f" : "%.0f" : NULL,
               (i ? ms[i] : megabytes) / ms[0]);
    }
}

static bool compare(const settings *s, const batch *t)
{
    const problem p = t->problem;
    const batch_times cublas =
        time_contender(t, &batched_cublas, is_listed(s, PEERS, PEER_CUBLAS) && p.memory == DEVICE);
    const batch_times loop = time_contender(t, &looped_dlu, is_listed(s, PEERS, PEER_LOOP));
    const batch_times own = time_contender(t, &batched_dlu, true); /* last, for the check */
    const double residual = sampled_residual(t);
    const double megabytes = 1e-6 * (double)bytes_of(whole(t, t->A));
    PUT("type", -1, "%s", name_of(TYPE, p.type));
    PUT("mode", -6, "%s", name_of(MODE, p.mode));
    PUT("memory", -8, "%s", name_of(MEMORY, p.memory));
    PUT("layout", -1, "%s", name_of(LAYOUT, p.layout));
    PUT("n", 5, "%d", (int)p.n);
    PUT("count", 8, "%d", (int)t->count);
    PUT("trans", 1, "%s", name_of(TRANS, p.trans));
    PUT("nrhs", 1, "%d", (int)p.nrhs);
    put_times((const char *[]){"getrf_ms", "cublas_getrf_ms", "loop_getrf_ms"},
              (double[]){own.factor, cublas.factor, loop.factor}, 2 * megabytes);
    put_times((const char *[]){"getrs_ms", "cublas_getrs_ms", "loop_getrs_ms"},
              (double[]){own.solve, cublas.solve, loop.solve}, megabytes);
    PUT("residual", 1, "%.1e", residual);
    PUT("verdict", -1, "%s", is_wrong(p, residual) ? "WRONG: libdlu" : "ok");
    end_row();
    return is_wrong(p, residual);
}

static int run(settings *s)
{
    dlu_handle *handle = new_handle();
    bool wrong = false;
    do {
        const batch t = open_batch(s, handle);
        wrong |= compare(s, &t);
        close_batch(&t);
    } while (advance(s, ALL_BEFORE(PEERS)));
    dlu_destroy(handle);
    return wrong;
}

const subcommand batched_subcommand = {
    "batched",
    "Times the batched getrf and getrs beside cuBLAS's, or beside a loop over the single routines.",
    "A time is the median of up to 9 calls, after a warm-up. GB/s counts one read and one write of A for "
    "getrf,\n"
    "and one read for getrs. A sample of libdlu's results is checked.",
    .uses = {[TYPE] = {.initial = "d"},
             [MODE] = {"auto", .takes = "auto,native,cpu"},
             [MEMORY] = {"device", "pageable", "device,pinned,pageable", "cuBLAS takes only device memory."},
             [LAYOUT] = {"col", .note = "cuBLAS takes the same memory as column-major."},
             [BATCHES] = {.initial =
                              "4x1000000,8x1000000,16x100000,32x100000,64x10000,128x4000,256x1000,512x200,"
                              "1024x50,2048x12"},
             [TRANS] = {.initial = "N"},
             [NRHS] = {.initial = "1"},
             [PEERS] = {"cublas", .takes = "cublas,loop,none"},
             [POINTERS] = {"", .note = "Passes arrays of pointers, in device memory."},
             [NO_WAIT] = {"", .note = "libdlu leaves info on the device, as cuBLAS does."}},
    .run = run};
