/* Rounding errors make the factors of a singular S regular, with an rcond as large as those errors. But
 * refinement of S y = 0 takes every y to zero unless S is singular, and then it keeps the part of y that is
 * in the null space. If a step takes off only a share of y, S is nearer to singular by that share. */
#include "confirm.h"

#include "base/numbers.h"

enum { MAX_STEPS = 8, VANISHED = 16 /* times smaller than at first */ };

double confirm_rcond(session *s, const refiner *v, const linear_system *system, matrix witness, double rcond)
{
    const matrix LU = system->LU, d = packed_like(left(LU, 1), v->correction, 1);
    if (rcond > (double)LU.rows * tolerance(LU)) return rcond; /* more than those errors explain */
    const matrix r = block(v->state, 0, 0, LU.rows, 1), y = block(v->state, LU.rows, 0, LU.rows, 1);
    const extent *of_y = v->solutions, *of_d = v->residuals;

    convert(s, y, ASSIGN, unscaled(witness));
    measure(s, v->solutions, unscaled(y));
    if (!catch_up(s)) return rcond;
    const double first_size = of_y->sum, of_factors = rcond;
    for (int step = 0; step < MAX_STEPS && rcond > unit_roundoff(LU.type); step++) {
        const double size = of_y->sum;
        if (size < first_size / VANISHED) break;

        /* d = L U \ (-S y);  y += d */
        overwrite(s, r, ZEROS);
        subtract_with_sizes(s, r, left(v->bound, 1), system->S, y, true);
        convert(s, d, ASSIGN, unscaled(r));
        solve_at_home(s, DLU_NO_TRANS, LU, system->ipiv, d);
        convert(s, y, ADD, unscaled(d));
        measure(s, v->residuals, unscaled(d));
        measure(s, v->solutions, unscaled(y));
        if (!catch_up(s)) break;

        /* What is left of the witness will be multiplied by size / |d| in all. */
        rcond = fmin(rcond, of_factors * of_d->sum / size * fmax(first_size / size, 1));
    }
    return rcond;
}
