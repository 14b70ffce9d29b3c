/* dlu_copy. */
#include "support/suite.h"

#include <string.h>

enum { KINDS = DEVICE + 1 };

static void copy_between_kinds(problem p, int m, int n)
{
    const int kinds = backend.has_gpu ? KINDS : 1;
    for (int pair = 0; pair < kinds * kinds; pair++) {
        problem from = factoring(all_in(p, (memory_kind)(pair % kinds)), m, n);
        open_problem(&from);
        send_inputs(&from);
        const matrix A = from.A.placed;
        const array B = create_array("B", packed_like(A, NULL, 16), (memory_kind)(pair / kinds), 64);
        send_array(&B);
        CHECK(dlu_copy(p.handle, p.type, m, n, A.data, A.ld, B.placed.data, B.placed.ld, &p.options) ==
              DLU_OK);
        receive_array(&B);
        bool same = true;
        for (int i = 0; i < m * n; i++)
            same &= entry(B.result, i % m, i / m) == entry(from.A.given, i % m, i / m);
        CHECK(same);
        destroy_array(&B);
        close_problem(&from);
    }
}

static void copies_between_kinds(problem p)
{
    copy_between_kinds(p, 37, 21);
    if (falls_to(p, 0, 4)) copy_between_kinds(p, 701, 500);
}

/* Large enough for the widest slots, and with runs that begin all over a cache line. */
static void downloads_a_large_matrix(problem p)
{
    p = factoring(all_in(p, DEVICE), 4201, 4200);
    open_problem(&p);
    send_inputs(&p);
    const array B = create_array("B", packed_like(p.A.given, NULL, 1), PAGEABLE, 8);
    send_array(&B);
    CHECK(dlu_copy(p.handle, p.type, p.m, p.n, p.A.placed.data, p.A.placed.ld, B.placed.data, B.placed.ld,
                   NULL) == DLU_OK);
    receive_array(&B);
    bool same = true;
    for (int64_t j = 0; j < p.n; j++)
        same &= memcmp(element(B.result, 0, j), element(p.A.given, 0, j),
                       (size_t)(p.m * element_bytes(p.type))) == 0;
    CHECK(same);
    destroy_array(&B);
    close_problem(&p);
}

static const test TESTS[] = {{"copy/between_kinds", copies_between_kinds, AUTO | CPU_ALONE},
                             {"copy/downloads_a_large_matrix", downloads_a_large_matrix, AUTO | ONCE}};
REGISTER(TESTS)
