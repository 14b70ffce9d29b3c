#include "tuning.h"

#include "host_tuning.h"

#include <stdlib.h>
#define KNOB(name, value) (getenv(#name) ? atol(getenv(#name)) : (value))

#define COPIED_FROM KNOB(COPY, 4096)
enum { MAILBOX_PAYLOAD = 32 << 20 };

bool pays_to_transpose(dlu_mode mode, matrix A)
{
    return mode == DLU_NATIVE && A.layout == DLU_COL_MAJOR && A.rows == A.cols && A.rows >= KNOB(TURN, 6000);
}

int64_t split_point(int64_t n)
{
    int64_t power = 1;
    while (2 * power < n) power *= 2;
    return power;
}

/* Roughly, microseconds that a square update of this height takes for each column of the panel. */
static double update_load(gpu_traits device, matrix A)
{
    return (double)A.rows * (double)A.rows * (is_complex(A.type) ? 4 : 1) / (190e3 * device.multiprocessors);
}

bottleneck bottleneck_at(gpu_traits device, matrix panel)
{
    const double load = update_load(device, panel);
    return load < (double)KNOB(BOUND, 100) / 100 ? THE_PANEL
           : load > (double)KNOB(HIDE, 8)        ? THE_UPDATE
                                                 : NEITHER;
}

leaf_shape shape_of_leaf(gpu_traits device, matrix A, lane l)
{
    const int64_t largest_team = least(device.multiprocessors, PANEL_LARGEST_TEAM);
    int64_t rows = 1;
    while (rows < 4 && rows * KNOB(THR, 128) < A.rows) rows *= 2;
    if (A.rows > KNOB(ONE, 1024)) {
        rows =
            A.rows <= KNOB(R2, A.type == DLU_COMPLEX_F64 ? 2048 : 0) && device.largest_cluster >= 8 ? 2 : 4;
        while (rows < 4 && rows * PANEL_THREADS * device.largest_cluster < A.rows) rows *= 2;
        while (rows < (A.type == DLU_COMPLEX_F64 ? 8 : 16) &&
               rows * PANEL_THREADS * least(largest_team, KNOB(TALLB, 160)) < A.rows)
            rows *= 2;
    }
    int64_t blocks = pieces(A.rows, rows * KNOB(PT, PANEL_THREADS));
    if (blocks > largest_team) return (leaf_shape){0};

    const bool clustered = blocks > 1 && blocks <= device.largest_cluster;
    if (clustered) blocks = round_up(blocks, 2);
    const double load = l == PANEL_LANE ? update_load(device, A) : 0;
    const int64_t share = A.rows == A.cols || load == 0 ? device.multiprocessors
                          : load < 1                    ? KNOB(SH1, 66)
                          : load < (double)KNOB(L3, 6)  ? KNOB(SH2, 33)
                                                        : KNOB(SH3, 32);
    const int64_t most_teams = least(blocks == 1 || clustered ? share : PANEL_MOST_BOARDS, KNOB(TEAMS, 999));
    return (leaf_shape){.rows_per_thread = (int)rows,
                        .threads = (int)round_up(pieces(A.rows, rows * blocks), WARP),
                        .team_blocks = (int)blocks,
                        .teams =
                            (int)most(1, least(least(share, device.multiprocessors) / blocks, most_teams)),
                        .clustered = clustered};
}

int64_t leaf_width(gpu_traits device, matrix A)
{
    const leaf_shape s = shape_of_leaf(device, A, MAIN_LANE);
    if (s.rows_per_thread == 0) return TALL_PANEL_WIDTH;
    const int64_t column_bytes =
        (int64_t)s.team_blocks * s.threads * s.rows_per_thread * element_bytes(A.type);
    const int64_t fits = split_point(MAILBOX_PAYLOAD / column_bytes + 1);
    return least(fits, A.rows <= KNOB(LEAF1, 2048) ? PANEL_WIDEST
                       : A.rows > 12300            ? KNOB(LEAF3, 256)
                                                   : KNOB(LEAF, 256));
}

int64_t panel_width(gpu_traits device, dlu_mode mode, int64_t block_size, matrix trailing)
{
    const int64_t k = diagonal_length(trailing);
    if (block_size > 0 || k == 0) return least(block_size, k);
    if (mode == DLU_HYBRID) return least(k, hybrid_panel_width(trailing));
    if (k <= leaf_width(device, trailing) || trailing.rows >= 8 * trailing.cols) return k;
    return least(k, k > KNOB(N2048, 20000)   ? 2048
                    : k > KNOB(N1024, 12000) ? 1024
                    : k > KNOB(N512, 6000)   ? 512
                                             : KNOB(NB, 256));
}

int swap_blocks(gpu_traits device, matrix A, lane l)
{
    return l == PANEL_LANE && A.cols > 2048 ? (int)KNOB(SWB, 32)
                                            : (int)KNOB(SWM, 64) * device.multiprocessors;
}

static bool has_many_columns(matrix B) { return B.cols >= KNOB(MANY, 1536); }

int64_t substitution_rows(matrix B)
{
    const int64_t fits = MAILBOX_PAYLOAD / (SUBSTITUTION_WIDEST * element_bytes(B.type));
    if (B.cols <= 32) return fits;
    return has_many_columns(B) ? KNOB(SUB2, 256) : B.cols <= 512 ? KNOB(SUB1, 512) : 256;
}

int substitution_width(gpu_traits device, matrix B)
{
    if (has_many_columns(B) && B.rows % SUBSTITUTION_TILE == 0) return 0;
    const int64_t narrow_blocks = pieces(B.rows, SUBSTITUTION_TILE) * pieces(B.cols, 8);
    return B.cols <= 8                                                 ? (int)B.cols
           : narrow_blocks <= KNOB(NARROW, 2) * device.multiprocessors ? 8
                                                                       : SUBSTITUTION_WIDEST;
}

bool is_thin_product(matrix C, matrix A)
{
    return C.rows >= 32768 && most(C.cols, A.cols) <= THIN_PRODUCT_WIDEST && !A.conjugated;
}

size_t operand_bytes(bool factors, matrix A, matrix B)
{
    const int64_t k = diagonal_length(A), width = most(factors ? k : 0, B.cols);
    if (is_complex(A.type) || least(k, width) < COPIED_FROM) return 0;
    return (size_t)least(k * k / 16 * element_bytes(A.type), 256 << 20);
}

bool pays_to_copy_operand(matrix C, matrix A, matrix B, size_t room)
{
    return A.layout == DLU_COL_MAJOR && B.layout == DLU_COL_MAJOR && C.rows >= COPIED_FROM &&
           C.cols >= 1024 && (int64_t)room >= 2048 * B.rows * element_bytes(B.type);
}

size_t mailbox_bytes(bool factors, matrix A, matrix B)
{
    /* Room for all of A or B, with the kernels' padding, up to a size that the cache holds. */
    const int64_t cols = round_up(most(factors ? A.cols : 0, B.cols), SUBSTITUTION_WIDEST);
    const int64_t rows = round_up(A.rows + A.rows / 2, PANEL_THREADS);
    const int64_t elements = least(rows, MAILBOX_PAYLOAD) * least(cols, MAILBOX_PAYLOAD);
    const int64_t one_column = rows * element_bytes(A.type); /* gpu_permute_rows needs that much */
    return PANEL_CONTROL_BYTES + (size_t)most(B.cols > 0 ? one_column : 0,
                                              least(elements * element_bytes(A.type), MAILBOX_PAYLOAD));
}
