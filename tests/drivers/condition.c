/* dlu_lange, dlu_gecon and dlu_logdet. */
#include "support/suite.h"
#include "support/trial.h"

#include <lapacke.h>
#include <stdlib.h>

static const dlu_norm NORMS[] = {DLU_ONE_NORM, DLU_INFINITY_NORM};

static matrix as_for(dlu_norm norm, matrix A) { return norm == DLU_ONE_NORM ? A : transposed(A); }

static problem placed(problem p, int i)
{
    p.storage = (storage)(i % STORAGE_COUNT);
    return backend.has_gpu && i % 2 ? all_in(p, (memory_kind)(i / 2 % 4)) : p;
}

static double call_lange(const problem *p, dlu_norm norm)
{
    double value = -1;
    CHECK(dlu_lange(p->handle, p->type, norm, p->m, p->n, p->A.placed.data, p->A.placed.ld, &value,
                    &p->options) == DLU_OK);
    return value;
}

static double call_gecon(problem *p, dlu_norm norm, double anorm)
{
    double rcond = -1;
    p->status = dlu_gecon(p->handle, p->type, norm, p->n, p->A.placed.data, p->A.placed.ld, anorm, &rcond,
                          &p->options);
    return rcond;
}

static number call_logdet(problem *p, double *log_abs)
{
    number value = 7;
    const matrix sign = {(char *)&value, 1, 1, 1, p->type, DLU_COL_MAJOR, false};
    p->status = dlu_logdet(p->handle, p->type, p->n, p->A.placed.data, p->A.placed.ld,
                           integers(p->ipiv.placed), sign.data, log_abs, &p->options);
    return entry(sign, 0, 0);
}

static void norms(problem p)
{
    const int64_t shapes[][2] = {{0, 3},   {3, 0},    {1, 1},     {5, 70},
                                 {33, 31}, {5000, 3}, {40, 2200}, {300, 200}};
    for (int i = 0; i < COUNT(shapes); i++) {
        problem q = factoring(placed(p, i), shapes[i][0], shapes[i][1]);
        open_problem(&q);
        if (i % 3 == 0) scale_entries(q.A.given, is_single(p.type) ? 126 : i % 2 ? 1000 : -1040, 0, 0);
        send_inputs(&q);
        for (int k = 0; k < COUNT(NORMS); k++) {
            const double value = call_lange(&q, NORMS[k]), truth = one_norm_of(as_for(NORMS[k], q.A.given));
            EXPECT(fabs(value - truth) <= 1e-9 * truth, "the norm is %g, not %g", value, truth);
        }
        for (int k = 0; k < 2 && !is_empty(q.A.given); k++) {
            set_entry(q.A.given, q.m / 2, q.n / 2,
                      k == 0               ? INFINITY
                      : is_complex(p.type) ? __builtin_complex((double)INFINITY, (double)NAN)
                                           : NAN);
            send_inputs(&q);
            CHECK(k == 0 ? isinf(call_lange(&q, NORMS[i % 2])) : isnan(call_lange(&q, NORMS[i % 2])));
        }
        close_problem(&q);
    }
}

static void estimates(problem p)
{
    const int64_t sizes[] = {1, 2, 7, 40, 100, 30, 30, 65};
    for (int i = 0; i < COUNT(sizes); i++) {
        problem q = factoring(placed(p, i), sizes[i], sizes[i]);
        open_problem(&q);
        if (i == 3) squash(q.A.given, 2, 1e4 * epsilon(p.type));
        if (i == 7) scale_entries(q.A.given, 0, 8, 0); /* the two norms differ */
        const double truths[] = {true_rcond(q.A.given), true_rcond(transposed(q.A.given))};
        if (i == 5) scale_entries(q.A.given, is_single(p.type) ? 118 : 1014, 0, 0);
        if (i == 6) scale_entries(q.A.given, is_single(p.type) ? -128 : -1024, 0, 0);
        run_problem(&q);
        for (int k = 0; k < COUNT(NORMS); k++) {
            expect_rcond(call_gecon(&q, NORMS[k], one_norm_of(as_for(NORMS[k], q.A.given))), truths[k]);
            expect_status(&q, DLU_OK, "");
        }
        close_problem(&q);
    }
}

