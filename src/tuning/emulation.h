/* When a product is emulated on tensor cores, and in what shapes. */
#ifndef DLU_TUNING_EMULATION_H
#define DLU_TUNING_EMULATION_H

#include "device.h"
#include "limits.h"

/* Whether the call's large products are. */
bool emulates(device_profile device, dlu_arithmetic arithmetic, dlu_type type);

/* A stream's scratch for the products that factor A, on the device or on its way from the host, or a slab A,
 * or that solve for A; 0 if too few of them would pay. */
typedef enum purpose { TO_FACTOR, TO_FACTOR_IN_TRANSIT, TO_FACTOR_SLAB, TO_SOLVE } purpose;
int64_t emulation_bytes(device_profile device, dlu_arithmetic arithmetic, matrix A, purpose p, stream_id id);

/* Emulated products want deeper panels than native ones; 0 if those of native arithmetic will do. */
int64_t emulated_panel_width(matrix trailing);

/* Whether the first panel takes that width, although the guard may yet refuse every product. */
bool starts_wide(matrix A);

/* Roughly how many times faster a large product is than in native arithmetic. */
int emulation_gain(device_profile device, dlu_arithmetic arithmetic, dlu_type type);

/* For C -= A B: whether it pays, and the deepest that one product takes. */
bool pays_to_emulate(device_profile device, dlu_arithmetic arithmetic, matrix C, int64_t depth);
int64_t deepest_emulation(dlu_type type);

/* Beyond these, native arithmetic is faster. */
int max_moduli(device_profile device, dlu_arithmetic arithmetic, dlu_type type);

/* How many products go native with no survey, after the guard has refused this many in a row. */
int products_unguarded(dlu_arithmetic arithmetic, int refusals);

/* The part of C to take at a time, in whole tiles, if each of its rows and columns needs `line_bytes` and
 * each element `bytes_each`. No columns if the scratch is too small. */
typedef struct piece {
    int64_t rows, cols;
} piece;
piece largest_piece(matrix C, int64_t scratch, int64_t line_bytes, int64_t bytes_each);

/* For products with this many real elements in all. */
tiling split_tiling(device_profile device, int64_t depth, int64_t elements);
tiling residue_tiling(device_profile device, int64_t depth, int64_t elements);

#endif
