/* The inverse from a caller's factors: in place, or by solving X A = I. */
#include "lu/getri.h"
#include "routines.h"
#include "steps.h"
#include "tuning/careful.h"
#include "tuning/host.h"

typedef struct getri_call {
    matrix given, given_ipiv, info;
    matrix LU, ipiv;
    bool by_getrs;
    matrix spare;  /* for a panel, or for a second matrix */
    int64_t width; /* of a panel */
} getri_call;

/* getrs takes half as many flops again, but fewer launches, and works out of core. */
static bool lay_out(void *call, context *c, int fallback_level, lu_call *largest_step)
{
    getri_call *k = call;
    arena *a = &c->memory.for_call;
    const matrix A = k->given;
    k->by_getrs = a->on_device ? fallback_level == 0 && pays_to_invert_by_getrs(A) : c->mode != DLU_CPU;
    k->width = imin(inversion_width(a->on_device, A) >> fallback_level, A.rows);
    k->LU = take_if_needed(c, a, A);
    k->ipiv = take_if_needed(c, a, k->given_ipiv);
    /* cuBLAS is fastest with a row-major panel. */
    k->spare = k->by_getrs ? take_like(a, A)
                           : take_matrix(a, A.type, a->on_device ? DLU_ROW_MAJOR : A.layout,
                                         round_up(A.rows, 2), round_up(k->width, 2));
    *largest_step = solving(DLU_TRANS, k->LU, k->ipiv, transposed(k->LU));
    return k->width > 0;
}

static int32_t invert_in_place(const getri_call *k, const context *c)
{
    const int32_t info = find_info(c, k->LU, k->ipiv, k->info);
    step for_scratch;
    if (info != 0 || is_empty(k->LU) || !prepare_solve(&for_scratch, c, k->LU, k->ipiv, transposed(k->LU)))
        return info;
    getri(c, executor_in(&for_scratch), k->LU, (pivots){(int32_t *)k->ipiv.data, .count = k->ipiv.rows},
          k->spare, k->width);
    transfer(c, k->given, k->LU);
    return 0;
}

/* On the device the factors make way for the inverse at once, so that the host waits only once. */
static int32_t invert_by_getrs(const getri_call *k, const context *c)
{
    const bool makes_way = is_on_device(c) && k->LU.data == k->given.data;
    const matrix LU = makes_way ? k->spare : k->LU, X = makes_way ? k->LU : k->spare;
    step s;
    open_step(
        &s, c,
        (lu_call){.solves = true, .trans = DLU_TRANS, .operands = {LU, k->ipiv, transposed(X), k->info}});
    s.c.options.progress = c->options.progress;
    if (!place_step(&s)) return 0;

    transfer(c, LU, k->LU);
    overwrite(c, X, IDENTITY);
    const int32_t info = compute_step(&s);
    if (info == 0 || makes_way) transfer(c, k->given, info == 0 ? X : LU);
    return info;
}

static void run(void *call, context *c)
{
    const getri_call *k = call;
    transfer(c, k->LU, k->given);
    transfer(c, k->ipiv, k->given_ipiv);
    report_info(c->failure, (k->by_getrs ? invert_by_getrs : invert_in_place)(k, c), k->LU.rows);
}

void run_getri(context *c, matrix LU, matrix ipiv, matrix info)
{
    const memory_kind kind = locate(c, "LU", LU);
    locate(c, "ipiv", ipiv), locate(c, "info", info);
    run_steps(c, (routine_of_steps){&(getri_call){LU, ipiv, info, LU, .ipiv = ipiv},
                                    prefers_gpu(false, LU, kind, LU), EITHER_SIDE,
                                    is_empty(LU) ? NULL : lay_out, run});
}
