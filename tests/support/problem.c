#include "problem.h"

#include "entries.h"
#include "report.h"

#include <inttypes.h>

#define ARRAYS_OF(p)                                                                                         \
    {                                                                                                        \
        &(p)->A, &(p)->ipiv, &(p)->B, &(p)->info                                                             \
    }

const char *mode_name(dlu_mode mode) { return (const char *[]){"auto", "native", "hybrid", "cpu"}[mode]; }
char type_letter(dlu_type type) { return "sdcz"[type - DLU_F32]; }

static void name_problem(const problem *p)
{
    const char *const routines[] = {"getrf", "getrs", "gesv"}, *const kinds[] = {"host", "pin", "man", "dev"};
    const char *const storages[] = {"padded", "tight", "scalar-aligned"};
    name_case("%c%s %s %s-major %" PRId64 "x%" PRId64 " nrhs=%" PRId64 " %c block=%" PRId64 " cap=%" PRIu64
              "%s%s%s %s A,ipiv,B,info=%s,%s,%s,%s seed=%" PRIu64,
              type_letter(p->type), p->name ? p->name : routines[p->routine], mode_name(p->options.mode),
              p->options.layout == DLU_COL_MAJOR ? "col" : "row", p->m, p->n, p->nrhs, (char)p->trans,
              p->options.block_size, p->options.max_device_bytes, p->options.no_wait ? " no_wait" : "",
              p->options.no_pivoting ? " no_pivoting" : "",
              p->options.arithmetic == DLU_EMULATED_ARITHMETIC ? " emulated" : "", storages[p->storage],
              kinds[p->A.kind], kinds[p->ipiv.kind], kinds[p->B.kind], kinds[p->info.kind], p->seed);
}

problem factoring(problem p, int64_t m, int64_t n)
{
    p = solving(p, GETRF, n, 0);
    p.m = m;
    return p;
}

problem solving(problem p, routine r, int64_t n, int64_t nrhs)
{
    p.routine = r;
    p.m = p.n = n;
    p.nrhs = nrhs;
    if (r != GETRS) p.trans = DLU_NO_TRANS;
    return p;
}

problem all_in(problem p, memory_kind kind)
{
    for (array_index a = 0; a < ARRAY_COUNT; a++) p.memory[a] = kind;
    return p;
}

static matrix shape_of(const problem *p, int64_t rows, int64_t cols)
{
    matrix A = {.rows = rows, .cols = cols, .type = p->type, .layout = p->options.layout};
    const int64_t run = as_stored(A).rows;
    A.ld = p->storage == TIGHT ? run : run + 1 + run % 2;
    return A;
}

void open_problem(problem *p)
{
    const size_t margin = p->storage == TIGHT ? 0 : 256;
    const size_t skew = p->storage != SCALAR_ALIGNED ? 0 : is_single(p->type) ? 4 : 8;
    p->A = create_array("A", shape_of(p, p->m, p->n), p->memory[ARRAY_A], margin + skew);
    p->B = create_array("B", shape_of(p, p->n, p->nrhs), p->memory[ARRAY_B], margin + skew);
    p->ipiv = create_array("ipiv", words(NULL, imin(p->m, p->n)), p->memory[ARRAY_IPIV], margin + skew);
    p->info = create_array("info", words(NULL, 1), p->memory[ARRAY_INFO], margin + skew);
    generate_inputs(p);
}

static void fill(const problem *p, matrix A, generator *make)
{
    const matrix runs = as_stored(A);
    for (int64_t j = 0; j < runs.cols; j++)
        for (int64_t i = 0; i < runs.rows; i++)
            set_entry(runs, i, j, A.layout == DLU_COL_MAJOR ? make(p, i, j) : make(p, j, i));
}

static number right_hand_sides(const problem *p, int64_t i, int64_t j)
{
    return random_entries(p, i, p->n + j);
}

void generate_inputs(problem *p)
{
    fill(p, p->A.given, p->entries ? p->entries : p->routine == GETRS ? mild_factors : random_entries);
    fill(p, p->B.given, right_hand_sides);
    for (int64_t i = 0; p->routine == GETRS && i < p->n; i++)
        integers(p->ipiv.given)[i] = 1 + (int32_t)random_below(random_bits(~p->seed, i, 0), p->n);
}

void close_problem(const problem *p)
{
    const array *arrays[] = ARRAYS_OF(p);
    for (array_index a = 0; a < ARRAY_COUNT; a++) destroy_array(arrays[a]);
}

void send_inputs(const problem *p)
{
    const array *arrays[] = ARRAYS_OF(p);
    name_problem(p);
    for (array_index a = 0; a < ARRAY_COUNT; a++) send_array(arrays[a]);
}

void call_library(problem *p)
{
    const matrix A = p->A.placed, B = p->B.placed;
    int32_t *ipiv = integers(p->ipiv.placed), *info = integers(p->info.placed);
    if (p->routine == GETRF)
        p->status = dlu_getrf(p->handle, p->type, p->m, p->n, A.data, A.ld, ipiv, info, &p->options);
    else if (p->routine == GETRS)
        p->status = dlu_getrs(p->handle, p->type, p->trans, p->n, p->nrhs, A.data, A.ld, ipiv, B.data, B.ld,
                              info, &p->options);
    else
        p->status =
            dlu_gesv(p->handle, p->type, p->n, p->nrhs, A.data, A.ld, ipiv, B.data, B.ld, info, &p->options);
}

void receive_results(const problem *p)
{
    const array *arrays[] = ARRAYS_OF(p);
    if (p->options.no_wait && backend.has_gpu) backend.finish(p->options.stream);
    for (array_index a = 0; a < ARRAY_COUNT; a++) receive_array(arrays[a]);
}

void run_problem(problem *p)
{
    send_inputs(p);
    call_library(p);
    receive_results(p);
}

void queue_problem_copy(stream s, const problem *to, const problem *from)
{
    const array *targets[] = ARRAYS_OF(to), *sources[] = ARRAYS_OF(from);
    for (array_index a = 0; a < ARRAY_COUNT; a++) queue_array_copy(s, targets[a], sources[a]);
}

uint64_t fingerprint(const problem *p)
{
    const array *arrays[] = ARRAYS_OF(p);
    uint64_t hash = 0;
    for (array_index a = 0; a < ARRAY_COUNT; a++) hash = 3 * hash + array_fingerprint(arrays[a]);
    return hash;
}
