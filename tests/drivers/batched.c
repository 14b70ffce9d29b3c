/* The batched routines. */
#include "support/batch_problem.h"
#include "support/residual.h"
#include "support/suite.h"

#include <string.h>

/* Enough to leave the last warp and the last block partly empty, and to rule out a loop over the members. */
static int64_t count_for(int64_t m, int64_t n) { return imax(m, n) <= 8 ? 67 : imax(m, n) <= 32 ? 11 : 6; }

static bool is_quick(problem p)
{
    return backend.is_real_gpu ? p.options.mode == DLU_NATIVE || p.m <= 300 : p.m * p.n <= 90000;
}

/* Every other case goes by pointers, and the storage varies too. */
static batch_problem varied(problem p, int i)
{
    p.storage = (storage)((i + p.variant) % 2 ? PADDED : TIGHT);
    const batch_problem b = batch_of(p, count_for(p.m, p.n));
    return (i + p.variant) / 2 % 2 ? listed_in(b, p.memory[ARRAY_A]) : b;
}

/* One for each kernel, and for each way through the recursion. */
static const int64_t SHAPES[][2] = {{3, 3},   {8, 8},   {13, 13},   {32, 32},  {29, 20},
                                    {70, 70}, {40, 75}, {260, 260}, {600, 70}, {1100, 37}};

static void small_shapes(problem p)
{
    for (int n = 1; n <= 34; n++) check_batch(varied(factoring(p, n, n), n));
    const int sizes[] = {0, 1, 2, 4, 7, 12, 17, 32, 33};
    for (int i = 0; i < COUNT(sizes) * COUNT(sizes); i++)
        if (falls_to(p, i, 2))
            check_batch(varied(factoring(p, sizes[i / COUNT(sizes)], sizes[i % COUNT(sizes)]), i / 2));
}

static void large_shapes(problem p)
{
    const int64_t shapes[][2] = {{47, 47},   {64, 64},   {65, 65},   {100, 100}, {128, 128},
                                 {159, 159}, {161, 161}, {257, 257}, {512, 40},  {513, 81},
                                 {1024, 19}, {1025, 42}, {2048, 9},  {2049, 5},  {5, 300},
                                 {61, 130},  {150, 401}, {0, 3000},  {3000, 0},  {530, 530}};
    for (int i = 0; i < COUNT(shapes); i++) {
        const problem q = factoring(p, shapes[i][0], shapes[i][1]);
        if (falls_to(p, i, 2) && is_quick(q)) check_batch(varied(q, i / 2));
    }
}

static void solves(problem p)
{
    const int64_t cases[][2] = {{0, 2},   {5, 0},   {40, 0},  {1, 1},  {2, 3},   {3, 1},    {4, 70},
                                {7, 1},   {8, 5},   {13, 1},  {16, 9}, {17, 2},  {31, 1},   {32, 1},
                                {32, 33}, {33, 1},  {50, 7},  {64, 1}, {65, 20}, {100, 70}, {129, 1},
                                {200, 4}, {290, 9}, {600, 1}, {520, 6}};
    for (int i = 0; i < COUNT(cases) * COUNT(TRANSES); i++) {
        problem q = solving(p, GETRS, cases[i / 3][0], cases[i / 3][1]);
        q.trans = TRANSES[i % 3];
        if (falls_to(p, i, 2) && is_quick(q)) check_batch(varied(q, i / 2));
    }
}

static void largest_members(problem p)
{
    if (!falls_to(p, 0, 2)) return;
    check_batch(batch_of(factoring(p, 1100, 700), 6));
    check_batch(batch_of(solving(p, GETRS, p.type == DLU_COMPLEX_F64 ? 2048 : 1100, 2), 8));
}

static void ties(problem p)
{
    const double scales[] = {1, tiny(p.type)};
    p.entries = tied_entries;
    for (int i = 0; i < 2 * COUNT(SHAPES); i++) {
        problem q = factoring(p, SHAPES[i / 2][0], SHAPES[i / 2][1]);
        q.context = &scales[i % 2];
        if (falls_to(p, i, 2) && (i % 2 == 0 || backend.is_real_gpu || q.m <= 70))
            check_batch(varied(q, i / 2));
    }
}

