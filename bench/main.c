/* Runs every combination of the options. */
#include "measure.h"
#include "options.h"
#include "report.h"
#include "util.h"

#include <stdlib.h>

enum { USUAL_GEMM_DEPTH = 2048 };

typedef struct bench {
    const machine *machine;
    settings options;
    FILE *csv;
    bool saw_wrong_result;
} bench;

static problem problem_at(const settings *o, const int at[AXES])
{
    int64_t v[AXES];
    for (axis a = 0; a < AXES; a++) v[a] = o->values[a][at[a]];
    problem p = {(routine)v[ROUTINE],
                 (dlu_type)v[TYPE],
                 (dlu_mode)v[MODE],
                 (dlu_arithmetic)v[ARITHMETIC],
                 v[PIVOTING] != 0,
                 v[MATRIX] != 0,
                 (memory_kind)v[MEMORY],
                 (dlu_layout)v[LAYOUT],
                 v[PAD],
                 v[BLOCK],
                 v[SIZES],
                 o->columns[at[SIZES]],
                 DLU_NO_TRANS,
                 0,
                 v[CAP],
                 v[THREADS]};
    if (p.routine == GETRS) p.trans = (dlu_trans)v[TRANS];
    if (solves(p)) p.nrhs = v[NRHS] == NRHS_IS_N || p.routine == GETRI ? p.n : v[NRHS];
    if (p.routine == GEMM && p.block_size == 0) p.block_size = USUAL_GEMM_DEPTH;
    return p;
}

/* Steps through the axes first..last like an odometer. False once it is back at the start. */
static bool advance(const settings *o, int at[AXES], axis first, axis last)
{
    for (int a = (int)last; a >= (int)first; a--) {
        at[a] = (at[a] + 1) % o->counts[a];
        if (at[a]) return true;
    }
    return false;
}

static const contender *contender_of(const bench *b, peer p, problem posed)
{
    if (p == PEER_OPENBLAS) return posed.pivoting ? &openblas_contender : NULL;
    if (p == NO_PEER || b->machine == &host_machine) return NULL;
    if (p == PEER_MIXED)
        return posed.routine == SOLVE && !is_single(posed.type) && posed.pivoting &&
                       (posed.n + posed.padding) * posed.n <= INT32_MAX
                   ? &cusolver_mixed_contender
                   : NULL;
    return p == PEER_CUSOLVER ? &cusolver_contender : &cusolver_x_contender;
}

/* Of two interfaces to one library the faster stands, but a wrong result is never hidden. */
static void enter(const bench *b, const contender *c, const problem *problems, int count,
                  result (*lines)[LIBRARY_COUNT])
{
    if (!c) return;
    result *results = zeros(count, sizeof *results);
    measure(b->machine, c, problems, count, b->options.timing, results);
    for (int i = 0; i < count; i++) {
        result *kept = &lines[i][c->library];
        if (kept->seconds == 0 || results[i].wrong || (!kept->wrong && results[i].seconds < kept->seconds))
            *kept = results[i];
    }
    free(results);
}

/* Problems that share their matrix. */
static void run_problems(bench *b, const problem *problems, int count)
{
    result(*lines)[LIBRARY_COUNT] = zeros(count, sizeof *lines);
    if (problems->routine == GEMM) {
        lines[0][LIBDLU] = measure_gemm(b->machine, *problems);
    } else {
        enter(b, &libdlu_contender, problems, count, lines);
        for (int i = 0; i < b->options.counts[PEERS]; i++)
            enter(b, contender_of(b, (peer)b->options.values[PEERS][i], *problems), problems, count, lines);
    }
    for (int i = 0; i < count; i++) {
        report_line(b->csv, problems[i], lines[i]);
        for (library l = 0; l < LIBRARY_COUNT; l++) b->saw_wrong_result |= lines[i][l].wrong;
    }
    free(lines);
}

static void run_matrix(bench *b, int at[AXES])
{
    const settings *o = &b->options;
    const problem first = problem_at(o, at);
    if (solves(first) && first.m != first.n) return;
    if (first.ill_conditioned && (is_single(first.type) || !first.pivoting)) return;

    problem *problems = zeros((int64_t)o->counts[TRANS] * o->counts[NRHS], sizeof *problems);
    int count = 0;
    do problems[count++] = problem_at(o, at);
    while (solves(first) && first.routine != GETRI &&
           advance(o, at, first.routine == GETRS ? TRANS : NRHS, NRHS));
    const int together = factors(first) ? 1 : count; /* only getrs has factors to share */
    for (int i = 0; i < count; i += together) run_problems(b, problems + i, together);
    free(problems);
}

int main(int argc, char **argv)
{
    const machine *gpu = open_gpu();
    bench b = {.machine = gpu ? gpu : &host_machine, .options = read_options(argc, argv, gpu != NULL)};
    if (b.options.csv) b.csv = fopen(b.options.csv, "w");
    if (b.options.csv && !b.csv) die("cannot write %s", b.options.csv);

    report_header(b.csv, b.machine);
    int at[AXES] = {0};
    do run_matrix(&b, at);
    while (advance(&b.options, at, ROUTINE, SIZES));

    if (b.csv && fclose(b.csv) != 0) die("cannot write %s", b.options.csv);
    return b.saw_wrong_result;
}
