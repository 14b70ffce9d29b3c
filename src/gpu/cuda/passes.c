#include "device.h"
#include "kernels/auxiliary/launchers.h"
#include "ranges.h"
#include "tuning/careful.h"

static queue main_queue(const gpu *g) { return (queue){.stream = g->stream[MAIN_STREAM]}; }

void gpu_measure(gpu *g, extent *columns, scaled S)
{
    RANGE("measure");
    if (proceeds(g, S.A))
        cuda_ok(g, launch_measure(main_queue(g), column_sharers(g->profile, S.A), columns, S), "measuring");
}

void gpu_convert(gpu *g, matrix to, conversion how, scaled from)
{
    RANGE("convert");
    if (proceeds(g, to)) cuda_ok(g, launch_convert(main_queue(g), to, how, from), "converting");
}

void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise)
{
    RANGE("residual");
    const int sharers = column_sharers(g->profile, transposed(S.A));
    if (proceeds(g, R))
        cuda_ok(g, launch_subtract_with_sizes(main_queue(g), sharers, R, W, S, Y, is_precise),
                "forming a residual");
}

void gpu_compare(gpu *g, backward_error *errors, matrix R, matrix W, const margin *margins)
{
    if (proceeds(g, R))
        cuda_ok(g, launch_compare(main_queue(g), column_sharers(g->profile, R), errors, R, W, margins),
                "judging a residual");
}

void gpu_orthogonalize(gpu *g, matrix V, matrix Q, int64_t rows)
{
    if (proceeds(g, V))
        cuda_ok(g, launch_orthogonalize(main_queue(g), column_sharers(g->profile, V), V, Q, rows),
                "orthogonalizing");
}

void gpu_overwrite(gpu *g, matrix A, blank pattern)
{
    if (proceeds(g, A)) cuda_ok(g, launch_overwrite(main_queue(g), A, pattern), "clearing a factor");
}
