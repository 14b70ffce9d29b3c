/* The work that DLU_CPU shares among as many threads as OpenBLAS has. */
#include "support/suite.h"

void openblas_set_num_threads(int count);
int openblas_get_num_threads(void);

/* Only for the call, since ThreadSanitizer cannot follow the products that check the result. */
static uint64_t run_as_on(int cores, problem *p)
{
    const int usual = openblas_get_num_threads();
    openblas_set_num_threads(cores);
    run_problem(p);
    openblas_set_num_threads(usual);
    return fingerprint(p);
}

static void check_as_on(int cores, problem p)
{
    open_problem(&p);
    const uint64_t usual = run_as_on(cores, &p);
    verify(&p);
    p.options.threads = 1;
    CHECK(run_as_on(cores, &p) == usual);
    close_problem(&p);
}

/* Last panels that are tiny or end within a tile, with rows below them or columns beside them. */
static void ragged_edges(problem p)
{
    const int64_t shapes[][2] = {{289, 289}, {193, 700}, {700, 193}, {335, 336}, {336, 335}, {320, 323}};
    for (int i = 0; i < COUNT(shapes); i++)
        check_as_on(i % 2 ? 2 : 8, factoring(p, shapes[i][0], shapes[i][1]));
}

static void ties_and_tiny_pivots(problem p)
{
    const double scale = tiny(p.type);
    p.entries = tied_entries;
    check_as_on(8, factoring(p, 400, 400));
    p.context = &scale;
    check_as_on(8, factoring(p, 200, 230));
}

/* Short first pieces and strips, groups of columns that end within a vector, and products for one column. */
static void shared_solves(problem p)
{
    const int64_t shapes[][2] = {{1540, 1}, {577, 2}, {520, 5}, {320, 37}, {191, 100}, {1050, 17}};
    for (int i = 0; i < COUNT(shapes); i++) {
        p.trans = TRANSES[(i + p.variant) % COUNT(TRANSES)];
        check_as_on(8, solving(p, GETRS, shapes[i][0], shapes[i][1]));
    }
}

static const test TESTS[] = {{"blocks/ragged_edges", ragged_edges, CPU_ALONE},
                             {"blocks/ties_and_tiny_pivots", ties_and_tiny_pivots, CPU_ALONE},
                             {"blocks/shared_solves", shared_solves, CPU_ALONE}};
REGISTER(TESTS)
