/* Solves with the factors, and refines against the matrix until the backward error stops falling. */
#ifndef DLU_DRIVERS_REFINE_H
#define DLU_DRIVERS_REFINE_H

#include "equilibrate.h"
#include "rcond.h"

enum { MAX_REFINEMENT_STEPS = 20 };

/* The vectors of a refinement. All but X and the correction are in double, and in the scaled system's units.
 * After X's columns they have one more, for the probe. */
typedef struct refiner {
    matrix X;        /* in the caller's type and layout: B on the way in */
    matrix B, state; /* the state is the residual R on top of the solution Y */
    matrix bound;    /* -(|S| |Y| + |B|). Single-precision factors can miss a tiny real or imaginary part, so
    with them it is complex, and each part is judged on its own */
    matrix history;  /* states, for single-precision factors of a double-precision matrix; or empty */
    matrix tile, tile_sizes, sizes; /* for residuals by products; or empty */
    void *correction, *probe;
    int32_t *row_order, *row_numbers; /* for trace_interchanges, with single-precision factors */
    shift_list b_shifts, step_shifts;
    extent *residuals, *solutions;
    margin *margins;
    backward_error *errors;
    struct column_history *histories;

    /* Empty, or the caller's X. It takes X's place after the first step, unless getrf's info forbids it. */
    matrix destination;
    const int32_t *info;
} refiner;

/* For columns like B's, with residuals by products at most `depth` deep. */
refiner take_refiner(arena *a, matrix B, bool mixed, int64_t depth);

typedef struct outcome {
    int32_t steps;
    double error;      /* the worst of X's columns */
    bool is_b_finite;  /* if not, the error is NaN */
    bool converged;    /* in every column that could */
    bool is_delivered; /* X is in the refiner's destination */

    /* The probe is a random right-hand side. It passes if it converges, and if its first solution was of
     * about the right size. */
    double probe_first_error, probe_growth;
    bool probe_passed;
} outcome;

/* The largest backward error that counts as stable. */
double tolerance(matrix A);

/* Brings B, which may be anywhere, into the first columns of v->X, and measures it. */
void fetch_right_sides(const context *c, const refiner *v, matrix B);

/* Solves op(A) X = B in place, once the host has waited for B's `cols` columns to be fetched. `beside` is
 * NULL, or goes on beside the solves. It then needs a probe, and either an inverse or single-precision
 * factors. */
outcome refine(const context *c, const refiner *v, const linear_system *system, dlu_trans trans, int64_t cols,
               bool probes, estimation *beside);

/* The rcond of the matrix itself, from that of its factors and from `witness`, the solution that showed the
 * norm of their inverse. It works in the refiner's first column, and keeps X. */
double confirm_rcond(const context *c, const refiner *v, const linear_system *system, matrix witness,
                     double rcond);

#endif
