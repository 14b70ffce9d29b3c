#include "contender.h"
#include "util.h"

#include <stdio.h>

static dlu_handle *handle;

static void begin(const trial *t)
{
    (void)t;
    if (!handle) handle = new_handle();
}

static dlu_status call(const trial *t)
{
    const problem p = t->problem;
    const matrix A = t->A.given, B = t->B.given;
    int32_t *ipiv = (int32_t *)t->ipiv.given.data;
    const dlu_options *options = DLU_WITH(.mode = p.mode, .layout = p.layout, .block_size = p.block_size,
                                          .max_device_bytes = (uint64_t)p.cap_mib << 20, .threads = p.threads,
                                          .arithmetic = p.arithmetic, .no_pivoting = !p.pivoting);

    if (p.routine == GETRF) return dlu_getrf(handle, p.type, p.m, p.n, A.data, A.ld, ipiv, NULL, options);
    if (p.routine == GETRS)
        return dlu_getrs(handle, p.type, p.trans, p.n, p.nrhs, A.data, A.ld, ipiv, B.data, B.ld, NULL,
                         options);
    if (p.routine == SOLVE)
        return dlu_solve(handle, p.type, p.trans, p.n, p.nrhs, A.data, A.ld, B.data, B.ld, B.data, B.ld,
                         t->report, options);
    if (p.routine == GETRI) return dlu_getri(handle, p.type, p.n, B.data, B.ld, ipiv, NULL, options);
    return dlu_gesv(handle, p.type, p.n, p.nrhs, A.data, A.ld, ipiv, B.data, B.ld, NULL, options);
}

static bool run(const trial *t)
{
    const dlu_status status = call(t);
    /* A random matrix can be singular to single precision. Its line shows rcond, and X is checked as ever. */
    const bool is_unlucky =
        status == DLU_INACCURATE && is_single(t->problem.type) && t->report->rcond <= 0x1p-24;
    if (status == DLU_OK || is_unlucky) return true;
    fprintf(stderr, "libdlu: %s: %s\n", dlu_status_string(status), dlu_last_error(handle));
    return false;
}

/* Leaves the memory to the peers. */
static void end(void) { dlu_trim(handle); }

const contender libdlu_contender = {.library = LIBDLU, .begin = begin, .run = run, .end = end};
