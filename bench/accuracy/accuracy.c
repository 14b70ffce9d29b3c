/* Holds libdlu's errors against those of cuSOLVER or OpenBLAS. */
#include "families.h"
#include "market.h"
#include "options.h"
#include "table.h"
#include "tasks.h"
#include "util.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_VARIANTS = 9, MORE_SEEDS = 8, EXIT_SKIPPED = 77 };
static const routine ROUTINE_OF[TASKS] = {GETRF, GETRS, GETRS_MANY, GETRI};
static const double ALLOWED_RATIO = 3, MIN_COUNTED = 8;

/* For the geometric mean of each error over the matrices so far, so that the worst conditioned does not
 * decide alone. It gets the sign of their sum. */
typedef struct tally {
    errors logarithms[TASKS], sums[TASKS];
    int64_t counts[TASKS];
    double seconds;
} tally;

/* Factors with a zero pivot and a small backward error show that there is no solution to judge. */
static void add_findings(tally *t, findings f)
{
    t->seconds = t->counts[FACTORING] ? fmin(t->seconds, f.seconds) : f.seconds;
    for (task k = 0; k < (f.is_singular ? SOLVING_ONE : TASKS); t->counts[k++]++)
        for (measure m = 0; m < MEASURES; m++) {
            t->logarithms[k].of[m] += log(fabs(f.of[k].of[m]));
            t->sums[k].of[m] += f.of[k].of[m];
        }
}

static double error_in(const tally *t, task k, measure m)
{
    return copysign(exp(t->logarithms[k].of[m] / (double)t->counts[k]), t->sums[k].of[m]);
}

/* The worst over the measures. One that the peer has no finite value for is not judged. */
static double ratio_of(const tally *ours, const tally *peer, task k)
{
    double worst = 0;
    for (measure m = 0; m < MEASURES; m++)
        if (ours->counts[k] > 0 && isfinite(error_in(peer, k, m)))
            worst = worse(worst, fabs(error_in(ours, k, m)) / fmax(fabs(error_in(peer, k, m)), MIN_COUNTED));
    return worst;
}

typedef struct bench {
    const machine *machine;
    const contender *peer;
    const settings *settings;
    uint32_t tasks;                 /* a bit for each */
    problem variants[MAX_VARIANTS]; /* libdlu's options */
    int variant_count;
    bool has_failed;
} bench;

static bool passes(const bench *b, const tally *ours, const tally *peer)
{
    bool passed = true;
    for (task k = 0; k < TASKS; k++)
        passed &= !(b->tasks >> k & 1) || ratio_of(ours, peer, k) <= ALLOWED_RATIO;
    return passed;
}

static void print_lines(const bench *b, matrix A, const char *name, problem how, const tally *ours,
                        const tally *peer)
{
    static const char *const HEADINGS[MEASURES][2] = {
        {"backward", "peer_backward"}, {"mean", "peer_mean"}, {"forward", "peer_forward"}};
    for (task k = 0; k < TASKS; k++) {
        if (!(b->tasks >> k & 1)) continue;
        PUT("type", -1, "%s", name_of(TYPE, A.type));
        PUT("matrix", -17, "%s", name);
        PUT("n", 6, "%d", (int)A.rows);
        PUT("mode", -6, "%s", name_of(MODE, how.mode));
        PUT("arithmetic", -1, "%s", name_of(ARITHMETIC, how.arithmetic));
        PUT("block", 1, "%d", (int)how.block_size);
        PUT("routine", -10, "%s", name_of(ROUTINE, ROUTINE_OF[k]));
        PUT("peer", -8, "%s", b->peer->library == CUSOLVER ? "cusolver" : "openblas");
        PUT("seeds", 1, "%lld", (long long)ours->counts[k]);
        for (measure m = 0; m < MEASURES; m++) {
            PUT(HEADINGS[m][0], 9, "%.3g", error_in(ours, k, m));
            PUT(HEADINGS[m][1], 9, "%.3g", error_in(peer, k, m));
        }
        const double ratio = ratio_of(ours, peer, k);
        PUT("ratio", 6, "%.2f", ratio);
        put_in(SCREEN, "getrf_ms", 9, "%.2f", 1e3 * ours->seconds);
        put_in(SCREEN, "peer_ms", 9, "%.2f", 1e3 * peer->seconds);
        const bool is_judged = ours->counts[k] > 0 && isfinite(error_in(peer, k, BACKWARD_ERROR));
        PUT("verdict", -1, "%s", !(ratio <= ALLOWED_RATIO) ? "FAILED" : is_judged ? "ok" : "unjudged");
        end_row();
    }
}

static void load_matrix(matrix A, const char *path, int family, int64_t seed)
{
    if (!path) {
        generate(family, seed, A);
        return;
    }
    const market m = open_market(path);
    read_market(m, factor_of_seed(seed), A);
    close_market(m);
}

/* For a file or else a family. A forward error is often one random number times a
 * fixed vector, so two equally good libraries can differ by any factor on one matrix. So can the largest
 * backward error of a badly scaled one. A variant that misses is therefore judged on more matrices, and on
 * all of them, at most twice over. */
