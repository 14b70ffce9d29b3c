/* A call that is made of steps: getrf, getrs, copies, and passes over matrices.
 *
 * It has a home, the device or the host, where its matrices lie and its passes run. From the host, getrf and
 * getrs still use the GPU if the mode allows. Errors stick, in the handle; after one, nothing that a step or
 * a pass was to write has any meaning. */
#ifndef DLU_DRIVERS_SESSION_H
#define DLU_DRIVERS_SESSION_H

#include "cpu/operations.h"
#include "cpu/passes.h"
#include "job.h"
#include "lu/executor.h"

typedef struct session {
    dlu_handle *handle;
    dlu_options options; /* for the steps */
    bool began_gpu, on_device;
    bool may_use_gpu, must_use_gpu;
} session;

typedef struct named_matrix {
    const char *name;
    matrix A;
} named_matrix;

/* `typical` has the options, and the work by which DLU_AUTO chooses. `operands` are the caller's arrays, up
 * to one with no name. A session is closed whether it opened or not. */
bool open_session(session *s, dlu_handle *handle, const call *typical, const named_matrix *operands);
void close_session(const session *s);

static inline bool is_sound(const session *s) { return !has_failed(&s->handle->failure); }

/* Memory is laid out twice: to count it, and once it is there. */
typedef struct room {
    bool on_device;
    const workspace *store; /* NULL while counting */
    size_t bytes[AREA_COUNT];
} room;

void *take_compute_side(room *r, int64_t bytes);
void *take_host_visible(room *r, int64_t bytes); /* for the host, within reach of the passes */
matrix take_matrix(room *r, dlu_type type, dlu_layout layout, int64_t rows, int64_t cols);

/* A itself, if work at home can use it where it is, or else a place for a copy. */
matrix take_if_away(const session *s, room *r, matrix A);

typedef struct memory_layout {
    room kept, owned;   /* by the handle, and by an object that outlives the call */
    int fallback_level; /* rises from 0 while the device is short of room */
    call largest_step;
} memory_layout;

/* Lays out a call's memory. False if it cannot be as thrifty as that. */
typedef bool arranger(void *context, const session *s, memory_layout *site);

/* Chooses the home and reserves its memory. `owned` may be NULL if nothing is taken from it. */
typedef enum home { EITHER_HOME, DEVICE_HOME, HOST_HOME } home;
bool place(session *s, home wanted, arranger *arrange, void *context, workspace *owned);

call factoring_step(const session *s, matrix A, matrix ipiv);
call solving_step(const session *s, dlu_trans trans, matrix LU, matrix ipiv, matrix B);

int32_t run_step(session *s, call step);  /* returns info */
bool reserve_step(session *s, call step); /* so that it will not be refused later */

/* run_step's first half, after which compute refuses nothing. Passes may come between the two. */
bool prepare_step(session *s, job *j, const call *step);

/* getrs's info for factors at home, which also goes to `info` unless that is empty. */
int32_t find_info(session *s, matrix LU, matrix ipiv, matrix info);

/* For factors with no zero pivot, and with ipiv in range. Like a pass, it may still be queued when it
 * returns. */
void solve_at_home(session *s, dlu_trans trans, matrix LU, matrix ipiv, matrix B);

/* The executor at home, until the next step, with the scratch that `step` would have. */
executor borrow_executor(session *s, call step);

/* Between views of one layout, in any memory. Nothing happens if they are the same. */
void transfer(session *s, matrix to, matrix from);

/* The host waits. Returns whether the session is sound. */
bool catch_up(const session *s);

/* The passes of passes.h, at home. */
void measure(const session *s, extent *columns, scaled S);
void convert(const session *s, matrix to, conversion how, scaled from);
void subtract_with_sizes(const session *s, matrix R, matrix W, scaled S, matrix Y, bool is_precise);
void compare(const session *s, backward_error *errors, matrix R, matrix W, const margin *margins);
void orthogonalize(const session *s, matrix V, matrix Q, int64_t rows);
void overwrite(const session *s, matrix A, blank pattern);

/* Shifts that the host chooses and passes read. The host may change them again once it has waited. */
typedef struct shift_list {
    int32_t *near, *at_home;
} shift_list;

shift_list take_shifts(room *near, room *at_home, int64_t count);
shifts send_shifts(session *s, shift_list list, int64_t count);

#endif
