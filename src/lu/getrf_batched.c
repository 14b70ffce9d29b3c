/* The recursion of getrf_recursive, with each step taken by all the members at once. */
#include "getrf_batched.h"

#include "tuning/batched.h"
#include "tuning/gpu.h"

static batch tops(batch A, int64_t k) { return blocks_of(A, 0, 0, k, A.shape.cols); }
static batch bottoms(batch A, int64_t k) { return blocks_of(A, k, 0, A.shape.rows - k, A.shape.cols); }
static batch lefts(batch A, int64_t k) { return blocks_of(A, 0, 0, A.shape.rows, k); }
static batch rights(batch A, int64_t k) { return blocks_of(A, 0, k, A.shape.rows, A.shape.cols - k); }

static batch_pivots some_of_each(batch_pivots p, int64_t from, int64_t count)
{
    return (batch_pivots){some_pivots(p.of_first, from, count), p.stride};
}

/* U12 = L11 \ A12;  A22 -= L21 U12 */
static void apply_panels(batch_executor e, batch panel, batch right)
{
    const int64_t n = panel.shape.cols;
    if (n <= MEMBER_TRSM_ROWS) {
        gpu_trsm_batched(e.stream, tops(panel, n), tops(right, n));
    } else {
        const int64_t n1 = split_point(n);
        apply_panels(e, lefts(tops(panel, n), n1), tops(right, n));
        apply_panels(e, rights(bottoms(tops(panel, n), n1), n1), bottoms(tops(right, n), n1));
    }
    gpu_gemm_batched(e.stream, bottoms(right, n), bottoms(panel, n), tops(right, n), e.lists);
}

bool needs_products(batch A) { return !is_empty(A.shape) && A.shape.cols > member_leaf_width(A); }

void getrf_batched(batch_executor e, batch A, batch_pivots p, batch_info out)
{
    if (!needs_products(A)) {
        gpu_getrf_batched(e.stream, A, p, out);
        return;
    }
    const int64_t n1 = A.shape.cols > A.shape.rows ? A.shape.rows : split_point(A.shape.cols);
    const batch A1 = lefts(A, n1), A2 = rights(A, n1);
    const batch_pivots p1 = some_of_each(p, 0, n1), p2 = some_of_each(p, n1, p.of_first.count - n1);

    getrf_batched(e, A1, p1, out);
    gpu_laswp_batched(e.stream, A2, p1);
    apply_panels(e, A1, A2);
    if (p2.of_first.count == 0) return;
    getrf_batched(e, bottoms(A2, n1), p2, out);
    gpu_laswp_batched(e.stream, bottoms(A1, n1), p2);
}
