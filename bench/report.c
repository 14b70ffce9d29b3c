#include "report.h"

#include "options.h"

#include <cblas.h>
#include <inttypes.h>

static const char *const LIBRARY_NAMES[LIBRARY_COUNT] = {"libdlu", "cuSOLVER", "OpenBLAS", "DSgesv"};

static double flops(problem p)
{
    const double m = (double)p.m, n = (double)p.n, k = (double)imin(p.m, p.n);
    double products = p.routine == GEMM ? m * n * (double)p.block_size : 0;
    if (factors(p)) products += m * n * k - (m + n) * k * k / 2 + k * k * k / 3;
    if (solves(p)) products += n * n * (p.routine == GETRI ? 2 * n / 3 : (double)p.nrhs);
    return products * (is_complex(p.type) ? 8 : 2);
}

void report_header(FILE *csv, const machine *on)
{
    on->describe();
    printf("# libdlu %s; %s, %d threads\n", dlu_version(), openblas_get_config(), openblas_get_num_threads());
    puts("routine type mode   arith.   pivot matrix memory   layout pad block    cap threads       m       n "
         "op  nrhs"
         "         ms Tflop/s residual cuSOLVER ms speed-up OpenBLAS ms speed-up   DSgesv ms speed-up");
    fflush(stdout);
    if (csv)
        fputs("routine,type,mode,arithmetic,pivoting,matrix,memory,layout,pad,block,cap,threads,m,n,trans,"
              "nrhs,tflops,"
              "ms,residual,cusolver_ms,cusolver_residual,openblas_ms,openblas_residual,"
              "dsgesv_ms,dsgesv_residual,steps,rcond,factor_type\n",
              csv);
}

/* A format for the fields of a problem, in the order of print_problem's arguments. */
#define TABLE_FIELDS                                                                                         \
    "%-7s %-4s %-6s %-8s %-5s %-6s %-8s %-6s %3" PRId64 " %5" PRId64 " %6" PRId64 " %7" PRId64 " %7" PRId64  \
    " %7" PRId64 " %2s %5" PRId64
#define CSV_FIELDS                                                                                           \
    "%s,%s,%s,%s,%s,%s,%s,%s,%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%s,"    \
    "%" PRId64

static void print_problem(FILE *file, const char *format, problem p)
{
    fprintf(file, format, name_of(ROUTINE, p.routine), name_of(TYPE, p.type), name_of(MODE, p.mode),
            name_of(ARITHMETIC, p.arithmetic), name_of(PIVOTING, p.pivoting),
            name_of(MATRIX, p.ill_conditioned), name_of(MEMORY, p.memory), name_of(LAYOUT, p.layout),
            p.padding, p.block_size, p.cap_mib, p.threads, p.m, p.n, name_of(TRANS, p.trans), p.nrhs);
}

static void print_report(FILE *file, const char *format, dlu_report r)
{
    fprintf(file, format, r.iterations, r.rcond, name_of(TYPE, r.factor_type));
}

static void print_table_line(problem p, const result results[LIBRARY_COUNT], double tflops)
{
    const result ours = results[LIBDLU];
    print_problem(stdout, TABLE_FIELDS, p);
    printf(" %10.3f %7.3f %8.1e", 1e3 * ours.seconds, tflops, ours.residual);
    for (library l = CUSOLVER; l < LIBRARY_COUNT; l++) {
        if (results[l].seconds == 0)
            printf(" %11s %8s", "-", "-");
        else
            printf(" %11.3f %8.2f", 1e3 * results[l].seconds, results[l].seconds / ours.seconds);
    }
    if (p.routine == SOLVE) print_report(stdout, "  %d steps, rcond %.1e, factors in %s", ours.report);
    for (library l = 0; l < LIBRARY_COUNT; l++)
        if (results[l].wrong) printf("  WRONG: %s (%.1e)", LIBRARY_NAMES[l], results[l].residual);
    putchar('\n');
    fflush(stdout);
}

static void print_csv_line(FILE *csv, problem p, const result results[LIBRARY_COUNT], double tflops)
{
    print_problem(csv, CSV_FIELDS, p);
    fprintf(csv, ",%.4g", tflops);
    for (library l = 0; l < LIBRARY_COUNT; l++) {
        if (results[l].seconds == 0)
            fputs(",,", csv);
        else
            fprintf(csv, ",%.5g,%.1e", 1e3 * results[l].seconds, results[l].residual);
    }
    if (p.routine == SOLVE)
        print_report(csv, ",%d,%.1e,%s\n", results[LIBDLU].report);
    else
        fputs(",,,\n", csv);
    fflush(csv);
}

void report_line(FILE *csv, problem p, const result results[LIBRARY_COUNT])
{
    const double tflops = 1e-12 * flops(p) / results[LIBDLU].seconds;
    print_table_line(p, results, tflops);
    if (csv) print_csv_line(csv, p, results, tflops);
}
