/* Which arithmetic a single-precision product really takes. All are accurate, so only the
 * last bits of chosen entries tell them apart. */
#include "support/suite.h"

enum { DEPTH = 512 };

typedef enum format { FP16, TF32, NATIVE_FLOATS, UNKNOWN } format;
static const char *const FORMAT_NAMES[] = {"FP16", "TF32", "native arithmetic", "none of the three"};

/* These share a line, whose largest entry is scaled to 2^14. That puts SMALL at the end of FP16's normal
 * range, where its low part rounds to zero. The low part of LONG has 12 bits, one more than either format
 * holds. */
static const double LARGEST = 1, SMALL_HIGH_PART = 0x1p-28, SMALL = 0x1p-28 * (1 + 0x1p-23),
                    LONG = 0.25 * (1 + 0x1p-12 + 3 * 0x1p-23);

/* Two more entries, which only meet zeros: one in that line, and one in a line of the other operand. */
typedef struct range {
    double least, largest;
    format needed;
} range;
static const range RANGES[] = {
    {0, 0, FP16}, {0, 0x1p127, FP16}, {0, 0x1p-140, FP16}, {0x1p-40, 0, TF32}, {0x1p-140, 0x1p127, TF32}};

/* The identity, but for the first row of A21 and the last columns of A12. U(DEPTH, n - 1) is then -SMALL and
 * U(DEPTH, n - 2) is -LONG, each a product with one term. */
static number probes(const problem *p, int64_t i, int64_t j)
{
    const range *r = p->context;
    const double row[] = {LARGEST, SMALL, LONG, r->least};
    if (i == DEPTH && j < COUNT(row)) return row[j];
    if (i == 4 && j == p->n - 3) return r->largest;
    return i == j || ((i == 1 || i == 2) && j == p->n - i);
}

static void expect_format(problem p, const range *r, format expected)
{
    p.entries = probes;
    p.context = r;
    open_problem(&p);
    run_problem(&p);
    const double small = -creal(entry(p.A.result, DEPTH, p.n - 1)),
                 longer = -creal(entry(p.A.result, DEPTH, p.n - 2));
    const bool are_close =
        fabs(small / SMALL - 1) < 4 * epsilon(p.type) && fabs(longer / LONG - 1) < 4 * epsilon(p.type);
    const format found = !are_close                 ? UNKNOWN
                         : longer == LONG           ? (small == SMALL ? NATIVE_FLOATS : UNKNOWN)
                         : small == SMALL_HIGH_PART ? FP16
                                                    : TF32;
    EXPECT(p.status == DLU_OK && found == expected, "status %d, and %a and %a come from %s, not %s", p.status,
           small, longer, FORMAT_NAMES[found], FORMAT_NAMES[expected]);
    close_problem(&p);
}

/* With the default arithmetic, at sizes from which the tuning splits the first update. */
static void takes_the_fastest_safe_format(problem p)
{
    if (!is_single(p.type)) return;
    if (!backend.has_split_gemm()) {
        skip_for_lack_of("a GPU that splits single-precision products by default, and a build for it");
        return;
    }
    const int64_t n = is_complex(p.type) ? 2048 : 3072;
    p = factoring(p, n, n);
    p.options.block_size = DEPTH;
    for (const range *r = RANGES; r < RANGES + COUNT(RANGES); r++) expect_format(p, r, r->needed);
    p.options.arithmetic = DLU_NATIVE_ARITHMETIC;
    expect_format(p, RANGES, NATIVE_FLOATS);
}

static const test TESTS[] = {
    {"gemm/takes_the_fastest_safe_format", takes_the_fastest_safe_format, NATIVE | REAL_GPU}};
REGISTER(TESTS)