/* The last row is larger only in its last bit. */
static number near_ties(const problem *p, int64_t i, int64_t j)
{
    if (j > 0) return random_entries(p, i, j);
    return i == p->m - 1 ? 1 + epsilon(p->type) : 1;
}

static void last_bit_decides(problem p)
{
    p.entries = near_ties;
    for (int i = 0; i < COUNT(SHAPES); i++) {
        batch_problem b = batch_of(factoring(p, SHAPES[i][0], 2), 6);
        open_batch(&b);
        run_batch_problem(&b);
        for (int64_t k = 0; k < b.count; k++)
            CHECK(*integers(member_problem(&b, k).ipiv.result) == SHAPES[i][0]);
        close_batch(&b);
    }
}

static bool has_nan_in_u(matrix LU)
{
    bool found = false;
    for (int64_t j = 0; j < LU.cols; j++)
        for (int64_t i = 0; i <= j && i < LU.rows; i++) found |= isnan(size_of(entry(LU, i, j)));
    return found;
}

/* Members with NaN, Inf and a zero column, beside two sound ones, whose bits must not change. */
static void neighbours_are_unaffected(problem p)
{
    for (int i = 0; i < COUNT(SHAPES); i++) {
        if (!falls_to(p, i, 2)) continue;
        batch_problem b = batch_of(factoring(p, SHAPES[i][0], SHAPES[i][1]), 6);
        const int64_t m = b.all.m, n = b.all.n, zero = imin(m, n) - 2;
        open_batch(&b);
        run_batch_problem(&b);
        const problem first = member_problem(&b, 0), last = member_problem(&b, 5);
        const uint64_t before = fingerprint(&first) + fingerprint(&last);

        set_entry(member_problem(&b, 1).A.given, imin(m, n) / 2, 0, NAN);
        set_entry(member_problem(&b, 2).A.given, m - 1, 1, INFINITY);
        for (int64_t row = 0; row < m; row++) set_entry(member_problem(&b, 3).A.given, row, zero, 0);
        for (int64_t e = 0; e < m * n; e++) set_entry(member_problem(&b, 4).A.given, e % m, e / m, NAN);
        run_batch_problem(&b);

        CHECK(b.all.status == DLU_SINGULAR && integers(b.all.info.result)[3] == zero + 1);
        CHECK(fingerprint(&first) + fingerprint(&last) == before);
        CHECK(has_nan_in_u(member_problem(&b, 1).A.result) && has_nan_in_u(member_problem(&b, 4).A.result));
        for (int64_t k = 1; k < 5; k++) {
            const problem spoilt = member_problem(&b, k);
            (void)has_valid_pivots(&spoilt);
        }
        close_batch(&b);
    }
}

static const int64_t SOLVES[][2] = {{3, 1}, {20, 2}, {20, 12}, {70, 1}, {70, 0}, {150, 3}};

static void spoilt_factors(problem p)
{
    const int32_t bad_pivots[] = {0, -1, 4, 2147480000};
    for (int i = 0; i < 2 * COUNT(SOLVES); i++) {
        p.trans = TRANSES[(i + p.variant) % 3];
        batch_problem b = varied(solving(p, GETRS, SOLVES[i / 2][0], SOLVES[i / 2][1]), i / 2);
        const int64_t n = b.all.n;
        open_batch(&b);
        set_entry(member_problem(&b, 1).A.given, n - 1, n - 1, 0);
        set_entry(member_problem(&b, 1).A.given, n / 2, n / 2, 0);
        set_entry(member_problem(&b, 4).A.given, 0, 0, 0);
        if (i % 2)
            integers(member_problem(&b, 3).ipiv.given)[n - 1] =
                i / 2 % 4 == 2 ? (int32_t)n + 1 : bad_pivots[i / 2 % 4];
        run_batch_problem(&b);
        CHECK(b.all.status == (i % 2 ? DLU_BAD_ARGUMENT : DLU_SINGULAR));
        verify_batch(&b);
        close_batch(&b);
    }
}