static void estimate_out_of_core(problem p)
{
    p = factoring(all_in(p, PAGEABLE), 700, 700);
    open_problem(&p);
    run_problem(&p);
    const double anorm = one_norm_of(p.A.given), rcond = call_gecon(&p, DLU_ONE_NORM, anorm);
    /* With memory for the factors but not for their inverse, and then for neither. */
    for (int64_t copies = 1; copies >= 0; copies--) {
        p.options.max_device_bytes = (uint64_t)(11 * MIB + copies * packed_bytes(p.A.given));
        CHECK(fabs(call_gecon(&p, DLU_ONE_NORM, anorm) / rcond - 1) < 1e-6);
    }
    close_problem(&p);
}

static void degenerate_factors(problem p)
{
    p = solving(p, GETRS, 40, 0);
    open_problem(&p);
    send_inputs(&p);
    CHECK(call_gecon(&p, DLU_ONE_NORM, 0) == 0 && call_gecon(&p, DLU_ONE_NORM, INFINITY) == 0);
    CHECK(isnan(call_gecon(&p, DLU_ONE_NORM, NAN)));

    double log_abs = 0;
    for (int64_t i = 0; i < 3; i++) set_entry(p.A.given, i, i, tiny(p.type));
    send_inputs(&p);
    CHECK(call_gecon(&p, DLU_ONE_NORM, 1) == 0 && p.status == DLU_OK); /* the solves overflow */

    set_entry(p.A.given, 4, 4, 0);
    send_inputs(&p);
    CHECK(call_gecon(&p, DLU_ONE_NORM, 1) == 0);
    expect_status(&p, DLU_SINGULAR, "U(5, 5)");
    CHECK(call_logdet(&p, &log_abs) == 0 && log_abs == -INFINITY);
    expect_status(&p, DLU_SINGULAR, "U(5, 5)");

    generate_inputs(&p);
    set_entry(p.A.given, 30, 3, NAN);
    send_inputs(&p);
    CHECK(isnan(call_gecon(&p, DLU_INFINITY_NORM, 1)));
    set_entry(p.A.given, 9, 9, NAN);
    send_inputs(&p);
    CHECK(isnan(creal(call_logdet(&p, &log_abs))) && isnan(log_abs));

    integers(p.ipiv.given)[3] = 41;
    send_inputs(&p);
    log_abs = 5;
    call_logdet(&p, &log_abs);
    expect_status(&p, DLU_BAD_ARGUMENT, "outside 1..40");
    CHECK(log_abs == 5);
    close_problem(&p);
}

/* From LAPACK's own factors. */
static number small_determinant(matrix A)
{
    const matrix W = widest_copy(A);
    int ipiv[64];
    number determinant = 1;
    CHECK(LAPACKE_zgetrf(LAPACK_COL_MAJOR, (int)W.rows, (int)W.rows, (void *)W.data, (int)W.ld, ipiv) == 0);
    for (int i = 0; i < W.rows; i++) determinant *= ipiv[i] == i + 1 ? entry(W, i, i) : -entry(W, i, i);
    free(W.data);
    return determinant;
}

static void determinants(problem p)
{
    const int64_t sizes[] = {0, 1, 2, 3, 10, 33, 50, 64};
    for (int i = 0; i < COUNT(sizes); i++) {
        const int shift =
            (i % 3 - 1) * (is_single(p.type) ? 100 : 1000); /* the determinant is out of range */
        problem q = factoring(placed(p, i), sizes[i], sizes[i]);
        open_problem(&q);
        const number truth = small_determinant(q.A.given);
        scale_entries(q.A.given, shift, 0, 0);
        run_problem(&q);
        double log_abs = NAN;
        const number sign = call_logdet(&q, &log_abs);
        const double allowed = is_single(p.type) ? 1e-2 : 1e-9;
        expect_status(&q, DLU_OK, "");
        CHECK(fabs(log_abs - log(cabs(truth)) - (double)(shift * q.n) * M_LN2) < allowed);
        CHECK(cabs(sign - truth / cabs(truth)) < allowed && fabs(cabs(sign) - 1) < 2 * epsilon(p.type));
        close_problem(&q);
    }
}

static const test TESTS[] = {{"condition/norms", norms, NATIVE | CPU | CPU_ALONE},
                             {"condition/estimates", estimates, EVERYWHERE},
                             {"condition/estimate_out_of_core", estimate_out_of_core, NATIVE | ONCE},
                             {"condition/degenerate_factors", degenerate_factors, NATIVE | CPU_ALONE},
                             {"condition/determinants", determinants, EVERYWHERE}};
REGISTER(TESTS)
