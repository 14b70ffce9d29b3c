/* Times the batched getrf and getrs beside cuBLAS's, or beside a loop over the single routines. */
#include "check.h"
#include "trial.h"
#include "util.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "usage: dlu_bench_batched [options] [NxCOUNT...]\n"
    "  --types sdcz       default: d\n"
    "  --nrhs K           default: 1\n"
    "  --trans N|T|C      default: N\n"
    "  --row-major        for libdlu; cuBLAS takes the same memory as column-major\n"
    "  --pointers         pass arrays of pointers, in device memory\n"
    "  --no-wait          libdlu leaves info on the device, as cuBLAS does\n"
    "  --memory KIND      device, pinned or pageable; cuBLAS takes only the first\n"
    "  --mode MODE        auto, native or cpu\n"
    "  --peer PEER        cublas, loop (over dlu_getrf and dlu_getrs) or none\n"
    "Times are in ms: the median of up to 9 blocking calls, after a warm-up. GB/s counts one read and one "
    "write of A\n"
    "for getrf, and one read for getrs. The residual is in units of n eps, from a sample of the members.\n";

static const char *const DEFAULT_SIZES[] = {"4x1000000", "8x1000000", "16x100000", "32x100000",
                                            "64x10000",  "128x4000",  "256x1000",  "512x200",
                                            "1024x50",   "2048x12",   NULL};
static const double WORST_RESIDUAL = 30;

typedef struct settings {
    trial common;
    const char *types;
    int64_t nrhs;
    memory_kind kind;
    const contender *peer;
} settings;

static matrix all_of(const trial *t, matrix first)
{
    return column_shape(first.type, first.rows * first.cols * t->count, 1);
}

static matrix new_members(const trial *t, memory_kind kind, matrix first)
{
    first.data = allocate_like(t->gpu, kind, all_of(t, first)).data;
    return first;
}

static matrix whole(const trial *t, matrix first)
{
    matrix all = all_of(t, first);
    all.data = first.data;
    return all;
}

static void **new_list(const trial *t, matrix first)
{
    const matrix shape = column_shape(DLU_F64, t->count, 1);
    const matrix here = allocate_like(t->gpu, PAGEABLE, shape), there = allocate_like(t->gpu, DEVICE, shape);
    for (int64_t k = 0; k < t->count; k++) ((char **)here.data)[k] = nth(first, k).data;
    t->gpu->copy(there, here);
    free(here.data);
    return (void **)there.data;
}

static trial open_trial(const settings *s, dlu_type type, int64_t n, int64_t count)
{
    trial t = s->common;
    const matrix A = {NULL, n, n, n, type, t.options.layout, false};
    const matrix B = packed_like((matrix){NULL, n, s->nrhs, 0, type, t.options.layout, false}, NULL, 1);
    t.count = count;
    t.A = new_members(&t, s->kind, A), t.given_A = new_members(&t, DEVICE, A);
    t.B = new_members(&t, s->kind, B), t.given_B = new_members(&t, DEVICE, B);
    t.gpu->fill(whole(&t, t.given_A), 1);
    t.gpu->fill(whole(&t, t.given_B), 2);
    t.list_A = new_list(&t, t.A), t.list_B = new_list(&t, t.B);
    t.ipiv = t.gpu->allocate(s->kind, (size_t)(n * count) * sizeof *t.ipiv);
    t.info = t.gpu->allocate(s->kind, (size_t)count * sizeof *t.info);
    return t;
}

static void close_trial(const trial *t, memory_kind kind)
{
    void *const placed[] = {t->A.data, t->B.data, t->ipiv, t->info};
    void *const on_device[] = {t->given_A.data, t->given_B.data, (void *)t->list_A, (void *)t->list_B};
    for (int i = 0; i < 4; i++) t->gpu->release(kind, placed[i]), t->gpu->release(DEVICE, on_device[i]);
}

/* Each call starts from the given input. */
static double milliseconds(const trial *t, void (*run)(const trial *t), matrix input, matrix given)
{
    enum { MAX_CALLS = 9 };
    double times[1 + MAX_CALLS], spent = 0;
    int calls = 0;
    for (; calls <= MAX_CALLS && spent < 40; calls++) {
        t->gpu->copy(whole(t, input), whole(t, given));
        t->gpu->synchronize();
        const double start = seconds_now();
        run(t);
        t->gpu->synchronize();
        times[calls] = 1e3 * (seconds_now() - start);
        if (calls > 0) spent += times[calls];
    }
    sort_times(times + 1, (size_t)calls - 1);
    return times[calls / 2];
}

typedef struct timing {
    double factor, solve;
} timing;

static timing time_contender(const trial *t, const contender *c)
{
    if (!c) return (timing){0};
    const double factor = milliseconds(t, c->factor, t->A, t->given_A);
    return (timing){factor, milliseconds(t, c->solve, t->B, t->given_B)};
}