/* U's diagonal has no reciprocal, but X = B / t is exact. */
static void tiny_diagonals(problem p)
{
    for (int i = 0; i < COUNT(SOLVES); i++) {
        p.trans = TRANSES[i % 3];
        batch_problem b = batch_of(solving(p, GETRS, SOLVES[i][0], SOLVES[i][1]), 3);
        open_batch(&b);
        const problem q = member_problem(&b, 1);
        for (int64_t e = 0; e < q.n * q.n; e++)
            set_entry(q.A.given, e % q.n, e / q.n, e % (q.n + 1) ? 0 : tiny(p.type));
        for (int64_t e = 0; e < q.n * q.nrhs; e++) set_entry(q.B.given, e % q.n, e / q.n, 3 * tiny(p.type));
        run_batch_problem(&b);
        verify_batch(&b);
        for (int64_t e = 0; e < q.n * q.nrhs; e++) CHECK(entry(q.B.result, e % q.n, e / q.n) == 3);
        close_batch(&b);
    }
}

/* Safe with no pivoting, though a search would prefer the odd rows. */
static number dominant_by_rows(const problem *p, int64_t i, int64_t j)
{
    return (random_entries(p, i, j) + (i == j ? 2 * (double)p->n : 0)) * (i % 2 ? 65536 : 1);
}

static void no_pivoting(problem p)
{
    p.entries = dominant_by_rows;
    p.options.no_pivoting = 1;
    for (int i = 0; i < COUNT(SHAPES); i++) {
        if (!falls_to(p, i, 2)) continue;
        batch_problem b = batch_of(factoring(p, SHAPES[i][0], SHAPES[i][1]), 6);
        open_batch(&b);
        run_batch_problem(&b);
        const problem q = member_problem(&b, 3);
        bool is_identity = b.all.status == DLU_OK;
        for (int64_t j = 0; j < q.ipiv.result.rows; j++) is_identity &= integers(q.ipiv.result)[j] == j + 1;
        CHECK(is_identity &&
              factor_error(q.A.given, q.A.result, integers(q.ipiv.result)) < 30 * epsilon(p.type));
        close_batch(&b);
    }
}

/* Every member is `given`, and must become `factors`, both 2 x 2 or diagonal. */
static void expect_all_alike(problem p, int64_t n, int64_t count, const double *given, const double *factors,
                             int32_t first_pivot)
{
    const size_t size = (size_t)(n * n) * sizeof *given;
    const array A = create_array("A", (matrix){NULL, n * n, count, n * n, DLU_F64, DLU_COL_MAJOR, false},
                                 p.memory[ARRAY_A], 64);
    const array ipiv = create_array("ipiv", words(NULL, n * count), A.kind, 64);
    for (int64_t k = 0; k < count; k++) memcpy(element(A.given, 0, k), given, size);
    send_array(&A), send_array(&ipiv);
    CHECK(dlu_getrf_batched(p.handle, DLU_F64, n, n, A.placed.data, n, n * n, integers(ipiv.placed), NULL,
                            count, &p.options) == DLU_OK);
    receive_array(&A), receive_array(&ipiv);

    int64_t wrong = 0;
    for (int64_t k = 0; k < count; k++) {
        for (int64_t e = 0; e < n * n; e++)
            wrong += !(cabs(entry(A.result, e, k) - factors[e]) <= DBL_EPSILON);
        for (int64_t j = 0; j < n; j++)
            wrong += integers(ipiv.result)[k * n + j] != (j ? j + 1 : first_pivot);
    }
    CHECK(wrong == 0);
    destroy_array(&A), destroy_array(&ipiv);
}

static void counts_past_a_grid_dimension(problem p)
{
    for (int64_t count = 65535; count <= 65537; count++)
        expect_all_alike(p, 2, count, (double[]){1, 3, 2, 4}, (double[]){3, 1. / 3, 4, 2. / 3}, 2);
}

static number halves_or_identity(const problem *p, int64_t i, int64_t j)
{
    return p->seed < 8 ? 0.5 : i == j;
}

