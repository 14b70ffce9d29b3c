/* A handle's workspace only grows, and frees an area before it replaces it, so a call's peak is what dlu_trim
 * then gives back. */
#include "operand.h"
#include "options.h"
#include "table.h"
#include "util.h"

#include <malloc.h>

enum { MEMBER = 32 };

typedef enum call { FACTOR, SUBSTITUTE, SOLVE_CAREFULLY, INVERT, FACTOR_BATCH, CALLS } call;
static const char *const CALL_NAMES[CALLS] = {"getrf", "getrs", "solve", "getri", "getrf_batched"};

static usage usage_now(const machine *on)
{
    usage u = on == &host_machine ? (usage){0} : gpu_usage();
    const struct mallinfo2 heap = mallinfo2();
    u.host = (double)(heap.uordblks + heap.hblkhd);
    return u;
}

/* With p.n = 0, the row is for no matrix. */
static void report_freed_since(const machine *on, usage held, const char *name, problem p)
{
    const usage left = usage_now(on);
    PUT("routine", -14, "%s", name);
    PUT("memory", -8, p.n ? "%s" : NULL, name_of(MEMORY, p.memory));
    PUT("n", 6, p.n ? "%d" : NULL, (int)p.n);
    PUT("matrix_mib", 1, p.n ? "%.1f" : NULL, (double)(p.n * p.n) * sizeof(double) / (double)MIB);
    PUT("device_mib", 1, "%.1f", (held.device - left.device) / (double)MIB);
    PUT("pinned_mib", 1, "%.1f", (held.pinned - left.pinned) / (double)MIB);
    PUT("host_mib", 1, "%.1f", (held.host - left.host) / (double)MIB);
    end_row();
}

static dlu_status make_call(dlu_handle *h, call c, problem p, void *A, int32_t *ipiv, void *b)
{
    const int64_t n = p.n, member_size = MEMBER * MEMBER;
    const dlu_options *options = DLU_WITH(.mode = p.mode);
    switch (c) {
    case FACTOR: return dlu_dgetrf(h, n, n, A, n, ipiv, NULL, options);
    case SUBSTITUTE: return dlu_dgetrs(h, DLU_NO_TRANS, n, 1, A, n, ipiv, b, n, NULL, options);
    case SOLVE_CAREFULLY: return dlu_solve(h, DLU_F64, DLU_NO_TRANS, n, 1, A, n, b, n, b, n, NULL, options);
    case INVERT: return dlu_getri(h, DLU_F64, n, A, n, ipiv, NULL, options);
    default: /* the same bytes as members, which are singular */
        return dlu_getrf_batched(h, DLU_F64, MEMBER, MEMBER, A, MEMBER, member_size, ipiv, NULL,
                                 n * n / member_size, options);
    }
}

/* On the identity, which every call leaves as it is: workspace does not depend on the entries. */
static void measure_calls(const machine *on, dlu_handle *h, problem p)
{
    const operand A = new_operand(on, p.memory, column_shape(DLU_F64, p.n, p.n));
    const operand b = new_operand(on, p.memory, column_shape(DLU_F64, p.n, 1));
    int32_t *ipiv = on->allocate(p.memory, (size_t)(p.n + p.n * p.n / MEMBER) * sizeof *ipiv);
    on->clear(A.mirror), on->add_to_diagonal(A.mirror, 1), on->fill(b.mirror, 1);
    update_given(A), update_given(b), on->synchronize();
    for (call c = 0; c < CALLS; c++) {
        if (make_call(h, c, p, A.given.data, ipiv, b.given.data) < DLU_OK)
            die("%s: %s", CALL_NAMES[c], dlu_last_error(h));
        const usage held = usage_now(on);
        if (dlu_trim(h) != DLU_OK) die("%s", dlu_last_error(h));
        report_freed_since(on, held, CALL_NAMES[c], p);
    }
    free_operand(A), free_operand(b), on->release(p.memory, ipiv);
}

static int run(settings *s)
{
    dlu_handle *h = new_handle();
    do {
        problem p = current_problem(s);
        p.mode = s->machine == &host_machine ? DLU_CPU : DLU_NATIVE;
        measure_calls(s->machine, h, p);
    } while (advance(s, ALL_BEFORE(PEERS)));
    const usage held = usage_now(s->machine);
    dlu_destroy(h);
    report_freed_since(s->machine, held, "trimmed_handle", (problem){0});
    return 0;
}

const subcommand workspace_subcommand = {
    "workspace", "Measures the memory that each call takes beyond its arguments, in double precision.",
    "CUDA tells only what all processes leave free, so the GPU must be otherwise idle.",
    .uses = {[MEMORY] = {"device,pageable", "pageable", .takes = "device,pinned,pageable"},
             [SIZES] = {.initial = "1600,16000"}},
    .run = run};
