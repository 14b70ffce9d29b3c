#include "operations.h"

#include "base/numbers.h"
#include "blas.h"
#include "plain.h"
#include "tuning/host.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A's columns are its runs in memory: a single one, if neither it nor its counterpart has gaps. */
static matrix runs_of(matrix A, matrix other)
{
    A = as_stored(A);
    if (A.ld == A.rows && other.ld == A.rows) A.rows *= A.cols, A.cols = 1;
    return A;
}

void cpu_copy(matrix to, matrix from)
{
    to = runs_of(to, from), from = as_stored(from);
    if (is_empty(to)) return;
    for (int64_t j = 0; j < to.cols; j++)
        memcpy(element(to, 0, j), element(from, 0, j), (size_t)(to.rows * element_bytes(to.type)));
}

#ifdef __SSE2__
/* A core's prefetcher stops at the end of a page, so several streams keep more reads under way than one. */
void cpu_copy_past_cache(matrix to, matrix from)
{
    enum { LINE = 64, STREAMS = 4, AHEAD = 1024 };
    to = runs_of(to, from), from = as_stored(from);
    const size_t bytes = (size_t)(to.rows * element_bytes(to.type));
    for (int64_t j = 0; j < to.cols; j++) {
        char *target = element(to, 0, j);
        const char *source = element(from, 0, j);
        const size_t head = (size_t)imin((int64_t)(-(uintptr_t)target % LINE), (int64_t)bytes);
        const size_t length = (bytes - head) / STREAMS / LINE * LINE, tail = head + STREAMS * length;
        memcpy(target, source, head);
        for (size_t first = head; first < head + length; first += LINE)
            for (size_t at = first; at < tail; at += length) {
                __builtin_prefetch(source + at + AHEAD, 0, 2);
                for (size_t k = at; k < at + LINE; k += sizeof(__m128i))
                    _mm_stream_si128((void *)(target + k), _mm_loadu_si128((const void *)(source + k)));
            }
        memcpy(target + tail, source + tail, bytes - tail);
    }
    _mm_sfence();
}
#else
void cpu_copy_past_cache(matrix to, matrix from) { cpu_copy(to, from); }
#endif

INLINED void exchange(char *x, char *y, int64_t count, size_t size)
{
    for (size_t at = 0; x != y && at < (size_t)count * size; at += size) {
        char held[sizeof(cpu_number)];
        memcpy(held, x + at, size);
        memcpy(x + at, y + at, size);
        memcpy(y + at, held, size);
    }
}

/* Whole rows if they are contiguous. If not, a column stays in the cache through all the interchanges, while
 * the same rows of the next are fetched. */
INLINED void permute_stored(matrix B, pivots p, direction d, size_t size, bool by_columns)
{
    const int64_t pitch = B.ld * (int64_t)size, step = by_columns ? (int64_t)size : pitch;
    for (int64_t j = 0; j < (by_columns ? B.cols : 1); j++)
        for (int64_t done = 0; done < p.count; done++) {
            const int64_t i = d == FORWARD ? done : p.count - 1 - done, k = p.data[i] - 1 - p.first;
            char *const x = B.data + j * pitch + i * step, *const y = B.data + j * pitch + k * step;
            if (by_columns) __builtin_prefetch(x + pitch, 0, 2), __builtin_prefetch(y + pitch, 0, 2);
            exchange(x, y, by_columns ? 1 : B.cols, size);
        }
}

INLINED void permute(matrix B, pivots p, direction d, size_t size)
{
    B.layout == DLU_COL_MAJOR ? permute_stored(B, p, d, size, true) : permute_stored(B, p, d, size, false);
}

void cpu_permute_rows(matrix B, pivots p, direction d)
{
    switch (element_bytes(B.type)) {
    case 4: permute(B, p, d, 4); break;
    case 8: permute(B, p, d, 8); break;
    default: permute(B, p, d, 16);
    }
}

/* A band is exchanged with its mirror image a few columns at a time, since the lines of more could all fall
 * into one set of the cache. The bands get shorter, so they are dealt out back and forth. */
INLINED void transpose(matrix A, int share, int shares, dlu_type type)
{
    enum { BAND = 32, FEW = 8 };
    const int64_t n = A.rows, size = element_bytes(type), pitch = A.ld * size;
    for (int64_t first = 0; first < n; first += BAND) {
        const int64_t turn = first / BAND % (2 * shares);
        if (turn != share && turn != 2 * shares - 1 - share) continue;
        for (int64_t from = first; from < n; from += FEW)
            for (int64_t i = first; i < imin(first + BAND, n); i++) {
                __builtin_prefetch(A.data + i * size + (from + FEW + i % FEW) * pitch);
                for (int64_t j = imax(from, i + 1); j < imin(from + FEW, n); j++)
                    exchange(A.data + i * size + j * pitch, A.data + j * size + i * pitch, 1, (size_t)size);
            }
    }
}