static void singular_beside_identity(problem p)
{
    p.entries = halves_or_identity;
    batch_problem b = batch_of(factoring(p, 3, 3), 2);
    open_batch(&b);
    run_batch_problem(&b);
    verify_batch(&b);
    const problem identity = member_problem(&b, 1);
    CHECK(integers(b.all.info.result)[0] == 2 && *integers(identity.info.result) == 0);
    for (int e = 0; e < 9; e++) CHECK(entry(identity.A.result, e % 3, e / 3) == (e % 4 == 0));
    close_batch(&b);
}

/* Every seventh member is singular, starting with the fourth. */
static number sometimes_singular(const problem *p, int64_t i, int64_t j)
{
    return p->seed / 8 % 7 == 3 && j == p->n / 2 ? 0
           : p->routine == GETRS                 ? mild_factors(p, i, j)
                                                 : random_entries(p, i, j);
}

static void singular_at_every_size(problem p)
{
    p.entries = sometimes_singular;
    for (int n = 1; n <= 34; n++) check_batch(varied(factoring(p, n, n), n));
}

static void any_memory(problem p)
{
    const int64_t sizes[] = {5, 24, 40, 6, 200};
    for (int i = 0; i < 30; i++) {
        const uint64_t bits = random_bits(p.seed, i, p.options.mode);
        const int64_t n = sizes[i % COUNT(sizes)];
        if (n == 200 && i > 10) continue;
        problem q = solving(p, i % 2 ? GETRS : GETRF, n, i % 2 ? 2 : 0);
        for (array_index a = 0; a < ARRAY_COUNT && backend.has_gpu; a++)
            q.memory[a] = (memory_kind)(bits >> 2 * a & 3);
        q.options.no_wait = (int32_t)(bits >> 8 & 1);
        q.entries = sometimes_singular;
        const memory_kind list = backend.has_gpu ? (memory_kind)(bits >> 9 & 3) : PAGEABLE;
        const bool is_listed =
            (bits >> 11 & 1) &&
            (is_on_host(list) || (!is_on_host(q.memory[ARRAY_A]) && !is_on_host(q.memory[ARRAY_B])));
        q.storage =
            (storage)((bits >> 12) % (is_listed && !is_on_host(list) ? SCALAR_ALIGNED : STORAGE_COUNT));
        const batch_problem b = batch_of(q, n == 200 ? 5 : 12);
        check_batch(is_listed ? listed_in(b, list) : b);
    }
}

static void host_members_in_groups(problem p)
{
    if (!falls_to(p, 0, 2)) return;
    p.entries = sometimes_singular;
    for (int i = 0; i < 8; i++) {
        problem q = solving(all_in(p, i & 1 ? PINNED : PAGEABLE), i & 2 ? GETRS : GETRF, 20, i & 2);
        q.options.max_device_bytes = 40000;
        q.options.no_wait = 1;
        check_batch(i & 4 ? listed_in(batch_of(q, 45), PINNED) : batch_of(q, 45));
    }
    check_batch(batch_of(factoring(all_in(p, PAGEABLE), 64, 64), 300));

    batch_problem b = batch_of(factoring(all_in(p, PAGEABLE), 20, 20), 3);
    b.all.options.max_device_bytes = 1000;
    open_batch(&b);
    run_batch_problem(&b);
    expect_refusal(&b.all, DLU_NO_MEMORY, "max_device_bytes");
    close_batch(&b);
}

static void shared_among_threads(problem p)
{
    p = all_in(p, PAGEABLE);
    p.entries = sometimes_singular;
    check_batch(batch_of(factoring(p, 12, 12), 301));
    check_batch(listed_in(batch_of(solving(p, GETRS, 12, 2), 301), PAGEABLE));
}

static void count_calls(double fraction, void *calls) { *(int *)calls += fraction == 1 ? 1 : 100; }

static void progress_comes_once(problem p)
{
    int calls = 0;
    p.options.progress = count_calls;
    p.options.progress_context = &calls;
    check_batch(batch_of(factoring(p, 5, 5), 9));
    check_batch(batch_of(factoring(p, 300, 300), 2));
    CHECK(calls == 2);
}

/* Large enough that DLU_AUTO would like a GPU. */
static void auto_finds_a_way(problem p)
{
    batch_problem b = batch_of(factoring(p, 100, 100), 5);
    b.all.options.mode = DLU_AUTO;
    check_batch(b);
}

