/* What the library refuses and what it says, and the small functions of the API. */
#include "support/suite.h"

#include <stdio.h>
#include <string.h>

/* Calls with the `wrong` arguments, and looks at the arrays of the `right` ones. */
static void expect_bad(problem right, problem wrong, const char *cause)
{
    call_library(&wrong);
    receive_results(&right);
    right.status = wrong.status;
    right.handle = wrong.handle;
    expect_refusal(&right, DLU_BAD_ARGUMENT, cause);
}

#define REFUSES(change, cause) (q = p, (change), expect_bad(p, q, cause))

/* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): such values are the point */
static void refuses_in_any_routine(problem p)
{
    const bool is_getrs = p.routine == GETRS;
    problem q;
    REFUSES(q.handle = NULL, "handle is NULL");
    REFUSES(q.type = (dlu_type)0, "type = 0");
    REFUSES(q.type = (dlu_type)5, "type = 5");
    REFUSES(q.n = -1, "n = -1 is negative");
    REFUSES(q.n = INT64_C(1) << 31, "n = 2147483648 is more than");
    REFUSES(q.A.placed.data = NULL, is_getrs ? "LU is NULL" : "A is NULL");
    REFUSES(q.A.placed.data += 2, is_getrs ? "LU is not aligned" : "A is not aligned");
    REFUSES(q.A.placed.ld = 4, "lda = 4 is less than");
    REFUSES(q.A.placed.ld = INT64_MAX, "lda = 9223372036854775807");
    REFUSES(q.ipiv.placed.data = NULL, "ipiv is NULL");
    REFUSES(q.ipiv.placed.data += 1, "ipiv is not aligned");
    REFUSES(q.info.placed.data += 1, "info is not aligned");
    REFUSES(q.info.placed.data = q.ipiv.placed.data, "info is the same array as ipiv");
    REFUSES((q.options.no_wait = 1, q.info.placed.data = NULL), "info is NULL");
    REFUSES(q.options.arithmetic = (dlu_arithmetic)3, "options.arithmetic = 3");
    REFUSES(q.options.size = 0, "options.size = 0");
    REFUSES(q.options.size = 8, "options.size = 8");
    REFUSES(q.options.size = UINT32_MAX, "options.size = 4294967295");
    REFUSES(q.options.mode = (dlu_mode)4, "options.mode = 4");
    REFUSES(q.options.mode = (dlu_mode)-1, "options.mode = -1");
    REFUSES(q.options.layout = (dlu_layout)2, "options.layout = 2");
    REFUSES(q.options.threads = -1, "options.threads = -1");
    REFUSES(q.options.block_size = -1, "options.block_size = -1");
}

static void refuses_in_one_routine(problem p)
{
    problem q;
    if (p.routine == GETRF) {
        REFUSES(q.m = -1, "m = -1 is negative");
        REFUSES(q.m = INT64_C(1) << 31, "m = 2147483648 is more than");
        REFUSES(q.A.placed.ld = 3, p.options.layout == DLU_COL_MAJOR ? "lda = 3 is less than m = 5"
                                                                     : "lda = 3 is less than n = 5");
        return;
    }
    REFUSES(q.nrhs = -1, "nrhs = -1 is negative");
    REFUSES(q.nrhs = INT64_C(1) << 31, "nrhs = 2147483648 is more than");
    REFUSES(q.B.placed.data = NULL, "B is NULL");
    REFUSES(q.B.placed.data += 2, "B is not aligned");
    REFUSES(q.B.placed.data = q.A.placed.data, "B is the same array as");
    REFUSES(q.B.placed.ld = 2, p.options.layout == DLU_COL_MAJOR ? "ldb = 2 is less than n = 5"
                                                                 : "ldb = 2 is less than nrhs = 3");
    if (p.routine == GETRS) REFUSES(q.trans = (dlu_trans)'X', "trans = 88");
}
/* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */

static void bad_arguments(problem p)
{
    for (routine r = GETRF; r < ROUTINE_COUNT; r++) {
        p = solving(all_in(p, PAGEABLE), r, 5, r == GETRF ? 0 : 3);
        open_problem(&p);
        send_inputs(&p);
        refuses_in_any_routine(p);
        refuses_in_one_routine(p);
        run_problem(&p);
        verify(&p);
        close_problem(&p);
    }
}

static void optional_arguments(problem p)
{
    double A[] = {2}, B[] = {6}, zero[] = {0};
    int32_t ipiv[] = {0};
    CHECK(dlu_dgesv(p.handle, 1, 1, A, 1, ipiv, B, 1, NULL, NULL) == DLU_OK && B[0] == 3 && ipiv[0] == 1);
    CHECK(dlu_dgetrf(p.handle, 1, 1, zero, 1, ipiv, NULL, &p.options) == DLU_SINGULAR);
    CHECK(strcmp(dlu_last_error(p.handle), "U(1, 1) is zero") == 0);
    CHECK(dlu_dgesv(p.handle, 0, 0, NULL, 0, NULL, NULL, 0, NULL, &p.options) == DLU_OK);
}

