/* Each element of the factors crosses the link once, apart from the blocks on the diagonal. */
#include "lu/getrs.h"
#include "out_of_core.h"

/* B = T \ B, by panels of T's columns */
static void trsm_out_of_core(void *state, executor e, triangle T, matrix B)
{
    out_of_core *s = state;
    const int64_t n = B.rows;
    for (int64_t done = 0; done < n; done += s->panel_cols) {
        /* Part 1 is solved now. Part 2 lies below it in a lower triangle, and above it in an upper one. */
        const int64_t n1 = imin(s->panel_cols, n - done), n2 = n - done - n1;
        const int64_t first = T.upper ? 0 : done, at1 = T.upper ? n2 : 0, at2 = T.upper ? 0 : n1;
        const matrix panel = fetch_panel(s, block(T.square, first, first + at1, n1 + n2, n1));
        const matrix B1 = block(B, first + at1, 0, n1, B.cols), B2 = block(B, first + at2, 0, n2, B.cols);

        join_uploads(&s->staging);       /* the panel has arrived */
        follow_main_stream(&s->staging); /* the other panel buffer is free before it is filled */
        /* X1 = T11 \ B1;  B2 -= T21 X1 */
        trsm(e, (triangle){block(panel, at1, 0, n1, n1), T.upper, T.unit}, B1);
        gemm(e, B2, block(panel, at2, 0, n2, n1), B1);
        advance(&s->progress, (double)n1 * ((double)n1 / 2 + (double)n2) * (double)B.cols);
    }
}

void getrs_out_of_core(out_of_core *s, dlu_trans trans, matrix LU, pivots p, matrix B)
{
    const executor e = s->main;
    const int64_t unsolved = s->resident_B.rows;
    if (is_empty(s->resident_B))
        getrs_by(trsm_out_of_core, s, e, trans, LU, p, B);
    else
        trsm_out_of_core(s, e, factor_of(trans, block(LU, 0, 0, unsolved, unsolved), true), s->resident_B);
}
