#include "report.h"

#include "options.h"
#include "table.h"

static const struct {
    const char *name, *ms, *residual;
} LIBRARIES[LIBRARY_COUNT] = {{"libdlu", "ms", "residual"},
                              {"cuSOLVER", "cusolver_ms", "cusolver_residual"},
                              {"OpenBLAS", "openblas_ms", "openblas_residual"},
                              {"DSgesv", "dsgesv_ms", "dsgesv_residual"}};

static double flops(problem p)
{
    const double m = (double)p.m, n = (double)p.n, k = (double)imin(p.m, p.n);
    double products = p.routine == GEMM ? m * n * (double)p.block_size : 0;
    if (factors(p)) products += m * n * k - (m + n) * k * k / 2 + k * k * k / 3;
    if (solves(p)) products += n * n * (p.routine == GETRI ? 2 * n / 3 : (double)p.nrhs);
    return products * (is_complex(p.type) ? 8 : 2);
}

static void put_problem(problem p)
{
    PUT("routine", -1, "%s", name_of(ROUTINE, p.routine));
    PUT("type", -1, "%s", name_of(TYPE, p.type));
    PUT("mode", -6, "%s", name_of(MODE, p.mode));
    PUT("arithmetic", -1, "%s", name_of(ARITHMETIC, p.arithmetic));
    PUT("pivoting", -1, "%s", name_of(PIVOTING, p.pivoting));
    PUT("matrix", -1, "%s", name_of(MATRIX, p.ill_conditioned));
    PUT("memory", -8, "%s", name_of(MEMORY, p.memory));
    PUT("layout", -1, "%s", name_of(LAYOUT, p.layout));
    PUT("pad", 1, "%d", (int)p.padding);
    PUT("block", 1, "%d", (int)p.block_size);
    PUT("cap", 6, "%d", (int)p.cap_mib);
    PUT("threads", 1, "%d", (int)p.threads);
    PUT("m", 7, "%d", (int)p.m);
    PUT("n", 7, "%d", (int)p.n);
    PUT("trans", 1, "%s", name_of(TRANS, p.trans));
    PUT("nrhs", 5, "%d", (int)p.nrhs);
}

bool report(problem p, const result results[LIBRARY_COUNT])
{
    const result ours = results[LIBDLU];
    char wrong[128] = "";
    int length = 0;
    put_problem(p);
    PUT("tflops", 9, "%.4g", 1e-12 * flops(p) / ours.seconds);
    for (library l = 0; l < LIBRARY_COUNT; l++) {
        const result r = results[l];
        const bool ran = r.seconds != 0;
        PUT(LIBRARIES[l].ms, 10, ran ? "%.5g" : NULL, 1e3 * r.seconds);
        put_in(l == LIBDLU ? EVERYWHERE : CSV_FILE, LIBRARIES[l].residual, 1, ran ? "%.1e" : NULL,
               r.residual);
        if (l != LIBDLU) put_in(SCREEN, "speed-up", 1, ran ? "%.2f" : NULL, r.seconds / ours.seconds);
        if (r.wrong) length += sprintf(wrong + length, " %s (%.1e)", LIBRARIES[l].name, r.residual);
    }
    PUT("steps", 1, p.routine == SOLVE ? "%d" : NULL, ours.report.iterations);
    PUT("rcond", 7, p.routine == SOLVE ? "%.1e" : NULL, ours.report.rcond);
    PUT("factor_type", -1, p.routine == SOLVE ? "%s" : NULL, name_of(TYPE, ours.report.factor_type));
    PUT("verdict", -1, "%s%s", length ? "WRONG:" : "ok", wrong);
    end_row();
    return length > 0;
}
