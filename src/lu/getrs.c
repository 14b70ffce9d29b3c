#include "getrs.h"

static triangle part(triangle T, int64_t from, int64_t size)
{
    T.square = block(T.square, from, from, size, size);
    return T;
}

void trsm(executor e, triangle T, matrix B)
{
    if (is_empty(B)) return;
    if (is_trsm_leaf(e, T, B)) {
        trsm_leaf(e, T, B);
        return;
    }
    /* Part 1 is solved first: the top of a lower triangle, the bottom of an upper one. */
    const int64_t n = B.rows, cut = split_point(n);
    const int64_t at1 = T.upper ? cut : 0, n1 = T.upper ? n - cut : cut;
    const int64_t at2 = T.upper ? 0 : cut, n2 = n - n1;
    const matrix B1 = block(B, at1, 0, n1, B.cols), B2 = block(B, at2, 0, n2, B.cols);

    /* X1 = T11 \ B1;  X2 = T22 \ (B2 - T21 X1) */
    trsm(e, part(T, at1, n1), B1);
    gemm(e, B2, block(T.square, at2, at1, n2, n1), B1);
    trsm(e, part(T, at2, n2), B2);
}

void trsm_right(executor e, triangle T, matrix B)
{
    trsm(e, (triangle){transposed(T.square), !T.upper, T.unit}, transposed(B));
}

triangle factor_of(dlu_trans trans, matrix LU, bool upper)
{
    if (trans == DLU_NO_TRANS) return (triangle){LU, upper, .unit = !upper};
    matrix flipped = transposed(LU);
    flipped.conjugated = trans == DLU_CONJ_TRANS && is_complex(LU.type);
    return (triangle){flipped, upper, .unit = upper};
}

/* X = U \ (L \ (P B)), or P' (L' \ (U' \ B)) */
void getrs_by(triangle_solver *solve, void *state, executor e, dlu_trans trans, matrix LU, pivots p, matrix B)
{
    if (trans == DLU_NO_TRANS) permute_rows(e, B, p, FORWARD);
    solve(state, e, factor_of(trans, LU, false), B);
    solve(state, e, factor_of(trans, LU, true), B);
    if (trans != DLU_NO_TRANS) permute_rows(e, B, p, BACKWARD);
}

static void solve_whole(void *whole, executor e, triangle T, matrix permuted_part)
{
    (void)permuted_part;
    trsm(e, T, *(const matrix *)whole);
}

void getrs_partly_permuted(executor e, dlu_trans trans, matrix LU, pivots p, matrix B, int64_t permuted)
{
    if (!is_empty(B)) getrs_by(solve_whole, &B, e, trans, LU, p, left(B, permuted));
}

void getrs(executor e, dlu_trans trans, matrix LU, pivots p, matrix B)
{
    getrs_partly_permuted(e, trans, LU, p, B, B.cols);
}
