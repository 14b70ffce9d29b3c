/* Rounding errors make the factors of a singular S regular, with an rcond as large as those errors. But
 * refinement of S y = 0 takes every y to zero unless S is singular, and then it keeps the part of y that is
 * in the null space. If a step takes off only a share of y, S is nearer to singular by that share. */
#include "base/numbers.h"
#include "refine.h"

enum { MAX_STEPS = 8, VANISHED = 16 /* times smaller than at first */ };

double confirm_rcond(const context *c, const refiner *v, const linear_system *system, matrix witness,
                     double rcond)
{
    const matrix LU = system->LU, d = packed_like(left(LU, 1), v->correction, 1);
    if (rcond > (double)LU.rows * tolerance(LU)) return rcond; /* more than those errors explain */
    const matrix r = block(v->state, 0, 0, LU.rows, 1), y = block(v->state, LU.rows, 0, LU.rows, 1);
    const extent *of_y = v->solutions, *of_d = v->residuals;

    convert(c, y, ASSIGN, unscaled(witness));
    measure(c, v->solutions, unscaled(y));
    if (!wait_for_passes(c)) return rcond;
    const double first_size = of_y->sum, of_factors = rcond;
    step solve;
    if (!prepare_solve(&solve, c, LU, system->ipiv, d)) return rcond;
    for (int i = 0; i < MAX_STEPS && rcond > unit_roundoff(LU.type); i++) {
        const double size = of_y->sum;
        if (size < first_size / (double)VANISHED) break;

        /* d = L U \ (-S y);  y += d */
        overwrite(c, r, ZEROS);
        subtract_with_sizes(c, r, left(v->bound, 1), system->S, y, true);
        convert(c, d, ASSIGN, unscaled(r));
        solve_for(&solve, DLU_NO_TRANS, d, 1);
        convert(c, y, ADD, unscaled(d));
        measure(c, v->residuals, unscaled(d));
        measure(c, v->solutions, unscaled(y));
        if (!wait_for_passes(c)) break;

        /* What is left of the witness will be multiplied by size / |d| in all. */
        rcond = fmin(rcond, of_factors * of_d->sum / size * fmax(first_size / size, 1));
    }
    return rcond;
}
