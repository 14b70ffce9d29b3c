/* The matrix is made and checked on the host, since it may be too large for the GPU. */
#include "measure.h"
#include "options.h"
#include "report.h"
#include "util.h"

#include <stdlib.h>

enum { REHEARSAL = 8192 };

/* The calls share one matrix and libdlu's workspace. */
static bool time_calls(settings *s)
{
    const timing once = {.first_call = true};
    contender libdlu = libdlu_contender;
    libdlu.end = NULL;

    const int count = s->of[ROUTINE].count * s->of[ARITHMETIC].count * s->of[CAP].count;
    problem *problems = zeros(count, sizeof *problems);
    result *results = zeros(count, sizeof *results);
    for (int i = 0; i < count; i++, advance(s, BIT(ROUTINE) | BIT(ARITHMETIC) | BIT(CAP))) {
        problems[i] = current_problem(s);
        problems[i].nrhs = solves(problems[i]);
    }
    const int64_t n = imin(problems->n, REHEARSAL);
    const problem rehearsal = {GESV,   problems->type, .pivoting = true,      .memory = PAGEABLE,
                               .m = n, .n = n,         .trans = DLU_NO_TRANS, .nrhs = 1};
    measure(&host_machine, &libdlu, &rehearsal, 1, once, results); /* starts the GPU */
    measure(&host_machine, &libdlu, problems, count, once, results);

    bool wrong = false;
    for (int i = 0; i < count; i++) wrong |= report(problems[i], (result[LIBRARY_COUNT]){results[i]});
    free(problems);
    free(results);
    return wrong;
}

static int run(settings *s)
{
    bool wrong = false;
    do wrong |= time_calls(s);
    while (advance(s, BIT(TYPE) | BIT(SIZES)));
    return wrong;
}

const subcommand large_subcommand = {
    "large", "Times libdlu on a pageable matrix that need not fit on the GPU.",
    "Each call is timed once, after one of n = 8192 at most has started the GPU.",
    .uses = {[ROUTINE] = {"gesv,getrf", .takes = "gesv,getrf"},
             [TYPE] = {.initial = "d"},
             [ARITHMETIC] = {.initial = "fastest"},
             [CAP] = {"0", .note = "libdlu's max_device_bytes; 0 is none."},
             [SIZES] = {.initial = "16384"}},
    .run = run};
