/* The determinant's sign and logarithm, from the diagonal of the factors. */
#include "base/numbers.h"
#include "routines.h"
#include "steps.h"

typedef struct logdet_call {
    matrix given_diagonal, given_ipiv, sign;
    double *log_abs;
    matrix diagonal, ipiv;
} logdet_call;

static bool lay_out(void *call, context *c, int fallback_level, lu_call *largest_step)
{
    logdet_call *k = call;
    (void)fallback_level, (void)largest_step;
    k->diagonal = take_if_needed(c, &c->memory.for_call, k->given_diagonal);
    k->ipiv = take_if_needed(c, &c->memory.for_call, k->given_ipiv);
    return true;
}

/* long double holds the modulus of any entry, and sums many logarithms with no loss. */
static void multiply_out(matrix diagonal, const int32_t *ipiv, matrix sign, double *log_abs)
{
    long double complex phase = 1;
    long double logarithm = 0;
    for (int64_t i = 0; i < diagonal.cols; i++) {
        const long double complex d = get(diagonal, 0, i);
        const long double size = isnan(creall(d)) || isnan(cimagl(d)) ? NAN : cabsl(d);
        logarithm += logl(size);
        phase *= isinf(size) ? cexpl(I * cargl(d)) : size == 0 ? 0 : d / size;
        if (ipiv[i] != i + 1) phase = -phase;
    }
    put(sign, 0, 0, (cpu_number)(phase == 0 ? 0 : phase / cabsl(phase)));
    *log_abs = phase == 0 ? -INFINITY : (double)logarithm;
}

static void run(void *call, context *c)
{
    const logdet_call *k = call;
    const matrix d = k->diagonal, square = {d.data, d.cols, d.cols, d.ld - 1, d.type, DLU_COL_MAJOR, false};
    const pivots p = {(int32_t *)k->ipiv.data, .count = d.cols};
    transfer(c, d, k->given_diagonal);
    transfer(c, k->ipiv, k->given_ipiv);
    if (!is_sound(c)) return;

    const int32_t info = cpu_find_info(square, p);
    if (info >= 0) multiply_out(d, p.data, k->sign, k->log_abs);
    report_info(c->failure, info, d.cols);
}

void run_logdet(context *c, matrix LU, matrix ipiv, matrix sign, double *log_abs)
{
    const matrix diagonal = {LU.data, 1, LU.rows, LU.ld + 1, LU.type, DLU_COL_MAJOR, false}; /* as a row */
    locate(c, "LU", LU), locate(c, "ipiv", ipiv);
    run_steps(c, (routine_of_steps){&(logdet_call){diagonal, ipiv, sign, .log_abs = log_abs}, false,
                                    HOST_SIDE, lay_out, run});
}
