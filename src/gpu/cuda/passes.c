#include "device.h"
#include "kernels/auxiliary/launchers.h"
#include "tuning/careful.h"

static queue main_queue(const gpu *g) { return (queue){.stream = g->stream[MAIN_STREAM]}; }

void gpu_measure(gpu *g, extent *columns, scaled S)
{
    LAUNCH("measure", g, S.A, launch_measure(main_queue(g), column_sharers(g->profile, S.A), columns, S));
}

void gpu_convert(gpu *g, matrix to, conversion how, scaled from)
{
    LAUNCH("convert", g, to, launch_convert(main_queue(g), to, how, from));
}

void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise)
{
    const int sharers = column_sharers(g->profile, transposed(S.A));
    LAUNCH("residual", g, R, launch_subtract_with_sizes(main_queue(g), sharers, R, W, S, Y, is_precise));
}

void gpu_compare(gpu *g, backward_error *errors, matrix R, matrix W, const margin *margins)
{
    LAUNCH("compare", g, R,
           launch_compare(main_queue(g), column_sharers(g->profile, R), errors, R, W, margins));
}

void gpu_orthogonalize(gpu *g, matrix V, matrix Q, int64_t rows)
{
    LAUNCH("orthogonalize", g, V,
           launch_orthogonalize(main_queue(g), column_sharers(g->profile, V), V, Q, rows));
}

void gpu_overwrite(gpu *g, matrix A, blank pattern)
{
    LAUNCH("overwrite", g, A, launch_overwrite(main_queue(g), A, pattern));
}