static void judge(bench *b, const arrays *a, const char *name, const char *path, int family)
{
    const int64_t first_seeds = current(b->settings, SEEDS), columns = current(b->settings, COLUMNS);
    tally peer = {0}, ours[MAX_VARIANTS] = {0};
    bool is_done[MAX_VARIANTS] = {false};
    for (int64_t seeds = 1, left_to_do = b->variant_count; left_to_do > 0; seeds++) {
        load_matrix(a->A, path, family, seeds - 1);
        add_findings(&peer, run_tasks(a, b->peer, (problem){0}, b->tasks, columns));
        const bool is_last = seeds == first_seeds * MORE_SEEDS * MORE_SEEDS;
        const bool may_stop = seeds == first_seeds || seeds == first_seeds * MORE_SEEDS;
        for (int v = 0; v < b->variant_count; v++) {
            if (is_done[v]) continue;
            add_findings(&ours[v], run_tasks(a, &libdlu_contender, b->variants[v], b->tasks, columns));
            const bool passed = passes(b, &ours[v], &peer);
            is_done[v] = is_last || (may_stop && passed);
            if (!is_done[v]) continue;
            print_lines(b, a->A, name, b->variants[v], &ours[v], &peer);
            b->has_failed |= !passed;
            left_to_do--;
        }
    }
}

static void judge_families(bench *b, dlu_type type, int64_t n)
{
    const arrays a = new_arrays(b->machine, type, n, b->tasks >> INVERTING & 1);
    for (int family = 0; family_name(family); family++)
        if (!b->settings->of[FAMILY].count || is_listed(b->settings, FAMILY, family))
            judge(b, &a, family_name(family), NULL, family);
    free_arrays(&a);
}

static void judge_file(bench *b, dlu_type type, const char *path)
{
    const char *name = base_name(path);
    const market m = open_market(path);
    if (m.field == COMPLEX && !is_complex(type)) {
        printf("# %s is complex, and is skipped in type %s\n", name, name_of(TYPE, type));
    } else {
        const arrays a = new_arrays(b->machine, type, m.n, true);
        judge(b, &a, name, path, 0);
        free_arrays(&a);
    }
    close_market(m);
}

/* The CPU has only one arithmetic. */
static void list_variants(bench *b)
{
    const settings *s = b->settings;
    for (dlu_mode mode = DLU_NATIVE; mode <= DLU_CPU; mode++)
        for (dlu_arithmetic a = DLU_FASTEST_ARITHMETIC; a <= DLU_EMULATED_ARITHMETIC; a++) {
            if (!is_listed(s, MODE, mode) || !is_listed(s, ARITHMETIC, a)) continue;
            b->variants[b->variant_count++] =
                (problem){.mode = mode, .arithmetic = a, .block_size = current(s, BLOCK)};
            if (mode == DLU_CPU) break;
        }
}

static bool judge_type(const settings *s, dlu_type type)
{
    const bool on_gpu = current(s, PEERS) == PEER_CUSOLVER;
    bench b = {on_gpu ? s->machine : &host_machine, on_gpu ? &cusolver_contender : &openblas_contender,
               .settings = s};
    for (task k = 0; k < TASKS; k++) b.tasks |= (uint32_t)is_listed(s, ROUTINE, ROUTINE_OF[k]) << k;
    list_variants(&b);
    for (int i = 0; i < s->of[SIZES].count && (s->of[FAMILY].count || !*s->files); i++)
        judge_families(&b, type, s->of[SIZES].values[i]);
    for (char **path = s->files; *path; path++) judge_file(&b, type, *path);
    return b.has_failed;
}

static int run(settings *s)
{
    if (is_listed(s, PEERS, PEER_CUSOLVER) && s->machine == &host_machine) {
        puts("Skipped: this test needs a GPU");
        return EXIT_SKIPPED;
    }
    bool has_failed = false;
    do has_failed |= judge_type(s, (dlu_type)current(s, TYPE));
    while (advance(s, BIT(TYPE) | BIT(BLOCK) | BIT(PEERS)));
    return has_failed;
}

const subcommand accuracy_subcommand = {
    "accuracy",
    "Compares libdlu's errors with cuSOLVER's or OpenBLAS's.",
    "The errors are the componentwise backward error, its signed mean and the forward error, in units of\n"
    "round-off. One is wrong if it is more than 3 times the peer's, which counts as at least 8 units.\n"
    "Scaled families span 1e+-4, or if wide, nearly the type's whole range. Files are square Matrix Market\n"
    "coordinate matrices: real, complex, integer or pattern; general, symmetric, skew-symmetric or "
    "hermitian.",
    " [FILE.mtx ...]",
    {[ROUTINE] = {"getrf,getrs,getrs-many,getri", .takes = "getrf,getrs,getrs-many,getri"},
     [TYPE] = {.initial = "s,d,c,z"},
     [MODE] = {"native", "cpu", .takes = "native,hybrid,cpu"},
     [ARITHMETIC] = {.initial = "fastest"},
     [BLOCK] = {"0", .note = "0 is libdlu's choice."},
     [SIZES] = {"4096", .note = "Of the families."},
     [PEERS] = {"cusolver", "openblas", "cusolver,openblas", "Without a GPU, cusolver gives exit status 77."},
     [FAMILY] = {"", .note = "The default is all of these, or none if there are files:"},
     [COLUMNS] = {"16", .note = "Of the factors that are checked."},
     [SEEDS] =
         {"1",
          .note = "Matrices of each family or file. After a miss, 8 and then 64 times as many are judged."}},
    .run = run};