static void few_large_members(problem p)
{
    p.entries = sometimes_singular;
    p.seed += 2 * 8;
    for (int i = 0; i < 4; i++)
        if (falls_to(p, i, 4)) {
            const batch_problem b = batch_of(i & 1 ? solving(p, GETRS, 520, 3) : factoring(p, 300, 300), 2);
            check_batch(i & 2 ? listed_in(b, p.memory[ARRAY_A]) : b);
        }
}

/* One LU for all, and members of B that lie side by side as the row blocks of one matrix. */
static void unusual_strides(problem p)
{
    enum { N = 6, MEMBERS = 3 };
    problem one = solving(p, GETRS, N, 2);
    open_problem(&one);
    const array ipiv = create_array("ipiv", words(NULL, N * MEMBERS), one.A.kind, 0);
    const array B = create_array(
        "B", (matrix){NULL, N * MEMBERS, 2, N * MEMBERS, p.type, DLU_COL_MAJOR, false}, one.A.kind, 64);
    for (int i = 0; i < N * MEMBERS; i++) integers(ipiv.given)[i] = integers(one.ipiv.given)[i % N];
    for (int e = 0; e < 2 * N * MEMBERS; e++) set_entry(B.given, e / 2, e % 2, random_entries(&one, e, 0));
    send_inputs(&one), send_array(&ipiv), send_array(&B);

    CHECK(dlu_getrs_batched(p.handle, p.type, DLU_NO_TRANS, N, 2, one.A.placed.data, one.A.placed.ld, 0,
                            integers(ipiv.placed), B.placed.data, N * MEMBERS, N, NULL, MEMBERS,
                            &p.options) == DLU_OK);
    receive_array(&B);
    for (int k = 0; k < MEMBERS; k++)
        CHECK(solve_error(DLU_NO_TRANS, one.A.given, integers(ipiv.given), block(B.given, k * N, 0, N, 2),
                          block(B.result, k * N, 0, N, 2)) < 10 * DBL_EPSILON);
    close_problem(&one);
    destroy_array(&ipiv), destroy_array(&B);
}

static void expect_bad_argument(batch_problem *b, dlu_status status, const char *cause)
{
    b->all.status = status;
    receive_results(&b->all);
    expect_refusal(&b->all, DLU_BAD_ARGUMENT, cause);
}

static void refusals(problem p)
{
    p.storage = TIGHT;
    batch_problem b = batch_of(solving(p, GETRS, 4, 1), 3);
    open_batch(&b);
    send_inputs(&b.all);
    dlu_handle *h = p.handle;
    const dlu_options *o = &p.options;
    char *A = b.all.A.placed.data, *B = b.all.B.placed.data;
    int32_t *ipiv = integers(b.all.ipiv.placed), *info = integers(b.all.info.placed);

    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 4, 4, A, 4, 16, ipiv, info, -1, o), "count = -1");
    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 4, 4, A, 3, 16, ipiv, info, 3, o), "lda = 3");
    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 4, 4, A, 4, 15, ipiv, info, 3, o), "overlap");
    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 2, 2, A, 4, 2, ipiv, info, 3, o), "overlap");
    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 4, 4, A, 4, -16, ipiv, info, 3, o), "stride = -16");
    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 4, 4, A, 4, INT64_MAX, ipiv, info, 3, o), "2^56");
    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 0, 0, A, 4, 16, ipiv, info, INT64_MAX, o), "2^56");
    expect_bad_argument(&b, dlu_getrf_batched(h, DLU_F64, 4, 4, A, 4, 16, NULL, info, 3, o), "ipiv is NULL");
    expect_bad_argument(&b,
                        dlu_getrf_batched(h, DLU_F64, 4, 4, A, 4, 16, ipiv, NULL, 3, DLU_WITH(.no_wait = 1)),
                        "info is NULL");
    expect_bad_argument(&b,
                        dlu_getrs_batched(h, DLU_F64, DLU_TRANS, 4, 1, A, 4, 16, ipiv, B, 4, 0, info, 3, o),
                        "stride_b = 0");
    expect_bad_argument(&b, dlu_getrf_pointers(h, DLU_F64, 4, 4, NULL, 4, ipiv, info, 3, o), "A is NULL");
    expect_bad_argument(&b, dlu_getrf_pointers(h, DLU_F64, 4, 4, (void *[]){A, NULL}, 4, ipiv, info, 2, o),
                        "A[1] is NULL");
    expect_bad_argument(&b,
                        dlu_getrs_pointers(h, DLU_F64, DLU_TRANS, 4, 1, (void *[]){A}, 4, ipiv,
                                           (void *[]){B + 4}, 4, info, 1, o),
                        "B[0] is not aligned");
    if (b.all.A.kind == DEVICE)
        expect_bad_argument(
            &b, dlu_getrf_pointers(h, DLU_F64, 4, 4, (void *[]){A, b.all.A.result.data}, 4, ipiv, info, 2, o),
            "one kind of memory");
    CHECK(dlu_getrs_pointers(h, DLU_F64, DLU_TRANS, 4, 1, NULL, 4, NULL, NULL, 4, NULL, 0, o) == DLU_OK);
    CHECK(dlu_getrf_batched(NULL, DLU_F64, 4, 4, A, 4, 16, ipiv, info, 3, o) == DLU_BAD_ARGUMENT);
    close_batch(&b);
}

