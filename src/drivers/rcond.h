/* Condition numbers, by LAPACK's estimator (Hager and Higham) over getrs, or from the inverse itself. */
#ifndef DLU_DRIVERS_RCOND_H
#define DLU_DRIVERS_RCOND_H

#include "cpu/lacn2.h"
#include "steps.h"

/* Buffers for work on factors like A, of its type or a narrower one. */
typedef struct estimator {
    void *x, *v;
    int32_t *signs;
    matrix B;        /* of a solve: one column, or all of them if the inverse is to be formed */
    extent *columns; /* of that inverse */
} estimator;

estimator take_estimator(context *c, matrix A, bool may_invert);

static inline bool forms_inverse(estimator e) { return e.B.cols > 1; }

/* An estimate under way, of 1 / (norm |op(A)^-1|_1) for P A = L U. The interchanges would change neither
 * norm, so its solves need not make them. */
typedef struct estimation {
    const context *c;
    estimator e;
    bool transposes;
    matrix LU, ipiv;
    double norm;
    int32_t shift; /* of the right-hand sides */
    lacn2_state state;
    bool is_pending; /* a solution, or the inverse, has been queued but not looked at */
    bool is_forked;  /* the main stream has yet to wait for that inverse */
    bool is_wanted;  /* the factors look good enough to spend whole solves on, besides those that it joins */
} estimation;

/* It queues nothing, so the factors need not be there yet. */
estimation open_estimation(const context *c, estimator e, bool transposes, matrix LU, matrix ipiv,
                           double norm);

/* A solve for a few columns is bound by its chain of rows, and leaves most of the GPU idle. So the estimation
 * can go on beside the solves for another matrix D, in one more column of D's buffer. The step is on the
 * device, and prepared for widest_solve. */
matrix widest_solve(const estimation *s, matrix D);
void solve_beside(estimation *s, step *solve, dlu_trans trans, matrix D);

/* An estimation that forms the inverse does so on the panel stream instead, while the host waits for the main
 * one. The first call starts it, and the second joins it. No other step may be placed until it is joined. */
void invert_beside(estimation *s, const step *solve);
void join_inverse(estimation *s);

/* For factors with no zero pivot, and a finite norm above 0. It is 0 if a solve gives NaN or Inf. */
double finish_estimation(estimation *s);

/* After that, for an equilibrated matrix: the solution that showed the inverse's norm, as a column on the
 * compute side. */
matrix witness_of(const estimation *s);

#endif
