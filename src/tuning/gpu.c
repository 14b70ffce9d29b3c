#include "gpu.h"

#include "emulation.h"

enum {
    MAILBOX_PAYLOAD = 32 << 20, /* about what the L2 cache keeps */
    COPIED_FROM = 4096,         /* rows of a product */
    MANY_COLUMNS = 1536,        /* of a trsm */
};

bool pays_to_transpose(dlu_mode mode, matrix A)
{
    return mode == DLU_NATIVE && A.layout == DLU_COL_MAJOR && A.rows == A.cols && A.rows >= 3000;
}

bool is_very_tall(matrix A)
{
    const bool is_one_strip = A.cols <= 16 && A.rows <= 1 << 19;               /* which is read only once */
    const bool has_short_rows = A.cols <= (A.type == DLU_COMPLEX_F64 ? 4 : 6); /* of a sector or two */
    return !is_one_strip && !has_short_rows && A.rows >= imax(200000, 256 * A.cols);
}

int64_t split_point(int64_t n) { return power_at_most(n - 1); }

/* The time of a square update of A's height over that of its panel, at about a microsecond a column. */
static double update_load(device_profile device, dlu_arithmetic arithmetic, matrix A)
{
    const double products_per_microsecond =
        190e3 * device.multiprocessors * emulation_gain(device, arithmetic, A.type);
    return (double)A.rows * (double)A.rows * (is_complex(A.type) ? 4 : 1) / products_per_microsecond;
}

bottleneck bottleneck_at(device_profile device, dlu_arithmetic arithmetic, matrix panel)
{
    const double load = update_load(device, arithmetic, panel);
    return load < 0.5 ? THE_PANEL : load > 8 ? THE_UPDATE : NEITHER;
}

/* Fewer rows make a shorter step, but a second block costs more than that saves. */
static int64_t rows_per_thread(device_profile device, matrix A, int64_t largest_team)
{
    const bool is_widest_type = A.type == DLU_COMPLEX_F64;
    if (A.rows <= 256) return A.rows <= 128 ? 1 : 2;
    if (is_complex(A.type) && A.rows > 1024 && A.rows <= 2048 && device.largest_cluster >= 4) return 2;

    /* A cluster is much quicker than a board. */
    const int64_t in_cluster = PANEL_THREADS * device.largest_cluster;
    int64_t rows = 4;
    if (!is_widest_type && device.largest_cluster > 1 && A.rows > 4 * in_cluster && A.rows <= 8 * in_cluster)
        return 8;
    while (rows < (is_widest_type ? 8 : 16) && rows * PANEL_THREADS * largest_team < A.rows) rows *= 2;
    return rows;
}

/* The multiprocessors that a panel may take from the update beside it. A square panel is the last. */
static int64_t panel_share(device_profile device, dlu_arithmetic arithmetic, matrix A, stream_id id)
{
    if (id == MAIN_STREAM || A.rows == A.cols) return device.multiprocessors;
    const bool has_time =
        bottleneck_at(device, arithmetic, A) == THE_UPDATE && emulation_gain(device, arithmetic, A.type) == 1;
    return device.multiprocessors / (has_time ? 4 : 2);
}

leaf_shape shape_of_leaf(device_profile device, dlu_arithmetic arithmetic, matrix A, stream_id id)
{
    const int64_t largest_team = imin(device.multiprocessors, PANEL_LARGEST_TEAM);
    const int64_t rows = rows_per_thread(device, A, largest_team);
    const int64_t needed = ceil_div(A.rows, rows * PANEL_THREADS);
    if (needed > largest_team) return (leaf_shape){0};

    const bool clustered =
        rows <= (A.type == DLU_COMPLEX_F64 ? 4 : 8) && needed > 1 && needed <= device.largest_cluster;
    const int64_t blocks = clustered ? round_up(needed, 2) : needed;
    const int64_t teams = imax(1, panel_share(device, arithmetic, A, id) / blocks);
    return (leaf_shape){.rows_per_thread = (int)rows,
                        .threads = (int)round_up(ceil_div(A.rows, rows * blocks), WARP),
                        .team_blocks = (int)blocks,
                        .teams = (int)(blocks == 1 || clustered ? teams : imin(teams, PANEL_MAX_BOARDS)),
                        .clustered = clustered,
                        .copies_to_shared = device.has_shared_to_spare};
}

int64_t leaf_width(device_profile device, matrix A, bool no_pivoting)
{
    if (no_pivoting) return UNPIVOTED_LEAF_WIDEST;
    const leaf_shape s = shape_of_leaf(device, DLU_NATIVE_ARITHMETIC, A, MAIN_STREAM);
    if (s.rows_per_thread == 0) return TALL_PANEL_WIDTH;

    /* Each strip follows all the columns left of it, which delays the leader unless teams are many. */
    const int64_t bytes = A.rows * element_bytes(A.type);
    const int64_t followed = A.rows <= 2048 ? imin(imax(256, 32 * (int64_t)s.teams), PANEL_WIDEST)
                             : A.rows <= 12288 && bytes <= 64 * KIB ? 256
                             : bytes <= 160 * KIB                   ? 128
                                                                    : 64;
    const int64_t column_bytes =
        (int64_t)s.team_blocks * s.threads * s.rows_per_thread * element_bytes(A.type);
    return power_at_most(imin(followed, MAILBOX_PAYLOAD / column_bytes));
}

