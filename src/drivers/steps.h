/* A routine that is made of steps: getrf, getrs, transfers, and passes over matrices. It always blocks.
 *
 * Its matrices lie, and its passes run, on its compute side: the device or the host. From the host, getrf and
 * getrs still use the GPU if the mode allows. */
#ifndef DLU_DRIVERS_STEPS_H
#define DLU_DRIVERS_STEPS_H

#include "gesv.h"
#include "lu/executor.h"
#include "runtime/passes.h"
#include "runtime/transfer.h"

typedef enum side { EITHER_SIDE, DEVICE_SIDE, HOST_SIDE } side;

typedef struct routine_of_steps {
    void *call;
    bool prefers_gpu;
    side side;
    /* Takes the call's buffers, and names its largest step. The fallback level rises from 0 while the device
     * is short of memory; false if there is no such level. NULL for a call with nothing to lay out. */
    bool (*lay_out)(void *call, context *c, int fallback_level, lu_call *largest_step);
    void (*run)(void *call, context *c);
} routine_of_steps;

/* For a call whose arrays have been located. */
void run_steps(context *c, routine_of_steps r);

matrix take_matrix(arena *a, dlu_type type, dlu_layout layout, int64_t rows, int64_t cols);

/* The caller's array itself, if the compute side can use it where it is, or else a buffer for a copy. */
matrix take_if_needed(const context *c, arena *a, matrix A);

/* getrf or getrs, on operands on the compute side. info may be anywhere. */
typedef struct step {
    context c;
    lu_call call;
    gesv_plan plan;
    bool is_direct; /* it has an executor on the compute side */
    bool is_traced; /* its solves leave the interchanges to the caller */
} step;

static inline lu_call solving(dlu_trans trans, matrix LU, matrix ipiv, matrix B)
{
    return (lu_call){.solves = true, .trans = trans, .operands = {LU, ipiv, B}};
}

/* Its options may be changed before it is placed. Its plan holds until another step is placed. */
void open_step(step *s, const context *c, lu_call call);
static inline bool place_step(step *s) { return place_gesv(&s->c, &s->call, &s->plan); }
static inline int32_t compute_step(const step *s) { return compute_gesv(&s->c, &s->call, &s->plan); }

/* Opens and places a solve, which may then be repeated. */
bool prepare_solve(step *s, const context *c, matrix LU, matrix ipiv, matrix B);

/* For ipiv in range. Like a pass, it may return while queued. A direct step takes any B that is no wider than
 * its own, and interchanges the rows of only the first `permuted` columns. Any other takes its own B, and
 * interchanges them in all. */
void solve_for(step *s, dlu_trans trans, matrix B, int64_t permuted);

/* For a prepared solve on the device. Row i of P B is then row rows[i] of B, and the caller is to move them.
 * `buffer` is as long, and pinned. */
void trace_interchanges(step *s, int32_t *rows, int32_t *buffer);

/* With the scratch of a placed step. */
executor executor_in(const step *s);

/* getrs's info, which also goes to `info` unless that is empty. */
int32_t find_info(const context *c, matrix LU, matrix ipiv, matrix info);

/* Shifts that the host chooses and passes read. The host may change them again once it has waited. */
typedef struct shift_list {
    int32_t *chosen, *sent;
} shift_list;

shift_list take_shifts(arena *for_chosen, arena *for_sent, int64_t count);
shifts send_shifts(const context *c, shift_list list, int64_t count);

/* For the columns of matrices like A. Passes may read the chosen list itself, so it must stay as it is. */
shifts lend_shifts(const context *c, shift_list list, matrix A);

#endif
