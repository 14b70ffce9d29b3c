/* The 1-norm of a matrix. */
#include "routines.h"
#include "steps.h"

typedef struct lange_call {
    matrix given;
    double *value;
    matrix A;
    extent *columns;
} lange_call;

static bool lay_out(void *call, context *c, int fallback_level, lu_call *largest_step)
{
    lange_call *k = call;
    k->A = largest_step->operands[OPERAND_A] = take_if_needed(c, &c->memory.for_call, k->given);
    k->columns = take_host_visible(&c->memory.for_call, k->A.cols * (int64_t)sizeof(extent));
    return fallback_level == 0;
}

static void run(void *call, context *c)
{
    const lange_call *k = call;
    transfer(c, k->A, k->given);
    const double norm = is_empty(k->A) ? 0 : one_norm(c, k->columns, k->A);
    if (is_sound(c)) *k->value = norm;
}

/* One pass does not repay a trip to the device. */
void run_lange(context *c, matrix A, double *value)
{
    const bool on_host = is_on_host(locate(c, "A", A));
    run_steps(c, (routine_of_steps){&(lange_call){A, .value = value}, !on_host,
                                    on_host ? HOST_SIDE : EITHER_SIDE, is_empty(A) ? NULL : lay_out, run});
}