static double sampled_residual(const trial *t)
{
    const int64_t samples = t->A.rows <= 128 ? 16 : 2;
    const matrix placed[] = {t->given_A, t->given_B, t->B};
    matrix here[3];
    double worst = 0;
    for (int64_t sample = 0; sample < samples; sample++) {
        for (int i = 0; i < 3; i++) {
            here[i] = allocate_like(t->gpu, PAGEABLE, placed[i]);
            t->gpu->copy(here[i], nth(placed[i], (t->count - 1) * sample / (samples - 1)));
        }
        worst = worse(worst, scaled_residual(t->trans, here[0], here[1], here[2]));
        for (int i = 0; i < 3; i++) free(here[i].data);
    }
    return worst;
}

static bool compare(const settings *s, char letter, const char *size)
{
    char *end = NULL;
    const int64_t n = strtoll(size, &end, 10), count = *end == 'x' ? strtoll(end + 1, &end, 10) : 0;
    if (n < 1 || count < 1 || count > INT32_MAX || *end)
        die("%s is not a size and a count, such as 32x1000", size);

    const trial t = open_trial(s, (dlu_type)(DLU_F32 + strcspn("sdcz", (char[]){letter, '\0'})), n, count);
    const timing peer = time_contender(&t, s->peer), own = time_contender(&t, &batched_dlu);
    const double residual = sampled_residual(&t), megabytes = 1e-6 * (double)bytes_of(all_of(&t, t.A));
    printf("%c %14s | %8.3f %8.3f %6.2f %5.0f | %8.3f %8.3f %6.2f %5.0f | %8.2g%s\n", letter, size,
           own.factor, peer.factor, peer.factor / own.factor, 2 * megabytes / own.factor, own.solve,
           peer.solve, peer.solve / own.solve, megabytes / own.solve, residual,
           residual <= WORST_RESIDUAL ? "" : " WRONG");
    fflush(stdout);
    close_trial(&t, s->kind);
    return residual <= WORST_RESIDUAL;
}

/* The place of `word` among three. */
static int one_of_three(const char *word, const char *first, const char *second, const char *third)
{
    const char *const words[] = {first, second, third};
    for (int i = 0; i < 3; i++)
        if (strcmp(word, words[i]) == 0) return i;
    die("%s is not %s, %s or %s", word, first, second, third);
}

static settings read_settings(int argc, char **argv)
{
    const struct option flags[] = {{"types", 1, NULL, 't'},
                                   {"nrhs", 1, NULL, 'k'},
                                   {"trans", 1, NULL, 'o'},
                                   {"row-major", 0, NULL, 'r'},
                                   {"pointers", 0, NULL, 'p'},
                                   {"memory", 1, NULL, 'm'},
                                   {"mode", 1, NULL, 'd'},
                                   {"peer", 1, NULL, 'v'},
                                   {"no-wait", 0, NULL, 'n'},
                                   {"help", 0, NULL, 'h'},
                                   {0}};
    const contender *const peers[] = {&batched_cublas, &looped_dlu, NULL};
    settings s = {{.options = DLU_OPTIONS_INIT, .trans = DLU_NO_TRANS}, "d", 1, DEVICE, peers[0]};
    for (int flag = 0; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) switch (flag) {
        case 't': s.types = optarg; break;
        case 'k': s.nrhs = strtoll(optarg, NULL, 10); break;
        case 'o': s.common.trans = (dlu_trans) "NTC"[one_of_three(optarg, "N", "T", "C")]; break;
        case 'r': s.common.options.layout = DLU_ROW_MAJOR; break;
        case 'n': s.common.options.no_wait = 1; break;
        case 'p': s.common.by_pointers = true; break;
        case 'm':
            s.kind =
                (memory[]){DEVICE, PINNED, PAGEABLE}[one_of_three(optarg, "device", "pinned", "pageable")];
            break;
        case 'd':
            s.common.options.mode =
                (dlu_mode[]){DLU_AUTO, DLU_NATIVE, DLU_CPU}[one_of_three(optarg, "auto", "native", "cpu")];
            break;
        case 'v': s.peer = peers[one_of_three(optarg, "cublas", "loop", "none")]; break;
        default: fputs(USAGE, flag == 'h' ? stdout : stderr), exit(flag == 'h' ? 0 : 2);
        }
    if (s.nrhs < 1 || s.types[strspn(s.types, "sdcz")]) die("--nrhs must be positive, and --types from sdcz");
    if (s.kind != DEVICE && s.common.by_pointers) die("--pointers needs device memory");
    if (s.kind != DEVICE && s.peer == &batched_cublas) s.peer = NULL;
    return s;
}

int main(int argc, char **argv)
{
    settings s = read_settings(argc, argv);
    s.common.gpu = open_gpu();
    if (!s.common.gpu) die("this benchmark needs an NVIDIA GPU");
    if (dlu_create(&s.common.handle, DLU_CURRENT_DEVICE) != DLU_OK) die("%s", dlu_last_error(NULL));

    s.common.gpu->describe();
    printf("#%15s | %8s %8s %6s %5s | %8s %8s %6s %5s | %8s\n", "n x count", "getrf", "peer", "ratio", "GB/s",
           "getrs", "peer", "ratio", "GB/s", "residual");
    bool is_right = true;
    for (const char *letter = s.types; *letter; letter++)
        for (const char *const *size = optind < argc ? (const char *const *)argv + optind : DEFAULT_SIZES;
             *size; size++)
            is_right &= compare(&s, *letter, *size);
    dlu_destroy(s.common.handle);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
