/* The pieces in which an emulated product goes through its scratch. */
#include "tuning/emulation.h"
#include "base/moduli.h"
#include "simulator/simulator.h"
#include "support/suite.h"

#include <inttypes.h>

enum { SAMPLES = 20000 };

/* From 1 to 2^bits, with every magnitude about as likely. */
static int64_t any_size(int sample, int which, int bits)
{
    const int64_t exponent = 1 + random_below(random_bits(1, sample, which), bits);
    return 1 + random_below(random_bits(2, sample, which), INT64_C(1) << exponent);
}

static int64_t bytes_of(piece part, int64_t line_bytes, int64_t bytes_each)
{
    return (part.rows + part.cols) * line_bytes + part.rows * part.cols * bytes_each;
}

static void pieces_fit_their_scratch(problem p)
{
    (void)p;
    const int64_t element_costs[] = {0, 1, 4}; /* of split products, tiled planes and cuBLAS's planes */
    int found = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const matrix C = {.rows = any_size(i, 0, 17), .cols = any_size(i, 1, 17)};
        const int64_t bytes = 64 * KIB * any_size(i, 2, 15), line = RESIDUE_DEPTH_STEP * any_size(i, 3, 7);
        const int64_t each = element_costs[i % COUNT(element_costs)];
        name_case("%" PRId64 "x%" PRId64 " in %" PRId64 " bytes, %" PRId64 " a line and %" PRId64 " each",
                  C.rows, C.cols, bytes, line, each);

        const piece part = largest_piece(C, bytes, line, each);
        const piece tile = {RESIDUE_TILE, RESIDUE_TILE},
                    whole = {round_up(C.rows, RESIDUE_TILE), round_up(C.cols, RESIDUE_TILE)};
        CHECK((part.cols > 0) == (bytes_of(tile, line, each) <= bytes));
        if (part.cols == 0) continue;
        found++;
        CHECK(part.rows > 0 && part.rows % RESIDUE_TILE == 0 && part.cols % RESIDUE_TILE == 0);
        CHECK(part.rows <= whole.rows && part.cols <= whole.cols);
        CHECK(bytes_of(part, line, each) <= bytes);
        if (bytes_of(whole, line, each) <= bytes) CHECK(part.rows == whole.rows && part.cols == whole.cols);
    }
    CHECK(found > SAMPLES / 4 && found < SAMPLES);
}

/* Otherwise a product would silently go native. */
static void split_products_fit_the_planned_scratch(problem p)
{
    if (!is_single(p.type)) return;
    const device_profile device = profile_named("h100");
    const int64_t parts = is_complex(p.type) ? 2 : 1, depth = deepest_emulation(p.type) * parts;
    CHECK(depth <= SPLIT_DEEPEST);
    for (int64_t n = 128; n < 200000; n += n / 3)
        for (stream_id id = 0; id < COMPUTE_STREAMS; id++) {
            const matrix A = {.rows = n, .cols = n, .type = p.type};
            const int64_t bytes =
                emulation_bytes(device, DLU_EMULATED_ARITHMETIC, A, TO_FACTOR, id) - SPLIT_HEADER_BYTES;
            const piece part = largest_piece((matrix){.rows = n * parts, .cols = n}, bytes,
                                             split_bytes(SPLIT_TILE, depth) / SPLIT_TILE, 0);
            EXPECT(part.cols > 0 && split_bytes(part.rows, depth) + split_bytes(part.cols, depth) <= bytes,
                   "at n = %" PRId64, n);
            CHECK(emulation_bytes(device, DLU_NATIVE_ARITHMETIC, A, TO_FACTOR, id) == 0);
        }
}

/* A matrix that becomes fit for emulation is noticed, and one that never does is seldom surveyed. */
static void surveys_become_rare(problem p)
{
    (void)p;
    int surveys = 0;
    for (int product = 0; product < 200; product += 1 + products_unguarded(DLU_FASTEST_ARITHMETIC, surveys))
        surveys++;
    CHECK(surveys > 4 && surveys < 10);
    CHECK(products_unguarded(DLU_FASTEST_ARITHMETIC, 1) == 0 &&
          products_unguarded(DLU_EMULATED_ARITHMETIC, 9) == 0);
}

static const test TESTS[] = {
    {"emulation/surveys_become_rare", surveys_become_rare, CPU | ONCE},
    {"emulation/pieces_fit_their_scratch", pieces_fit_their_scratch, CPU | ONCE},
    {"emulation/split_products_fit_the_planned_scratch", split_products_fit_the_planned_scratch, CPU}};
REGISTER(TESTS)
