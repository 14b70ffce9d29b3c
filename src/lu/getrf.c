#include "getrf.h"

#include "getrs.h"
#include "tuning/emulation.h"

static void solve_top(executor e, matrix panel, matrix right)
{
    trsm(e, (triangle){top(panel, panel.cols), .unit = true}, top(right, panel.cols));
}

/* U12 = L11 \ (P A)12, for the columns `right` beside a factored panel */
static void solve_block_row(executor e, matrix panel, pivots p, matrix right)
{
    laswp(e, right, p);
    solve_top(e, panel, right);
}

/* A22 -= L21 U12 */
static void update(executor e, matrix panel, matrix right)
{
    gemm(e, below(right, panel.cols), below(panel, panel.cols), top(right, panel.cols));
}

void apply_panel(executor e, matrix panel, matrix right)
{
    solve_top(e, panel, right);
    update(e, panel, right);
}

void getrf_recursive(executor e, matrix A, pivots p)
{
    if (is_empty(A)) return;
    if (p.no_pivoting && A.rows > A.cols) { /* L21 = A21 / U11 */
        getrf_recursive(e, top(A, A.cols), p);
        trsm_right(e, (triangle){top(A, A.cols), .upper = true}, below(A, A.cols));
        return;
    }
    if (A.cols <= imin(A.rows, widest_leaf(e, A, p))) {
        factor_leaf(e, A, p);
        return;
    }
    const int64_t n1 = A.cols > A.rows ? A.rows : split_point(A.cols);
    const matrix A1 = left(A, n1), A2 = beyond(A, n1);
    const pivots p1 = some_pivots(p, 0, n1), p2 = some_pivots(p, n1, p.count - n1);

    getrf_recursive(e, A1, p1);
    solve_block_row(e, A1, p1, A2);
    update(e, A1, A2);
    getrf_recursive(e, below(A2, n1), p2);
    laswp(e, below(A1, n1), p2);
}

/* What the products of the panel in column j are likely to use. */
static dlu_arithmetic arithmetic_at(const getrf_setup *s, matrix A, int64_t j)
{
    const bool is_doubtful = j == 0 ? !starts_wide(A) : gpu_refuses_to_emulate(s->gpu);
    return is_doubtful ? DLU_NATIVE_ARITHMETIC : s->scratch->arithmetic;
}

/* The panel whose top left corner is A(j, j); empty at the end of the diagonal. */
static matrix panel_at(const getrf_setup *s, matrix A, pivots p, int64_t j)
{
    const matrix trailing = beyond(below(A, j), j);
    return left(trailing, panel_width(gpu_profile(s->gpu), arithmetic_at(s, A, j), s->mode, s->block_size,
                                      trailing, p.no_pivoting));
}

/* The panel stream updates and factors the next panel while the main stream updates all beyond it. */
void getrf_from_column(const getrf_setup *s, matrix A, pivots all, int64_t factored)
{
    const executor bulk = executor_of(s, MAIN_STREAM), ahead = executor_of(s, PANEL_STREAM);
    matrix panel = panel_at(s, A, all, factored);

    getrf_recursive(bulk, panel, some_pivots(all, factored, panel.cols));
    if (panel.cols == A.cols) return;
    for (int64_t j = factored; !is_empty(panel);) {
        const int64_t end = j + panel.cols;
        const pivots p = some_pivots(all, j, panel.cols);
        const matrix next_panel = panel_at(s, A, all, end), rows = below(A, j);
        const matrix next = left(beyond(rows, end), next_panel.cols), rest = beyond(rows, end + next.cols);
        const bottleneck slowest = s->mode == DLU_HYBRID
                                       ? NEITHER
                                       : bottleneck_at(gpu_profile(s->gpu), arithmetic_at(s, A, end), panel);
        /* A product can make the host wait, so the main stream gets its work before that. */
        const matrix early = left(rest, slowest == THE_PANEL ? 0 : rest.cols);

        gpu_wait(s->gpu, PANEL_STREAM, MAIN_STREAM); /* `next` has had the previous update */
        laswp(ahead, next, p), laswp(bulk, early, p);
        solve_top(ahead, panel, next), solve_top(bulk, panel, early);
        update(ahead, panel, next);
        if (slowest == THE_PANEL) {
            gpu_wait(s->gpu, MAIN_STREAM, PANEL_STREAM); /* for speed: it goes first */
            solve_block_row(bulk, panel, p, rest);
        }
        gpu_wait(s->gpu, MAIN_STREAM, PANEL_STREAM); /* for speed: a running gemm would delay the panel */
        laswp(slowest == THE_UPDATE ? ahead : bulk, left(rows, j), p);
        update(bulk, panel, rest);
        getrf_recursive(ahead, next_panel, some_pivots(all, end, next_panel.cols));
        gpu_wait(s->gpu, MAIN_STREAM, PANEL_STREAM); /* the next panel is factored */
        if (s->rows_are_final) s->rows_are_final(s->state, end);

        panel = next_panel;
        j = end;
    }
}

void getrf_on_gpu(const getrf_setup *s, matrix A, pivots p)
{
    if (is_empty(A)) return;
    if (p.no_pivoting || !pays_to_transpose(s->mode, A)) {
        getrf_from_column(s, A, p, 0);
        return;
    }
    gpu_transpose(executor_of(s, MAIN_STREAM).stream, A);
    getrf_from_column(s, transposed(A), p, 0);
    gpu_transpose(executor_of(s, MAIN_STREAM).stream, A);
}
