/* The default subcommand, which times one routine at a time beside its peers. */
#include "measure.h"
#include "options.h"
#include "report.h"
#include "util.h"

#include <stdlib.h>

enum { USUAL_GEMM_DEPTH = 2048 };

/* Without the options that do not apply to the routine. */
static problem problem_at(const settings *s)
{
    problem p = current_problem(s);
    if (p.routine != GETRS) p.trans = DLU_NO_TRANS;
    if (p.routine == GETRI) p.nrhs = p.n;
    if (!solves(p)) p.nrhs = 0;
    if (p.routine == GEMM && p.block_size == 0) p.block_size = USUAL_GEMM_DEPTH;
    return p;
}

static const contender *contender_of(const settings *s, peer_id p, problem posed)
{
    if (p == PEER_OPENBLAS) return posed.pivoting ? &openblas_contender : NULL;
    if (p == NO_PEER || s->machine == &host_machine) return NULL;
    if (p == PEER_MIXED)
        return posed.routine == SOLVE && !is_single(posed.type) && posed.pivoting &&
                       (posed.n + posed.padding) * posed.n <= INT32_MAX
                   ? &cusolver_mixed_contender
                   : NULL;
    return p == PEER_CUSOLVER ? &cusolver_contender : &cusolver_x_contender;
}

/* Of two interfaces to one library the faster stands, but a wrong result is never hidden. */
static void enter(const settings *s, const contender *c, const problem *problems, int count,
                  result (*lines)[LIBRARY_COUNT])
{
    if (!c) return;
    result *results = zeros(count, sizeof *results);
    measure(s->machine, c, problems, count, (timing){s->budget, s->of[FIRST_CALL].count > 0}, results);
    for (int i = 0; i < count; i++) {
        result *kept = &lines[i][c->library];
        if (kept->seconds == 0 || results[i].wrong || (!kept->wrong && results[i].seconds < kept->seconds))
            *kept = results[i];
    }
    free(results);
}

/* Problems that share their matrix. Returns whether a result is wrong, like run_matrix. */
static bool run_problems(const settings *s, const problem *problems, int count)
{
    result(*lines)[LIBRARY_COUNT] = zeros(count, sizeof *lines);
    if (problems->routine == GEMM) {
        lines[0][LIBDLU] = measure_gemm(s->machine, *problems);
    } else {
        enter(s, &libdlu_contender, problems, count, lines);
        for (int i = 0; i < s->of[PEERS].count; i++)
            enter(s, contender_of(s, (peer_id)s->of[PEERS].values[i], *problems), problems, count, lines);
    }
    bool wrong = false;
    for (int i = 0; i < count; i++) wrong |= report(problems[i], lines[i]);
    free(lines);
    return wrong;
}

static bool run_matrix(settings *s)
{
    const problem first = problem_at(s);
    if (solves(first) && first.m != first.n) return false;
    if (first.ill_conditioned && (is_single(first.type) || !first.pivoting)) return false;

    problem *problems = zeros((int64_t)s->of[TRANS].count * s->of[NRHS].count, sizeof *problems);
    int count = 0;
    do problems[count++] = problem_at(s);
    while (solves(first) && first.routine != GETRI &&
           advance(s, first.routine == GETRS ? BIT(TRANS) | BIT(NRHS) : BIT(NRHS)));
    const int together = factors(first) ? 1 : count; /* only getrs has factors to share */
    bool wrong = false;
    for (int i = 0; i < count; i += together) wrong |= run_problems(s, problems + i, together);
    free(problems);
    return wrong;
}

static int run(settings *s)
{
    bool wrong = false;
    do wrong |= run_matrix(s);
    while (advance(s, ALL_BEFORE(TRANS)));
    return wrong;
}

const subcommand routines_subcommand = {
    "routines", "Times libdlu beside cuSOLVER and OpenBLAS.",
    "The peers' solve is getrf and getrs, and cuSOLVER's getri is getrs on the identity. The peer cusolver "
    "is\n"
    "the typed interface where that fits, and cusolver-x the 64-bit one; of both, the faster is shown.\n"
    "With --first-call, only the first row is a process's first, and CUDA and cuBLAS are started before it.",
    .uses = {[ROUTINE] = {"getrf", .note = "gemm is the BLAS's sustained rate."},
             [TYPE] = {.initial = "d"},
             [MODE] = {"native", .without_gpu = "cpu"},
             [ARITHMETIC] = {.initial = "fastest"},
             [PIVOTING] = {"on", .note = "off gives A a dominant diagonal, and cuSOLVER no ipiv."},
             [MATRIX] = {"random",
                         .note = "ill has rcond near 1e-12, and runs only in d and z, with pivoting."},
             [MEMORY] = {"device", .without_gpu = "pageable"},
             [LAYOUT] = {"col", .note = "The peers always run column-major."},
             [PAD] = {"0", .note = "Elements that are added to lda."},
             [BLOCK] = {"0", .note = "0 is libdlu's choice. For gemm it is the depth, and 0 is 2048."},
             [CAP] = {"0", .note = "libdlu's max_device_bytes; 0 is none."},
             [THREADS] = {"0", .note = "libdlu's threads; 0 is its choice."},
             [SIZES] = {"256,1024,4096", NULL, "N,MxN,random:COUNT:LOW:HIGH[:SEED]",
                        "Only getrf and gemm run MxN."},
             [TRANS] = {"N", .note = "For getrs."},
             [NRHS] = {.initial = "1"},
             [PEERS] = {"cusolver,cusolver-x,dsgesv,openblas",
                        .note = "dsgesv is cuSOLVER's DSgesv or ZCgesv, for solve."},
             [BUDGET] = {"0.15", .note = "For a library's repeats, of which there are 1 to 201."},
             [FIRST_CALL] = {"", .note = "Times the handle, the workspace and one call, with no warm-up."}},
    .run = run};