static void capture_and_replay(batch_problem b)
{
    stream s = b.all.options.stream;
    b.all.options.max_device_bytes = 0; /* the graph must make do with the workspace that is there */
    backend.begin_capture(s);
    call_batched(&b);
    void *graph = backend.end_capture(s);
    for (int replay = 0; graph && replay < 2; replay++) {
        b.all.seed += 8;
        for (int64_t k = 0; k < b.count; k++) generate_inputs((problem[]){member_problem(&b, k)});
        send_inputs(&b.all);
        backend.replay(graph, s);
        receive_results(&b.all);
        verify_batch(&b);
    }
    if (graph) backend.destroy_graph(graph);

    b.all.options.no_wait = 0;
    backend.begin_capture(s);
    call_batched(&b);
    graph = backend.end_capture(s);
    CHECK(b.all.status == DLU_UNSUPPORTED);
    if (graph) backend.destroy_graph(graph);
}

static void streams_and_graphs(problem p)
{
    const int64_t sizes[] = {10, 70, 200, 300};
    p.options.stream = backend.create_stream();
    p.options.no_wait = 1;
    p.entries = sometimes_singular;
    for (int i = 0; i < 2 * COUNT(sizes); i++) {
        if (!falls_to(p, i, 4)) continue;
        problem q = solving(p, i % 2 ? GETRS : GETRF, sizes[i / 2], i % 2);
        q.memory[ARRAY_A] = q.n == 70 ? PINNED : DEVICE;
        q.options.max_device_bytes = q.n == 70 ? 200000 : 0;
        if (q.n == 70) CHECK(dlu_trim(p.handle) == DLU_OK);
        batch_problem b = batch_of(q, q.n == 300 ? 2 : 8);
        if (q.n != 70 && is_complex(p.type)) b = listed_in(b, DEVICE);
        open_batch(&b);
        run_batch_problem(&b);

        send_inputs(&b.all);
        backend.stall(p.options.stream, 2000);
        call_batched(&b);
        EXPECT(backend.resume(p.options.stream), "the host waited");

        capture_and_replay(b);
        close_batch(&b);
    }
    backend.destroy_stream(p.options.stream);
}

/* The first call's last panel is still to be sent from the pinned workspace, which the second call writes. */
static void follows_a_queued_call(problem p)
{
    problem first = factoring(all_in(p, DEVICE), 60, 60);
    first.options.mode = DLU_HYBRID;
    first.options.no_wait = 1;
    batch_problem b = batch_of(factoring(all_in(p, PINNED), 70, 70), 120);
    open_problem(&first);
    open_batch(&b);
    run_batch_problem(&b); /* an allocation would wait too */
    run_problem(&first);

    send_inputs(&b.all);
    send_inputs(&first);
    call_library(&first);
    call_batched(&b);
    receive_results(&first);
    verify(&first);
    close_batch(&b);
    close_problem(&first);
}

