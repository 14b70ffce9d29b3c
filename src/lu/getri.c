#include "getri.h"

#include "getrs.h"
#include "runtime/passes.h"

/* Returns a copy of a panel of the factors, whose place the inverse takes. */
static matrix take_out(const context *c, matrix panel, matrix buffer, blank pattern)
{
    matrix copy = panel;
    copy.layout = buffer.layout;
    copy = packed_like(copy, buffer.data, 2);
    convert(c, copy, ASSIGN, unscaled(panel));
    overwrite(c, panel, pattern);
    return copy;
}

void getri(const context *c, executor e, matrix LU, pivots p, matrix buffer, int64_t width)
{
    const int64_t n = LU.rows;

    /* U becomes Y, where Y U = I, by panels of U's rows. */
    for (int64_t k = 0; k < n && is_sound(c); k += width) {
        const int64_t b = imin(width, n - k);
        const matrix Y = block(LU, 0, k, k + b, n - k), Y1 = left(Y, b), Y2 = beyond(Y, b);
        const matrix U = take_out(c, below(Y, k), buffer, IDENTITY), U11 = left(U, b), U12 = beyond(U, b);

        /* Y1 = Y1 / U11;  Y2 -= Y1 U12 */
        trsm_right(e, (triangle){U11, .upper = true}, Y1);
        gemm(e, Y2, Y1, U12);

        /* L11 left with U11, and goes back. */
        overwrite(c, U11, ZERO_UPPER_PART);
        convert(c, below(Y1, k), ADD, unscaled(U11));
    }

    /* L and Y become X, where X L = Y, by panels of L's columns from the last. */
    for (int64_t k = (n - 1) / width * width; k >= 0 && is_sound(c); k -= width) {
        const int64_t b = imin(width, n - k);
        const matrix X1 = left(beyond(LU, k), b), X2 = beyond(LU, k + b);
        const matrix L = take_out(c, below(X1, k), buffer, ZERO_BELOW_DIAGONAL);

        /* X1 = (Y1 - X2 L21) / L11 */
        gemm(e, X1, X2, below(L, b));
        trsm_right(e, (triangle){top(L, b), .unit = true}, X1);
    }
    if (is_sound(c)) permute_rows(e, transposed(LU), p, BACKWARD);
}
