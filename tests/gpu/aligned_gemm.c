/* The recursion that gives cuBLAS aligned products, with the CPU in its place. */
#include "gpu/aligned_gemm.h"
#include "cpu/operations.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 192, MIN_LINES = 256 };

static bool is_aligned(matrix A) { return (uintptr_t)A.data % 16 == 0 && A.ld % 2 == 0; }

/* Only a single row or column may be left as it came. */
static void multiply(const void *scratch, matrix C, matrix A, matrix B)
{
    (void)scratch;
    if (C.rows > 1 && C.cols > 1) {
        CHECK(B.layout == DLU_ROW_MAJOR);
        CHECK(C.type != DLU_F64 ||
              (is_aligned(C) && is_aligned(A) && is_aligned(B) && C.rows % 2 == 0 && C.cols % 2 == 0));
    }
    cpu_gemm(C, A, B);
}

static void copy(const void *scratch, matrix to, matrix from)
{
    const matrix all = *(const matrix *)scratch;
    if (!HOLDS(to.data >= all.data && element(to, to.rows - 1, to.cols - 1) < all.data + packed_bytes(all),
               "a copy leaves the scratch"))
        return;
    for (int64_t j = 0; j < to.cols; j++)
        for (int64_t i = 0; i < to.rows; i++) set_entry(to, i, j, entry(from, i, j));
}

/* Small whole numbers, so that every order of the sums gives the same result. From malloc. */
static matrix whole_numbers(dlu_type type, int64_t ld, int64_t cols, uint64_t seed)
{
    const matrix A = {
        needed(malloc((size_t)(ld * cols * element_bytes(type)))), ld, cols, ld, type, DLU_COL_MAJOR, false};
    for (int64_t k = 0; k < ld * cols; k++)
        set_entry(A, k % ld, k / ld, (double)(1 + random_below(random_bits(seed, k, 0), 9)));
    return A;
}

/* The low bits of `sample` choose the parities of C's sizes, start and pitch, and of A's start and pitch. */
static void check_sample(dlu_type type, int sample)
{
    int64_t odd[6];
    for (int i = 0; i < COUNT(odd); i++) odd[i] = sample / (1 << i) % 2;
    const int64_t m = 4 + 2 * random_below(random_bits(1, sample, 0), 300) + odd[0];
    const int64_t n = 4 + 2 * random_below(random_bits(1, sample, 1), 300) + odd[1], k = 1 + sample % 5;
    const int64_t ld = round_up(m + 2, 2), lines = MIN_LINES + (sample % 3) * (sample % 3) * 333;
    name_case("%c sample %d: %dx%dx%d with %d lines", type_letter(type), sample, (int)m, (int)n, (int)k,
              (int)lines);

    const matrix C = whole_numbers(type, ld + odd[2], n + 1, 1),
                 expected = whole_numbers(type, C.ld, C.cols, 1);
    const matrix around_A = whole_numbers(type, ld + odd[3], k, 2), A = block(around_A, odd[4], 0, m, k);
    const matrix B = whole_numbers(type, k, n, 3), scratch = whole_numbers(type, lines, k, 4);
    const gemm_steps steps = {multiply, copy, &scratch, scratch.data, packed_bytes(scratch)};
    aligned_gemm(&steps, block(C, odd[5], 0, m, n), A, B);
    cpu_gemm(block(expected, odd[5], 0, m, n), A, B);
    CHECK(memcmp(C.data, expected.data, (size_t)packed_bytes(C)) == 0);

    free(C.data), free(expected.data), free(around_A.data), free(B.data), free(scratch.data);
}

/* The library makes such copies only in the real types. */
static void equals_one_product(problem p)
{
    if (is_complex(p.type) || p.options.layout != DLU_COL_MAJOR) return;
    for (int sample = 0; sample < SAMPLES; sample++) check_sample(p.type, sample);
}

static const test TESTS[] = {{"aligned_gemm/equals_one_product", equals_one_product, CPU}};
REGISTER(TESTS)