static void options_of_earlier_versions(problem p)
{
    p.options.size = offsetof(dlu_options, threads);
    p.options.threads = -1; /* past the end */
    check_problem(solving(p, GESV, 5, 1));
    p.options.size = offsetof(dlu_options, arithmetic);
    p.options.threads = 0;
    memset(&p.options.arithmetic, 1, sizeof p.options.arithmetic);
    check_problem(solving(p, GESV, 5, 1));
}

static void options_of_a_later_version(problem p)
{
    struct {
        dlu_options known;
        int64_t added;
    } options = {p.options, 1};
    options.known.size = sizeof options;
    double A[] = {2};
    int32_t ipiv[] = {0};

    CHECK(dlu_dgetrf(p.handle, 1, 1, A, 1, ipiv, NULL, &options.known) == DLU_UNSUPPORTED && ipiv[0] == 0);
    options.added = 0;
    CHECK(dlu_dgetrf(p.handle, 1, 1, A, 1, ipiv, NULL, &options.known) == DLU_OK && ipiv[0] == 1);
}

#define CALL_WRAPPER(getrf, getrs, gesv)                                                                     \
    (p->routine == GETRF ? getrf(p->handle, p->m, p->n, A, lda, ipiv, info, &p->options)                     \
     : p->routine == GETRS                                                                                   \
         ? getrs(p->handle, p->trans, p->n, p->nrhs, A, lda, ipiv, B, ldb, info, &p->options)                \
         : gesv(p->handle, p->n, p->nrhs, A, lda, ipiv, B, ldb, info, &p->options))

static dlu_status call_wrapper(const problem *p)
{
    void *A = p->A.placed.data, *B = p->B.placed.data;
    const int64_t lda = p->A.placed.ld, ldb = p->B.placed.ld;
    int32_t *ipiv = integers(p->ipiv.placed), *info = integers(p->info.placed);
    switch (p->type) {
    case DLU_F32: return CALL_WRAPPER(dlu_sgetrf, dlu_sgetrs, dlu_sgesv);
    case DLU_F64: return CALL_WRAPPER(dlu_dgetrf, dlu_dgetrs, dlu_dgesv);
    case DLU_COMPLEX_F32: return CALL_WRAPPER(dlu_cgetrf, dlu_cgetrs, dlu_cgesv);
    default: return CALL_WRAPPER(dlu_zgetrf, dlu_zgetrs, dlu_zgesv);
    }
}

static void typed_wrappers(problem p)
{
    for (routine r = GETRF; r < ROUTINE_COUNT; r++) {
        p.trans = DLU_CONJ_TRANS;
        p = r == GETRF ? factoring(p, 9, 6) : solving(p, r, 6, 2);
        open_problem(&p);
        send_inputs(&p);
        p.status = call_wrapper(&p);
        receive_results(&p);
        verify(&p);
        close_problem(&p);
    }
}

static void handles(problem p)
{
    dlu_handle *handle = p.handle;
    CHECK(dlu_create(NULL, DLU_CURRENT_DEVICE) == DLU_BAD_ARGUMENT);
    CHECK(dlu_create(&handle, -2) == DLU_BAD_ARGUMENT && !handle &&
          strstr(dlu_last_error(NULL), "device = -2"));
    CHECK(dlu_create(&handle, 1000) < DLU_OK && !handle && dlu_last_error(NULL)[0]);
    CHECK(dlu_trim(NULL) == DLU_BAD_ARGUMENT);
    dlu_destroy(NULL);

    CHECK(dlu_create(&handle, backend.has_gpu ? 0 : DLU_CURRENT_DEVICE) == DLU_OK &&
          !dlu_last_error(NULL)[0]);
    CHECK(dlu_trim(handle) == DLU_OK);
    dlu_destroy(handle);
}

static void names(problem p)
{
    (void)p;
    char version[32];
    (void)snprintf(version, sizeof version, "%d.%d.%d", DLU_VERSION_MAJOR, DLU_VERSION_MINOR,
                   DLU_VERSION_PATCH);
    CHECK(strcmp(dlu_version(), version) == 0);

    /* Each status has a text of its own, and so has a value that is none. */
    for (int a = DLU_GPU_ERROR; a <= DLU_INACCURATE + 1; a++)
        for (int b = DLU_GPU_ERROR; b < a; b++)
            CHECK(strcmp(dlu_status_string((dlu_status)a), dlu_status_string((dlu_status)b)) != 0);
}

static const test TESTS[] = {
    {"api/bad_arguments", bad_arguments, EACH_PATH},
    {"api/optional_arguments", optional_arguments, EVERYWHERE | ONCE},
    {"api/options_of_earlier_versions", options_of_earlier_versions, EACH_PATH | ONCE},
    {"api/options_of_a_later_version", options_of_a_later_version, EACH_PATH | ONCE},
    {"api/typed_wrappers", typed_wrappers, NATIVE | CPU_ALONE},
    {"api/handles", handles, NATIVE | CPU_ALONE | ONCE},
    {"api/names", names, CPU_ALONE | ONCE}};
REGISTER(TESTS)
