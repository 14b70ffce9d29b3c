/* Holds libdlu's errors against those of cuSOLVER, or without a GPU against those of OpenBLAS. */
#include "families.h"
#include "market.h"
#include "routines.h"
#include "settings.h"
#include "util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VARIANTS = 9, MORE_SEEDS = 8 };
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
    settings settings;
    problem variants[MAX_VARIANTS]; /* libdlu's options */
    int variant_count;
    bool has_failed;
} bench;

static bool passes(const bench *b, const tally *ours, const tally *peer)
{
    bool passed = true;
    for (task k = 0; k < TASKS; k++)
        passed &= !(b->settings.tasks >> k & 1) || ratio_of(ours, peer, k) <= ALLOWED_RATIO;
    return passed;
}

static void print_lines(const bench *b, matrix A, const char *name, problem how, const tally *ours,
                        const tally *peer)
{
    for (task k = 0; k < TASKS; k++) {
        if (!(b->settings.tasks >> k & 1)) continue;
        printf("%-4s %-15s %6lld %-6s %-8s %-10s %5lld", type_name((int)A.type - DLU_F32), name,
               (long long)A.rows, mode_name((int)how.mode - DLU_NATIVE), arithmetic_name((int)how.arithmetic),
               task_name((int)k), (long long)ours->counts[k]);
        for (measure m = 0; m < MEASURES; m++)
            printf(" %9.3g %9.3g", error_in(ours, k, m), error_in(peer, k, m));
        const double ratio = ratio_of(ours, peer, k);
        printf(" %6.2f %9.2f %9.2f %s\n", ratio, 1e3 * ours->seconds, 1e3 * peer->seconds,
               !(ratio <= ALLOWED_RATIO)                                            ? "FAILED"
               : ours->counts[k] > 0 && isfinite(error_in(peer, k, BACKWARD_ERROR)) ? "ok"
                                                                                    : "unjudged");
    }
    fflush(stdout);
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
 * fixed vector, so two equally good libraries can differ by any factor on one matrix. A variant that misses
 * is therefore judged on more matrices, and on all of them. */
static void judge(bench *b, const arrays *a, const char *name, const char *path, int family)
{
    const settings *s = &b->settings;
    tally peer = {0}, ours[MAX_VARIANTS] = {0};
    bool is_done[MAX_VARIANTS] = {false};
    for (int64_t seeds = 1, left_to_do = b->variant_count; left_to_do > 0; seeds++) {
        load_matrix(a->A, path, family, seeds - 1);
        add_findings(&peer, run_tasks(a, b->peer, (problem){0}, s->tasks, s->columns));
        const bool is_last = seeds == s->seeds * MORE_SEEDS;
        for (int v = 0; v < b->variant_count; v++) {
            if (is_done[v]) continue;
            add_findings(&ours[v], run_tasks(a, &libdlu_contender, b->variants[v], s->tasks, s->columns));
            const bool passed = passes(b, &ours[v], &peer);
            is_done[v] = is_last || (seeds == s->seeds && passed);
            if (!is_done[v]) continue;
            print_lines(b, a->A, name, b->variants[v], &ours[v], &peer);
            b->has_failed |= !passed;
            left_to_do--;
        }
    }
}

static void judge_families(bench *b, dlu_type type)
{
    const arrays a = new_arrays(b->machine, type, b->settings.n, b->settings.tasks >> INVERTING & 1);
    for (int family = 0; family_name(family); family++)
        if (b->settings.families >> family & 1) judge(b, &a, family_name(family), NULL, family);
    free_arrays(&a);
}

static void judge_file(bench *b, dlu_type type, const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const market m = open_market(path);
    if (m.field == COMPLEX && !is_complex(type)) {
        printf("# %s is complex, and is skipped in type %s\n", name, type_name((int)type - DLU_F32));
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
    for (int mode = 0; mode_name(mode); mode++)
        for (int arithmetic = 0; arithmetic_name(arithmetic); arithmetic++) {
            if (!(b->settings.modes >> mode & 1) || !(b->settings.arithmetics >> arithmetic & 1)) continue;
            b->variants[b->variant_count++] = (problem){.mode = (dlu_mode)(DLU_NATIVE + mode),
                                                        .arithmetic = (dlu_arithmetic)arithmetic,
                                                        .block_size = b->settings.block_size};
            if (DLU_NATIVE + mode == DLU_CPU) break;
        }
}

int main(int argc, char **argv)
{
    const machine *gpu = open_gpu();
    bench b = {gpu ? gpu : &host_machine, gpu ? &cusolver_contender : &openblas_contender,
               .settings = read_settings(argc, argv, gpu != NULL)};
    list_variants(&b);
    b.machine->describe();
    printf("# libdlu %s; the peer is %s\n", dlu_version(), gpu ? "cuSOLVER" : "OpenBLAS");
    puts(
        "type matrix               n mode   arith.   routine    seeds  backward      peer      mean      peer"
        "   forward      peer  ratio  getrf_ms      peer verdict");
    for (int i = 0; type_name(i); i++) {
        if (!(b.settings.types >> i & 1)) continue;
        const dlu_type type = (dlu_type)(DLU_F32 + i);
        if (b.settings.families) judge_families(&b, type);
        for (char **path = b.settings.files; *path; path++) judge_file(&b, type, *path);
    }
    return b.has_failed;
}
