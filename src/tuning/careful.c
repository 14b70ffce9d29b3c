#include "careful.h"

int column_sharers(device_profile device, matrix A)
{
    const bool are_many = A.cols >= 16 * (int64_t)device.multiprocessors;
    /* Across strided columns, a block reads whole cache lines: two at a time, if that leaves enough blocks.
     */
    const int64_t per_line = 128 / element_bytes(A.type);
    const int64_t lines = A.cols >= 12 * per_line * device.multiprocessors ? 2 : 1;
    const int64_t across = imin(lines * per_line, 2 * power_at_most(A.cols - 1));
    const int64_t wanted = A.layout == DLU_ROW_MAJOR ? SUMMING_THREADS / across
                           : are_many                ? 64
                                                     : SUMMING_THREADS;
    int64_t sharers = imin(wanted, power_at_most(A.rows / 4));
    /* A thread's rows cost a load's latency each, so idle multiprocessors take some of them. */
    while (sharers < imin(A.rows, SUMMING_THREADS) &&
           ceil_div(2 * sharers * A.cols, SUMMING_THREADS) <= device.multiprocessors)
        sharers *= 2;
    return (int)sharers;
}

bool is_tiny_pass(matrix A) { return A.rows * A.cols <= 1024; }

bool pays_to_measure_ahead(matrix A) { return packed_bytes(A) <= 16 * (int64_t)MIB; }

int64_t pass_threads(matrix A, int64_t available) { return imax(1, imin(A.rows * A.cols >> 18, available)); }

bool pays_to_mix(device_profile device, const dlu_options *options, matrix A, int64_t nrhs)
{
    enum { WIDEST = 32 }; /* each column keeps two vectors for every step */
    if (options->arithmetic == DLU_NATIVE_ARITHMETIC || nrhs > WIDEST) return false;
    if (options->arithmetic == DLU_EMULATED_ARITHMETIC) return true;
    if (options->mode == DLU_HYBRID) return false; /* the CPU's panels take the time */
    if (is_complex(A.type) && residual_depth(true, nrhs + 1) > 0)
        return false; /* products cannot judge by parts */
    const int64_t size = A.rows * (is_complex(A.type) ? 2 : 1);
    return size >= device.min_mixed_size && nrhs < size / device.mixed_size_per_column;
}

int64_t refinement_width(bool on_device, int64_t n)
{
    return on_device ? imax(2048, (1 << 22) / n) : imax(1024, (1 << 16) / n);
}

int64_t residual_depth(bool on_device, int64_t cols)
{
    if (on_device) return cols <= 16 ? 0 : 1024;
    return cols <= 4 ? 0 : 256;
}

bool pays_to_solve_on_cpu(matrix A, matrix B)
{
    const double n = (double)A.rows;
    return n * (n + 32) * (double)(B.cols + 10) * (is_complex(A.type) ? 2 : 1) < 1.55e5;
}

bool pays_to_form_inverse(device_profile device, matrix A)
{
    return A.rows <= (device.has_slow_doubles && !is_single(A.type) ? 128 : 1024);
}

bool pays_to_invert_by_getrs(matrix A) { return A.rows <= 1024; }

int64_t inversion_width(bool on_device, matrix A)
{
    if (!on_device) return A.rows > 2048 ? 256 : 64;
    /* Narrow panels waste fewer flops, but only deep products run on tensor cores. */
    if (A.type == DLU_F64) return A.rows >= 24000 ? 2048 : 512;
    return A.rows >= 12000 ? 2048 : A.rows >= 6000 ? 1024 : 512;
}
