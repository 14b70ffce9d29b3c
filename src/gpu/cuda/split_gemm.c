/* C -= A B in single precision, from split parts on tensor cores, in pieces that fit the lane's room. */
#include "device.h"
#include "tuning/emulation.h"

bool subtract_split_product(gpu *g, lane l, matrix C, matrix A, matrix B)
{
    const int64_t parts = is_complex(C.type) ? 2 : 1, depth = A.cols * parts;
    const matrix real_shape = {.rows = C.rows * parts, .cols = C.cols};
    const piece most = largest_piece(real_shape, (int64_t)g->scratch.operand_bytes[l],
                                     split_bytes(SPLIT_TILE, depth) / SPLIT_TILE, 0);
    if (most.cols == 0) return false;
    for (int64_t i = 0; i < C.rows; i += most.rows / parts)
        for (int64_t j = 0; j < C.cols && !has_failed(g->failure); j += most.cols) {
            const int64_t rows = least(most.rows / parts, C.rows - i), cols = least(most.cols, C.cols - j);
            cuda_ok(g,
                    launch_split_product(queue_of(g, l), split_tiling(g->traits, depth, rows * parts * cols),
                                         g->scratch.operand[l], block(C, i, j, rows, cols),
                                         block(A, i, 0, rows, A.cols), block(B, 0, j, B.rows, cols)),
                    "multiplying");
        }
    return true;
}