/* Past 2^32 bytes. The device fills itself by doubling. */
static void ten_million_identities(problem p)
{
    enum { N = 10, MEMBERS = 10000000, CHUNK = 10000 };
    const size_t size = sizeof(float) * N * N;
    const array chunk =
        create_array("A", (matrix){NULL, N * N, CHUNK, N * N, DLU_F32, DLU_COL_MAJOR, false}, PAGEABLE, 0);
    char *A = backend.allocate(DEVICE, size * MEMBERS);
    int32_t *ipiv = backend.allocate(DEVICE, sizeof *ipiv * N * MEMBERS),
            *some = (int32_t *)chunk.placed.data;
    for (int64_t e = 0; e < N * N * CHUNK; e++)
        set_entry(chunk.given, e % (N * N), e / (N * N), e % (N * N) % (N + 1) == 0);
    if (A && ipiv) {
        backend.copy(NULL, A, chunk.given.data, size * CHUNK);
        for (int64_t done = CHUNK; done < MEMBERS; done *= 2)
            backend.copy(NULL, A + size * (size_t)done, A, size * (size_t)imin(done, MEMBERS - done));
        CHECK(dlu_getrf_batched(p.handle, DLU_F32, N, N, A, N, N * N, ipiv, NULL, MEMBERS, &p.options) ==
              DLU_OK);
    }
    if (!A || !ipiv) skip_for_lack_of("5 GB on the GPU");
    int64_t wrong = 0;
    for (int64_t k = 0; k < MEMBERS && A && ipiv; k += CHUNK) {
        backend.copy(NULL, chunk.result.data, A + size * (size_t)k, size * CHUNK);
        backend.copy(NULL, some, ipiv + N * k, sizeof *ipiv * N * CHUNK);
        backend.finish(NULL);
        expect_unchanged(&chunk);
        for (int i = 0; i < N * CHUNK; i++) wrong += some[i] != i % N + 1;
    }
    CHECK(wrong == 0);
    backend.release(DEVICE, A), backend.release(DEVICE, ipiv);
    destroy_array(&chunk);
}

enum { BOTH_PATHS = NATIVE | CPU_ALONE };

static const test TESTS[] = {
    {"batched/small_shapes", small_shapes, BOTH_PATHS},
    {"batched/large_shapes", large_shapes, BOTH_PATHS},
    {"batched/solves", solves, BOTH_PATHS},
    {"batched/largest_members", largest_members, NATIVE | REAL_GPU},
    {"batched/ties", ties, BOTH_PATHS},
    {"batched/last_bit_decides", last_bit_decides, BOTH_PATHS},
    {"batched/neighbours_are_unaffected", neighbours_are_unaffected, BOTH_PATHS},
    {"batched/spoilt_factors", spoilt_factors, BOTH_PATHS},
    {"batched/tiny_diagonals", tiny_diagonals, BOTH_PATHS},
    {"batched/no_pivoting", no_pivoting, BOTH_PATHS},
    {"batched/counts_past_a_grid_dimension", counts_past_a_grid_dimension, BOTH_PATHS | ONCE},
    {"batched/singular_beside_identity", singular_beside_identity, EVERYWHERE},
    {"batched/singular_at_every_size", singular_at_every_size, BOTH_PATHS},
    {"batched/any_memory", any_memory, (EVERYWHERE & ~HYBRID)},
    {"batched/host_members_in_groups", host_members_in_groups, NATIVE},
    {"batched/shared_among_threads", shared_among_threads, AUTO | CPU_ALONE},
    {"batched/progress_comes_once", progress_comes_once, BOTH_PATHS | ONCE},
    {"batched/auto_finds_a_way", auto_finds_a_way, CPU_ALONE | AUTO | ONCE},
    {"batched/few_large_members", few_large_members, EACH_PATH},
    {"batched/unusual_strides", unusual_strides, EVERYWHERE | ONCE},
    {"batched/refusals", refusals, BOTH_PATHS | ONCE},
    {"batched/streams_and_graphs", streams_and_graphs, NATIVE},
    {"batched/follows_a_queued_call", follows_a_queued_call, NATIVE | ONCE},
    {"batched/ten_million_identities", ten_million_identities, NATIVE | REAL_GPU | ONCE}};
REGISTER(TESTS)
