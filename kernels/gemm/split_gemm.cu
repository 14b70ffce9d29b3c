// C -= A B from split operands (split.cuh): lays out the scratch, packs them and multiplies.
#include "split.cuh"

namespace
{

Packed packed_at(char *scratch, int64_t lines, int64_t depth)
{
    const int64_t bytes = split_bytes(lines, depth),
                  scales = round_up(lines, SPLIT_TILE) * int64_t(sizeof(float));
    return {scratch, reinterpret_cast<float *>(scratch + bytes - scales),
            int(ceil_div(depth, SPLIT_DEPTH_STEP))};
}

} // namespace

cudaError_t launch_split_gemm(queue q, tiling shape, tensor_cores cores, char *scratch, matrix C, matrix A,
                              matrix B)
{
    const int64_t parts = is_complex(C.type) ? 2 : 1, depth = A.cols * parts;
    const matrix real_C = {C.data, C.rows * parts, C.cols, C.ld * parts, DLU_F32, DLU_COL_MAJOR, false};
    auto *const format = reinterpret_cast<Format *>(scratch);
    scratch += SPLIT_HEADER_BYTES;
    const Packed a = packed_at(scratch, real_C.rows, depth),
                 b = packed_at(scratch + split_bytes(real_C.rows, depth), C.cols, depth);
    const TileOrder order = {int(ceil_div(real_C.rows, SPLIT_TILE)), int(ceil_div(C.cols, SPLIT_TILE)),
                             shape.band};

    if (const cudaError_t error = launch_split(q, shape.multiprocessors, A, transposed(B), a, b, format))
        return error;
    const SplitProduct p = {View<float>(real_C), a, b, order, cores.truncation, format};
    return cores.has_wgmma ? launch_split_wgmma(q, shape.tiles_each, p) : launch_split_mma(q, p);
}
