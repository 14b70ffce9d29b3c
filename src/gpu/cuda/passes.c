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

void gpu_convert_each(gpu *g, const assignment *list, int count)
{
    matrix largest = {0};
    for (int k = 0; k < count; k++)
        if (list[k].to.rows * list[k].to.cols > largest.rows * largest.cols) largest = list[k].to;
    if (is_tiny_pass(largest))
        LAUNCH("convert", g, largest, launch_convert_each(main_queue(g), list, count));
    else
        for (int k = 0; k < count; k++) gpu_convert(g, list[k].to, list[k].how, list[k].from);
}

void gpu_gather_rows(gpu *g, matrix to, matrix from, const int32_t *rows)
{
    LAUNCH("gather", g, to, launch_gather_rows(main_queue(g), to, from, rows));
}

void gpu_subtract_with_sizes(gpu *g, matrix R, matrix W, scaled S, matrix Y, bool is_precise)
{
    const int sharers = column_sharers(g->profile, transposed(S.A));
    LAUNCH("residual", g, R, launch_subtract_with_sizes(main_queue(g), sharers, R, W, S, Y, is_precise));
}

void gpu_assess(gpu *g, assessment out, matrix R, matrix W, matrix Y, const margin *margins)
{
    LAUNCH("assess", g, R,
           launch_assess(main_queue(g), column_sharers(g->profile, R), out, R, W, Y, margins));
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
