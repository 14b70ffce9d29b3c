/* C -= A B in single precision, from split parts on tensor cores, in pieces that fit the stream's scratch. */
#include "device.h"
#include "tuning/emulation.h"

bool split_gemm(gpu_stream s, matrix C, matrix A, matrix B)
{
    const int64_t parts = is_complex(C.type) ? 2 : 1, depth = A.cols * parts;
    const matrix real_shape = {.rows = C.rows * parts, .cols = C.cols};
    const piece largest = largest_piece(real_shape, (int64_t)s.scratch->operand_bytes - SPLIT_HEADER_BYTES,
                                        split_bytes(SPLIT_TILE, depth) / SPLIT_TILE, 0);
    const tensor_cores cores = {s.gpu->profile.has_wgmma, s.gpu->profile.truncation};
    if (largest.cols == 0) return false;
    for (int64_t i = 0; i < C.rows; i += largest.rows / parts)
        for (int64_t j = 0; j < C.cols && !has_failed(s.gpu->failure); j += largest.cols) {
            const int64_t rows = imin(largest.rows / parts, C.rows - i),
                          cols = imin(largest.cols, C.cols - j);
            cuda_ok(s.gpu,
                    launch_split_gemm(queue_of(s), split_tiling(s.gpu->profile, depth, rows * parts * cols),
                                      cores, s.scratch->operands, block(C, i, j, rows, cols),
                                      block(A, i, 0, rows, A.cols), block(B, 0, j, B.rows, cols)),
                    "gemm");
        }
    return true;
}
