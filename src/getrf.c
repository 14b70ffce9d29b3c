#include "getrf.h"

#include "getrs.h"

/* U12 = L11 \ (P A)12, for the columns `right` beside a factored panel */
static void solve_block_row(worker w, matrix panel, pivots p, matrix right)
{
    swap_rows(w, right, p);
    solve_triangle(w, (triangle){top(panel, panel.cols), .unit = true}, top(right, panel.cols));
}

/* A22 -= L21 U12 */
static void update(worker w, matrix panel, matrix right)
{
    subtract_product(w, below(right, panel.cols), below(panel, panel.cols), top(right, panel.cols));
}

void getrf_recursive(worker w, matrix A, pivots p)
{
    if (is_empty(A)) return;
    if (A.cols <= least(A.rows, widest_leaf(w, A))) {
        factor_leaf(w, A, p);
        return;
    }
    const int64_t n1 = A.cols > A.rows ? A.rows : split_point(A.cols);
    const matrix A1 = left(A, n1), A2 = beyond(A, n1);
    const pivots p1 = some_pivots(p, 0, n1), p2 = some_pivots(p, n1, p.count - n1);

    getrf_recursive(w, A1, p1);
    solve_block_row(w, A1, p1, A2);
    update(w, A1, A2);
    getrf_recursive(w, below(A2, n1), p2);
    swap_rows(w, below(A1, n1), p2);
}

static void factor_panel_on_cpu(const getrf_setup *s, worker w, matrix panel, pivots p)
{
    const matrix copy = packed_like(panel, s->host_panel, 1);
    const pivots found = {s->host_pivots + p.first, p.count, p.first};

    gpu_copy(w.gpu, w.lane, copy, panel);
    gpu_finish(w.gpu, w.lane);
    if (has_failed(s->failure)) return;
    getrf_recursive(THE_CPU, copy, found);
    gpu_copy(w.gpu, w.lane, panel, copy);
    gpu_copy(w.gpu, w.lane, words(p.data, p.count), words(found.data, found.count));
}

static void factor_panel(const getrf_setup *s, worker w, matrix panel, pivots p)
{
    if (is_empty(panel)) return;
    s->mode == DLU_HYBRID ? factor_panel_on_cpu(s, w, panel, p) : getrf_recursive(w, panel, p);
}

/* The panel whose top left corner is A(j, j); empty at the end of the diagonal. */
static matrix panel_at(const getrf_setup *s, matrix A, int64_t j)
{
    const matrix trailing = beyond(below(A, j), j);
    return left(trailing, panel_width(gpu_describe(s->gpu), s->mode, s->block_size, trailing));
}

/* The panel lane updates and factors the next panel while the main lane updates all that lies beyond it. */
static void factor_with_look_ahead(const getrf_setup *s, matrix A, pivots all)
{
    const worker bulk = {s->gpu, MAIN_LANE}, ahead = {s->gpu, PANEL_LANE};
    matrix panel = panel_at(s, A, 0);

    factor_panel(s, bulk, panel, some_pivots(all, 0, panel.cols));
    if (panel.cols == A.cols) return;
    for (int64_t j = 0; !is_empty(panel);) {
        const int64_t end = j + panel.cols;
        const pivots p = some_pivots(all, j, panel.cols);
        const matrix next_panel = panel_at(s, A, end), rows = below(A, j);
        const matrix next = left(beyond(rows, end), next_panel.cols), rest = beyond(rows, end + next.cols);
        const bottleneck slowest = bottleneck_at(gpu_describe(s->gpu), panel);

        gpu_wait(s->gpu, PANEL_LANE, MAIN_LANE); /* `next` has had the previous update */
        solve_block_row(ahead, panel, p, next);
        update(ahead, panel, next);
        if (slowest == THE_PANEL)
            gpu_wait(s->gpu, MAIN_LANE, PANEL_LANE); /* for speed: keep out of its way */
        solve_block_row(bulk, panel, p, rest);
        gpu_wait(s->gpu, MAIN_LANE, PANEL_LANE); /* for speed: a running product keeps the panel waiting */
        swap_rows(slowest == THE_UPDATE ? ahead : bulk, left(rows, j), p);
        update(bulk, panel, rest);
        factor_panel(s, ahead, next_panel, some_pivots(all, end, next_panel.cols));
        gpu_wait(s->gpu, MAIN_LANE, PANEL_LANE); /* the next panel is factored */

        panel = next_panel;
        j = end;
    }
}

void getrf_on_gpu(const getrf_setup *s, matrix A, pivots p)
{
    if (is_empty(A)) return;
    if (!pays_to_transpose(s->mode, A)) {
        factor_with_look_ahead(s, A, p);
        return;
    }
    gpu_transpose(s->gpu, MAIN_LANE, A);
    factor_with_look_ahead(s, transposed(A), p);
    gpu_transpose(s->gpu, MAIN_LANE, A);
}
