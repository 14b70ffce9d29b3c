/* The inverse from the factors. As in LAPACK, each row x of it solves x L U = e, which bounds X A - I. */
#include "lu/getrs.h"
#include "routines.h"
#include "session.h"
#include "tuning/careful.h"

typedef struct inversion {
    session s;
    matrix given, given_ipiv, info;
    matrix LU, ipiv; /* at home */
    bool by_getrs;
    matrix spare;  /* room for a panel, or for a second matrix */
    int64_t width; /* of a panel */
} inversion;

/* Returns a copy of a panel of the factors, whose place the inverse takes. */
static matrix take_out(const inversion *v, matrix panel, blank pattern)
{
    matrix copy = panel;
    copy.layout = v->spare.layout;
    copy = packed_like(copy, v->spare.data, 2);
    convert(&v->s, copy, ASSIGN, unscaled(panel));
    overwrite(&v->s, panel, pattern);
    return copy;
}

/* U becomes Y, where Y U = I, by panels of U's rows. */
static void invert_upper(const inversion *v, executor w)
{
    const int64_t n = v->LU.rows;
    for (int64_t k = 0; k < n && is_sound(&v->s); k += v->width) {
        const int64_t b = imin(v->width, n - k);
        const matrix Y = block(v->LU, 0, k, k + b, n - k), Y1 = left(Y, b), Y2 = beyond(Y, b);
        const matrix U = take_out(v, below(Y, k), IDENTITY), U11 = left(U, b), U12 = beyond(U, b);

        /* Y1 = Y1 / U11;  Y2 -= Y1 U12 */
        trsm_right(w, (triangle){U11, .upper = true}, Y1);
        gemm(w, Y2, Y1, U12);

        /* L11 left with U11, and goes back. */
        overwrite(&v->s, U11, ZERO_UPPER_PART);
        convert(&v->s, below(Y1, k), ADD, unscaled(U11));
    }
}

/* L and Y become X, where X L = Y, by panels of L's columns from the last. */
static void divide_by_lower(const inversion *v, executor w)
{
    const int64_t n = v->LU.rows;
    for (int64_t k = (n - 1) / v->width * v->width; k >= 0 && is_sound(&v->s); k -= v->width) {
        const int64_t b = imin(v->width, n - k);
        const matrix X1 = left(beyond(v->LU, k), b), X2 = beyond(v->LU, k + b);
        const matrix L = take_out(v, below(X1, k), ZERO_BELOW_DIAGONAL);

        /* X1 = (Y1 - X2 L21) / L11 */
        gemm(w, X1, X2, below(L, b));
        trsm_right(w, (triangle){top(L, b), .unit = true}, X1);
    }
}

/* X A = I. Its scratch also serves the inversion in place. */
static call solving_for(const inversion *v, matrix LU, matrix X)
{
    call step = solving_step(&v->s, DLU_TRANS, LU, v->ipiv, transposed(X));
    step.operands[OPERAND_INFO] = v->info;
    return step;
}

/* getrs takes half as many flops again, but fewer launches, and can stream factors that the device cannot
 * hold. */
static bool arrange(void *context, const session *s, memory_layout *site)
{
    inversion *v = context;
    room *r = &site->kept;
    const matrix A = v->given;
    const int64_t n = A.rows;
    v->by_getrs = r->on_device ? site->fallback_level == 0 && pays_to_invert_by_getrs(A) : s->may_use_gpu;
    v->width = imin(inversion_width(r->on_device, A) >> site->fallback_level, n);
    v->LU = take_if_away(s, r, A);
    v->ipiv = take_if_away(s, r, v->given_ipiv);
    /* cuBLAS is fastest with a row-major panel. */
    v->spare = v->by_getrs ? take_matrix(r, A.type, A.layout, n, n)
                           : take_matrix(r, A.type, r->on_device ? DLU_ROW_MAJOR : A.layout, round_up(n, 2),
                                         round_up(v->width, 2));
    site->largest_step = solving_for(v, v->LU, v->LU);
    return v->width > 0;
}

static int32_t invert_in_place(inversion *v)
{
    const int32_t info = find_info(&v->s, v->LU, v->ipiv, v->info);
    if (info != 0) return info;
    const executor w = borrow_executor(&v->s, solving_for(v, v->LU, v->LU));
    invert_upper(v, w);
    divide_by_lower(v, w);
    if (is_sound(&v->s))
        permute_rows(w, transposed(v->LU), (pivots){(int32_t *)v->ipiv.data, .count = v->ipiv.rows},
                     BACKWARD);
    transfer(&v->s, v->given, v->LU);
    return 0;
}

/* On the device the factors make way for the inverse at once, so that the host waits only once. */
static int32_t invert_by_getrs(inversion *v)
{
    session *s = &v->s;
    const bool makes_way = s->on_device && v->LU.data == v->given.data;
    const matrix LU = makes_way ? v->spare : v->LU, X = makes_way ? v->LU : v->spare;
    call step = solving_for(v, LU, X);
    step.options.progress = s->options.progress;
    job j;
    if (!prepare_step(s, &j, &step)) return 0;

    transfer(s, LU, v->LU);
    overwrite(s, X, IDENTITY);
    const int32_t info = compute(&j);
    if (info == 0 || makes_way) transfer(s, v->given, info == 0 ? X : LU);
    return info;
}

static int32_t work(inversion *v)
{
    session *s = &v->s;
    if (is_empty(v->given)) return find_info(s, v->LU, v->given_ipiv, v->info);
    if (!place(s, EITHER_HOME, arrange, v, NULL)) return 0;
    transfer(s, v->LU, v->given);
    transfer(s, v->ipiv, v->given_ipiv);
    return v->by_getrs ? invert_by_getrs(v) : invert_in_place(v);
}

void invert(dlu_handle *handle, matrix LU, matrix ipiv, matrix info, const dlu_options *options)
{
    inversion v = {.given = LU, .given_ipiv = ipiv, .info = info, .LU = LU};
    const call typical = {.solves = true, .operands = {LU, ipiv, LU}, .options = *options};
    const named_matrix operands[] = {{"LU", LU}, {"ipiv", ipiv}, {"info", info}, {0}};
    if (open_session(&v.s, handle, &typical, operands)) report_info(&handle->failure, work(&v), LU.rows);
    close_session(&v.s);
}
