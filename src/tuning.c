#include "tuning.h"

#include <stdlib.h>
#define KNOB(name, value) (getenv(#name) ? atol(getenv(#name)) : (value))

enum { MAILBOX_PAYLOAD = 32 << 20 };

bool pays_to_use_gpu(bool factors, matrix A, matrix B)
{
    const double k = (double)diagonal_length(A);
    const double depth = ((factors ? k / 3 : 0) + (double)B.cols) * (is_complex(A.type) ? 4 : 1);
    /* Each element that crosses to the GPU must take part in enough products, and there must be many. */
    return depth >= 32 && depth * (double)A.rows * (double)A.cols >= 4e6;
}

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

static int most_rows_per_thread(dlu_type type) { return type == DLU_F32 ? 8 : 4; }

leaf_shape shape_of_leaf(gpu_traits device, matrix A)
{
    const int64_t largest_team = least(device.multiprocessors, PANEL_LARGEST_TEAM);
    const int64_t usual = most_rows_per_thread(A.type);
    int64_t rows = 1;
    while (rows < usual && rows * KNOB(THR, 128) < A.rows) rows *= 2;
    if (A.rows > KNOB(ONE, usual * PANEL_THREADS)) {
        rows = KNOB(RPT, usual);
        while (rows < usual && rows * PANEL_THREADS * device.largest_cluster < A.rows) rows *= 2;
        if (rows * PANEL_THREADS * least(largest_team, KNOB(TALLB, 160)) < A.rows) rows *= 2;
    }
    const int64_t blocks = pieces(A.rows, rows * PANEL_THREADS);
    if (blocks > largest_team) return (leaf_shape){0};

    const bool clustered = blocks > 1 && blocks <= device.largest_cluster;
    const int64_t share = KNOB(SHARE, blocks == 1 ? device.multiprocessors : device.multiprocessors / 2);
    const int64_t most_teams = least(blocks == 1 || clustered ? share : PANEL_MOST_BOARDS, KNOB(TEAMS, 999));
    return (leaf_shape){.rows_per_thread = (int)rows,
                        .threads = (int)round_up(pieces(A.rows, rows * blocks), WARP),
                        .team_blocks = (int)blocks,
                        .teams = (int)most(1, least(least(share, device.multiprocessors) / blocks, most_teams)),
                        .clustered = clustered};
}

int64_t leaf_width(gpu_traits device, matrix A)
{
    const leaf_shape s = shape_of_leaf(device, A);
    if (s.rows_per_thread == 0) return TALL_PANEL_WIDTH;
    const int64_t column_bytes =
        (int64_t)s.team_blocks * s.threads * s.rows_per_thread * element_bytes(A.type);
    const int64_t fits = split_point(MAILBOX_PAYLOAD / column_bytes + 1);
    return least(fits, s.team_blocks == 1 ? KNOB(LEAF1, 1024) : KNOB(LEAF, 256));
}

int64_t panel_width(gpu_traits device, dlu_mode mode, int64_t block_size, matrix trailing)
{
    const int64_t k = diagonal_length(trailing);
    if (block_size > 0 || k == 0) return least(block_size, k);
    if (mode == DLU_HYBRID) return least(k, k > 8192 ? 256 : 128);
    if (k <= leaf_width(device, trailing)) return k;
    return least(k, k > KNOB(N2048, 40000)   ? 2048
                    : k > KNOB(N1024, 12000) ? 1024
                    : k > KNOB(N512, 7000)   ? 512
                                             : KNOB(NB, 256));
}

int64_t substitution_rows(matrix B)
{
    const int64_t fits = MAILBOX_PAYLOAD / (SUBSTITUTION_WIDEST * element_bytes(B.type));
    if (B.cols <= SUBSTITUTION_WIDEST) return fits;
    return B.cols <= 512 ? KNOB(SUB1, 1024) : KNOB(SUB2, 256);
}

int substitution_width(gpu_traits device, matrix B)
{
    const int64_t narrow_blocks = pieces(B.rows, SUBSTITUTION_TILE) * pieces(B.cols, 8);
    return B.cols == 1 ? 1 : B.cols <= 8 || narrow_blocks <= KNOB(NARROW, 2) * device.multiprocessors ? 8 : SUBSTITUTION_WIDEST;
}

size_t mailbox_bytes(bool factors, matrix A, matrix B)
{
    /* Room for all of A or B, with the kernels' padding, up to a size that the cache holds. */
    const int64_t cols = round_up(most(factors ? A.cols : 0, B.cols), SUBSTITUTION_WIDEST);
    const int64_t rows = round_up(A.rows + A.rows / 4, PANEL_THREADS);
    const int64_t elements = least(rows, MAILBOX_PAYLOAD) * least(cols, MAILBOX_PAYLOAD);
    const int64_t one_column = rows * element_bytes(A.type); /* gpu_permute_rows needs that much */
    return PANEL_CONTROL_BYTES + (size_t)most(B.cols > 0 ? one_column : 0,
                                              least(elements * element_bytes(A.type), MAILBOX_PAYLOAD));
}