/* A second block on a multiprocessor speeds up the products, but delays the chain along the diagonal. */
int unpivoted_blocks(device_profile device, matrix A)
{
    return device.multiprocessors * (is_single(A.type) && A.rows > 1600 ? 2 : 1);
}

static int64_t hybrid_panel_width(matrix trailing)
{
    const int64_t k = diagonal_length(trailing);
    return k > 16384 ? 512 : k > 6144 ? 256 : 128;
}

int64_t panel_width(device_profile device, dlu_arithmetic arithmetic, dlu_mode mode, int64_t block_size,
                    matrix trailing, bool no_pivoting)
{
    const int64_t k = diagonal_length(trailing);
    if (block_size > 0 || k == 0) return imin(block_size, k);
    if (mode == DLU_HYBRID) return imin(k, hybrid_panel_width(trailing));
    if (k <= leaf_width(device, trailing, no_pivoting) || trailing.rows >= 2 * trailing.cols)
        return k; /* too little to overlap */

    /* Products want depth, ZGEMM most of all, but a wide panel must still hide behind them. */
    const bool is_widest_type = trailing.type == DLU_COMPLEX_F64;
    const int64_t emulated = emulates(device, arithmetic, trailing.type) ? emulated_panel_width(trailing) : 0;
    if (emulated) return emulated;
    if (k > 14000) return 2048;
    if (k > (is_widest_type ? 5000 : 8200)) return 1024;
    if (k > (is_widest_type ? 4096 : trailing.type == DLU_F64 ? 5000 : 6000)) return 512;
    return imin(k, trailing.type == DLU_COMPLEX_F32 && k <= 2048 ? 384 : 256);
}

bool is_short(int64_t rows, matrix B) { return rows <= SHORT_ROWS && B.cols > 1024; }

/* Wide swaps on the panel stream are in no hurry, and a few blocks leave the GPU to the update. */
int laswp_blocks(device_profile device, matrix A, stream_id id)
{
    return id == PANEL_STREAM && A.cols > 2048 ? (int)ceil_div(device.multiprocessors, 4)
                                               : 64 * device.multiprocessors;
}

bool is_tiny_solve(matrix B)
{
    return !is_empty(B) && B.rows <= (B.cols <= 8 || B.type == DLU_F32 ? 2 * WARP : WARP) && B.cols <= 2048;
}

int64_t trsm_rows(matrix B)
{
    /* Up to this width the kernel's own products keep up with memory. Beyond it, cuBLAS's are better. */
    if (B.cols <= (B.type == DLU_F64 ? 64 : B.type == DLU_F32 ? 16 : 8))
        return MAILBOX_PAYLOAD / (TRSM_WIDEST * element_bytes(B.type));
    if (B.cols <= (is_complex(B.type) ? 32 : 64)) return 4096;
    if (B.cols < MANY_COLUMNS) return B.cols <= 512 ? 1024 : 256;
    return B.cols > 8192 && !is_complex(B.type) ? 256 : 128;
}

int trsm_width(device_profile device, matrix B)
{
    if (B.cols >= MANY_COLUMNS && B.rows % TRSM_TILE == 0) return 0;

    /* Narrow blocks are quicker along the chain, but each reads the triangle for itself. */
    const int64_t levels = ceil_div(B.rows, TRSM_TILE), at_once = 2 * (int64_t)device.multiprocessors;
    int width = 1;
    while (width < imin(B.cols, TRSM_WIDEST) && levels * ceil_div(B.cols, width) > at_once)
        width *= width == 1 ? 4 : 2;
    return width;
}

bool is_thin_gemm(matrix C, matrix A)
{
    return C.rows >= 32768 && imax(C.cols, A.cols) <= THIN_GEMM_WIDEST && !A.conjugated;
}

int64_t deepest_native_gemm(matrix C) { return imin(C.rows, C.cols) < 1024 ? 1024 : 2048; }

int64_t operand_copy_bytes(bool factors, matrix A, matrix B)
{
    const int64_t k = diagonal_length(A), width = imax(factors ? k : 0, B.cols);
    if (is_complex(A.type) || imin(k, width) < COPIED_FROM) return 0;
    return imin(k * k / 8 * element_bytes(A.type), 256 << 20);
}

bool pays_to_copy_operand(matrix C, matrix A, matrix B, size_t scratch)
{
    return A.layout == DLU_COL_MAJOR && B.layout == DLU_COL_MAJOR && C.rows >= COPIED_FROM &&
           C.cols >= 1024 && (int64_t)scratch >= 2048 * B.rows * element_bytes(B.type);
}

size_t mailbox_bytes(bool factors, matrix A, matrix B)
{
    /* All of A or B with the kernels' padding, up to the limit. */
    const int64_t column_bytes = round_up(A.rows + A.rows / 2, PANEL_THREADS) * element_bytes(A.type);
    const int64_t cols = round_up(imax(factors ? A.cols : 0, B.cols), TRSM_WIDEST);
    const int64_t payload = imin(imin(column_bytes, MAILBOX_PAYLOAD) * cols, MAILBOX_PAYLOAD);
    return PANEL_CONTROL_BYTES +
           (size_t)imax(payload, B.cols > 0 ? column_bytes : 0); /* to permute a column */
}