void cpu_transpose_share(matrix A, int share, int shares)
{
    WITH_CONSTANT_TYPE(A.type, transpose(A, share, shares, TYPE));
}

void cpu_laswp(matrix A, pivots p)
{
    if (is_empty(A) || p.count == 0) return;
    if (A.layout == DLU_ROW_MAJOR) { /* laswp takes only columns */
        cpu_permute_rows(A, p, FORWARD);
        return;
    }
    /* laswp counts rows and pivots from the top of the whole matrix. */
    void *a = element(A, -p.first, 0);
    const int32_t *ipiv = p.data - p.first;
    const int n = (int)A.cols, ld = (int)A.ld, step = 1;
    const int from = (int)p.first + 1, to = (int)(p.first + p.count);
    CALL_BLAS(A.type, , laswp_, &n, a, &ld, &from, &to, ipiv, &step);
}

static CBLAS_ORDER order_of(matrix A) { return A.layout == DLU_COL_MAJOR ? CblasColMajor : CblasRowMajor; }

/* How BLAS must read `input` when it works in the layout of `output`. */
static CBLAS_TRANSPOSE reading(matrix input, matrix output)
{
    return input.layout == output.layout ? CblasNoTrans : input.conjugated ? CblasConjTrans : CblasTrans;
}

/* BLAS multiplies by the diagonal's reciprocals, which overflow for tiny entries. */
static bool suits_blas(triangle T)
{
    if (T.unit) return true;
    for (int64_t i = 0; i < T.square.rows; i++)
        if (!has_safe_reciprocal(T.square.type, get(T.square, i, i))) return false;
    return true;
}

static void blas_trsm(triangle T, matrix B)
{
    const CBLAS_TRANSPOSE op = reading(T.square, B);
    const CBLAS_UPLO half = T.upper == (op == CblasNoTrans) ? CblasUpper : CblasLower;
    const CBLAS_DIAG diagonal = T.unit ? CblasUnit : CblasNonUnit;
    void *t = T.square.data;
    const int m = (int)B.rows, n = (int)B.cols, ldt = (int)T.square.ld, ldb = (int)B.ld;
    if (!pays_to_solve_by_columns(B))
        CALL_BLAS(B.type, cblas_, trsm, order_of(B), CblasLeft, half, op, diagonal, m, n, one, t, ldt,
                  (void *)B.data, ldb);
    else /* trsv, unlike trsm, neither copies the triangle nor wakes threads */
        for (int j = 0; j < n; j++)
            CALL_BLAS(B.type, cblas_, trsv, order_of(B), half, op, diagonal, m, t, ldt,
                      (void *)element(B, 0, j), (int)row_step(B));
}

bool cpu_takes_trsm(triangle T, matrix B)
{
    enum { LONGEST_SUM = 64 };
    return B.rows <= LONGEST_SUM || !pays_to_solve_by_columns(B) || T.square.layout == DLU_ROW_MAJOR;
}

void cpu_trsm(cpu_threads threads, triangle T, matrix B)
{
    if (is_tiny_trsm(B))
        cpu_plain_trsm(T, B);
    else if (pays_to_solve_by_blas(B) && suits_blas(T))
        blas_trsm(T, B);
    else
        cpu_solve(threads, T, B);
}

void cpu_gemm(matrix C, matrix A, matrix B)
{
    if (is_empty(C) || A.cols == 0) return;
    void *a = A.data, *b = B.data, *c = C.data;
    CALL_BLAS(C.type, cblas_, gemm, order_of(C), reading(A, C), reading(B, C), (int)C.rows, (int)C.cols,
              (int)A.cols, minus_one, a, (int)A.ld, b, (int)B.ld, one, c, (int)C.ld);
}

int32_t cpu_find_info(matrix LU, pivots p)
{
    for (int64_t i = 0; i < p.count; i++)
        if (p.data[i] < 1 || p.data[i] > LU.rows) return -1;
    for (int64_t i = 0; i < diagonal_length(LU); i++)
        if (get(LU, i, i) == 0) return (int32_t)(i + 1);
    return 0;
}
