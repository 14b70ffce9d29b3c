#include "emulation.h"

#include "base/moduli.h"

enum { MIN_SCRATCH_BYTES = 32 * MIB };

bool emulates(device_profile device, dlu_arithmetic arithmetic, dlu_type type)
{
    if (arithmetic == DLU_NATIVE_ARITHMETIC) return false;
    if (is_single(type))
        return device.emulates_singles || (device.has_split_gemm && arithmetic == DLU_EMULATED_ARITHMETIC);
    return device.emulates_doubles || arithmetic == DLU_EMULATED_ARITHMETIC;
}

bool pays_to_emulate(device_profile device, dlu_arithmetic arithmetic, matrix C, int64_t depth)
{
    const int64_t parts = is_complex(C.type) ? 2 : 1, side = imin(C.rows, C.cols);
    const double products = (double)C.rows * (double)C.cols * (double)(depth * parts * parts);
    if (!emulates(device, arithmetic, C.type)) return false;
    if (arithmetic == DLU_EMULATED_ARITHMETIC) return imin(side, depth) >= 32;
    if (is_single(C.type))
        return imin(side, depth) * parts >= 256 && (products >= 2e9 || C.rows * C.cols * parts >= 4 << 20);
    if (device.has_slow_doubles) return imin(side, depth) >= 256;
    return side * parts >= 2048 && depth * parts * parts >= 2048 && products >= 8e9;
}

/* Of a matrix. From here on, getrf gains more than it loses if the guard refuses. */
static int64_t min_diagonal(device_profile device, dlu_arithmetic arithmetic, dlu_type type, purpose p)
{
    if (arithmetic == DLU_EMULATED_ARITHMETIC) return 128;
    if (is_single(type)) return is_complex(type) && p != TO_SOLVE ? 1536 : 3072;
    if (device.has_slow_doubles) return 1024;
    /* The host cannot copy while it waits for the guard. */
    if (p == TO_FACTOR_IN_TRANSIT || p == TO_FACTOR_SLAB) return is_complex(type) ? 8000 : 32000;
    return is_complex(type) ? 5600 : 14000;
}

/* Smaller scratch cuts a product into more pieces, which pack one operand again. A slab's scratch comes out
 * of the slab. */
static int64_t scratch_bytes(matrix A, bool is_slab)
{
    const int64_t bytes = packed_bytes(A);
    const int64_t enough = is_single(A.type)
                               ? 1024 * (int64_t)MIB
                               : imin(imax(2048 * (int64_t)MIB, bytes / 6), 6144 * (int64_t)MIB);
    if (is_slab) return imin(bytes / 8, enough);
    if (is_single(A.type)) return imin(imax(bytes / 2, imin(2 * bytes, 256 * MIB)), enough);
    return imin(is_complex(A.type) ? bytes : bytes / 2, enough);
}

/* A slab's products are taller than a square's. */
int64_t emulation_bytes(device_profile device, dlu_arithmetic arithmetic, matrix A, purpose p, stream_id id)
{
    const bool is_slab = p == TO_FACTOR_SLAB;
    const int64_t size = diagonal_length(A) * (is_slab && A.type != DLU_F64 ? 2 : 1);
    if (!emulates(device, arithmetic, A.type) || size < min_diagonal(device, arithmetic, A.type, p)) return 0;
    return imax(MIN_SCRATCH_BYTES, scratch_bytes(A, is_slab) / (id == MAIN_STREAM ? 1 : 2));
}

int64_t emulated_panel_width(matrix trailing)
{
    const int64_t parts = is_complex(trailing.type) ? 2 : 1, k = diagonal_length(trailing), size = k * parts;
    if (is_single(trailing.type)) return size > 16000 ? 2048 / parts : size > 10000 ? 1024 / parts : 0;
    if (k > 36000) return 8192;
    if (parts == 1) return k > 17000 ? 4096 : k > 10000 ? 2048 : 0;
    return k > 11000 ? 4096 : k > 8200 ? 2048 : k > 3500 ? 1024 : 0;
}

bool starts_wide(matrix A) { return is_single(A.type) || diagonal_length(A) >= 24000; }

int emulation_gain(device_profile device, dlu_arithmetic arithmetic, dlu_type type)
{
    return !emulates(device, arithmetic, type) ? 1 : is_single(type) ? 3 : is_complex(type) ? 2 : 1;
}

int64_t deepest_emulation(dlu_type type)
{
    return is_single(type) ? SPLIT_DEEPEST / (is_complex(type) ? 2 : 1) : RESIDUE_DEEPEST;
}

int max_moduli(device_profile device, dlu_arithmetic arithmetic, dlu_type type)
{
    const bool is_close =
        type == DLU_F64 && !device.has_slow_doubles && arithmetic != DLU_EMULATED_ARITHMETIC;
    return is_close           ? 16
           : is_complex(type) ? MAX_MODULI
                              : 18; /* 70 bits, which is what a fraction resolves */
}

int products_unguarded(dlu_arithmetic arithmetic, int refusals)
{
    return arithmetic == DLU_EMULATED_ARITHMETIC || refusals < 2 ? 0 : 1 << imin(2 * refusals - 2, 6);
}

static int64_t whole_tiles(int64_t length, int64_t limit)
{
    return limit < RESIDUE_TILE ? 0 : even_part(length, limit - limit % RESIDUE_TILE, RESIDUE_TILE);
}

/* The columns are packed again for each piece of the rows, so the rows get all that a fair number of columns
 * leaves. Fewer columns would have the rows read too often. */
piece largest_piece(matrix C, int64_t scratch, int64_t line_bytes, int64_t bytes_each)
{
    const int64_t beside_one_tile =
        (scratch - RESIDUE_TILE * line_bytes) / (line_bytes + RESIDUE_TILE * bytes_each);
    const int64_t wanted = imin(imin(scratch / line_bytes / 4, 2048), beside_one_tile);
    const int64_t fair =
        imin(round_up(C.cols, RESIDUE_TILE), imax(RESIDUE_TILE, wanted / RESIDUE_TILE * RESIDUE_TILE));
    const int64_t rows =
        whole_tiles(C.rows, (scratch - fair * line_bytes) / (line_bytes + fair * bytes_each));
    return (piece){
        rows,
        rows ? whole_tiles(C.cols, (scratch - rows * line_bytes) / (line_bytes + rows * bytes_each)) : 0};
}

/* A block's start costs about 3 microseconds, but a panel's kernels must wait for blocks to end. */
static int tiles_each(device_profile device, int64_t wanted, int64_t tiles)
{
    return (int)imax(1, imin(wanted, tiles / (4 * (int64_t)device.multiprocessors)));
}

tiling split_tiling(device_profile device, int64_t depth, int64_t elements)
{
    const int each = tiles_each(device, 2048 / depth, elements / SPLIT_TILE / SPLIT_TILE);
    return (tiling){device.multiprocessors, each, 16};
}

tiling residue_tiling(device_profile device, int64_t depth, int64_t elements)
{
    const int each = tiles_each(device, 8192 / depth, elements / RESIDUE_TILE / (RESIDUE_TILE / 2));
    return (tiling){device.multiprocessors, each, 16};
}
