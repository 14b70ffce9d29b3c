// Packs the operands of a split product (split.cuh), in one pass.
//
// A block holds eight whole lines in registers, a warp a step of each, and four lanes a line. The order along
// a line is any that A and B share, so it is the one that loads well.
#include "kernels/common/mailbox.cuh"
#include "split.cuh"

#include <cuda_fp16.h>

namespace
{

constexpr int LINES = 8, LANES = WARP / LINES, HELD = SPLIT_DEPTH_STEP / LANES;

template <class T> struct Operand {
    View<T> given;
    bool conjugated;
    Packed packed;
};

// Each holds of all the lines, after scaling, and of each part of a complex entry that is not zero. They live
// in an empty place of the mailbox, and are struck out.
enum Fact : unsigned {
    EVEN = 1, // three quarters of a line's real parts are within 2^14 of its top, or all are 0; imaginary
              // ones too
    NONE_FAINT = 2, // no entry lies between 0 and 2^-14
    MODEST = 4,     // the scale for TF32 is 2^13 or more, which lifts the subnormal numbers into its reach
    NONE_TINY = 8,  // with that scale no entry lies between 0 and 2^-63, so no product underflows
};

// In FP16 a faint entry has an error of up to 2^-35, which the other line's top multiplies. If both lines are
// even, at least half of the terms are products of large entries, and those errors are at most about 2^-22 of
// their sum.
__device__ Format format_for(unsigned facts)
{
    return facts & (EVEN | NONE_FAINT) ? Format::HALF : Format::TF32;
}

// Lines that span most of a float's range stay as they are, since TF32 has that range too. A subnormal entry
// then has an error of up to 2^-147, beside the 2^-150 that underflow has left in it.
__device__ bool scales_tf32(unsigned facts) { return facts & (MODEST | NONE_TINY); }

// Zero for NaN and Inf.
__device__ unsigned size_bits(float x) { return isfinite(x) ? __float_as_uint(fabsf(x)) : 0; }
__device__ unsigned size_bits(Complex<float> x) { return max(size_bits(x.re), size_bits(x.im)); }
__device__ int exponent_of(unsigned size)
{
    return size >> 23 ? int(size >> 23) - 127 : -118 - __clz(int(size));
}

// Half the exponent of the scale that brings `top` to just below 2^16 or 2^56, even once it is rounded.
__device__ int half_scale(Format f, unsigned top)
{
    return top == 0 ? 0 : ((f == Format::HALF ? 15 : 55) - exponent_of(top + (1 << 13))) >> 1;
}

__device__ float scaled(float x, int half)
{
    return x * power_of_two<float>(half) * power_of_two<float>(half);
}

// Ties go to even, since the other way is a bias. A finite x stays finite.
__device__ float rounded_to_tf32(float x)
{
    constexpr unsigned UNIT = 1 << 13, LARGEST = 0x7f800000 - UNIT;
    if (!isfinite(x)) return x * 2; // a NaN gets leading bits that TF32 keeps
    const unsigned bits = __float_as_uint(copysignf(fminf(fabsf(x), __uint_as_float(LARGEST)), x));
    return __uint_as_float((bits + UNIT / 2 - 1 + (bits / UNIT & 1)) / UNIT * UNIT);
}

// One word each of hi and lo.
template <Format F> __device__ uint2 split_word(const float *x)
{
    if constexpr (F == Format::HALF) {
        const __half2 hi = __floats2half2_rn(x[0], x[1]);
        const __half2 lo = __floats2half2_rn((x[0] - __low2float(hi)) * LOW_PART_SCALE,
                                             (x[1] - __high2float(hi)) * LOW_PART_SCALE);
        return {reinterpret_cast<const unsigned &>(hi), reinterpret_cast<const unsigned &>(lo)};
    } else {
        const float hi = rounded_to_tf32(x[0]);
        return {__float_as_uint(hi), __float_as_uint(rounded_to_tf32((x[0] - hi) * LOW_PART_SCALE))};
    }
}

// part(i) is the thread's ith real number of the line.
template <Format F, class Part> __device__ void write_line(Packed to, int64_t line, int half, Part part)
{
    constexpr int STAGES = Packed::stages_in_step(F), IN_WORD = HELD / STAGES / 4;
    const int lane = lane_index() % LANES, row = int(line % SPLIT_TILE);
    if (threadIdx.x < WARP && lane == 0) to.unscale[line] = power_of_two<float>(-half);
    STATIC_FOR (int s = 0; s < STAGES; s++) {
        float x[4 * IN_WORD];
        uint2 w[4];
        STATIC_FOR (int i = 0; i < 4 * IN_WORD; i++) x[i] = scaled(part(s * 4 * IN_WORD + i), half);
        STATIC_FOR (int i = 0; i < 4; i++) w[i] = split_word<F>(x + i * IN_WORD);
        auto *chunks = reinterpret_cast<uint4 *>(to.stage(F, line / SPLIT_TILE, warp_index() * STAGES + s));
        chunks[chunk_place(row, lane)] = {w[0].x, w[1].x, w[2].x, w[3].x};
        chunks[chunk_place(row, LANES + lane)] = {w[0].y, w[1].y, w[2].y, w[3].y};
    }
}

template <Format F> __device__ void write(Packed to, int64_t line, int half, const float (&x)[HELD], bool)
{
    write_line<F>(to, line, half, [&](int i) { return x[i]; });
}

// A row of A becomes two, which give the real and the imaginary part of C.
template <Format F>
__device__ void write(Packed to, int64_t line, int half, const Complex<float> (&x)[HELD / 2], bool is_of_a)
{
    const float sign = is_of_a ? -1 : 1;
    write_line<F>(to, is_of_a ? 2 * line : line, half,
                  [&](int i) { return i % 2 ? sign * x[i / 2].im : x[i / 2].re; });
    if (is_of_a)
        write_line<F>(to, 2 * line + 1, half, [&](int i) { return i % 2 ? x[i / 2].re : x[i / 2].im; });
}

// Of a line's real parts, or of its imaginary ones.
struct Census {
    unsigned large, any_bits;
};

template <class T, int COUNT>
__device__ void strike_out_facts(const T (&x)[COUNT], unsigned top, int depth, Census (&of_line)[2],
                                 unsigned *facts)
{
    const int for_half = half_scale(Format::HALF, top), for_tf32 = half_scale(Format::TF32, top);
    const float large = scaled(__uint_as_float(top), for_half) < 1 << 15 ? 2 : 4;
    unsigned below_least = ~0U; // of the sizes that are not zero, less 1
    STATIC_FOR (int p = 0; p < PARTS<T>; p++) {
        Census mine = {};
        STATIC_FOR (T entry : x) {
            const unsigned size = size_bits(part_of(entry, p));
            mine.large += !(fabsf(scaled(part_of(entry, p), for_half)) < large), mine.any_bits |= size;
            below_least = min(below_least, size - 1);
        }
        atomicAdd(&of_line[p].large, mine.large);
        if (mine.any_bits) atomicOr(&of_line[p].any_bits, 1);
    }
    __syncthreads();

    const auto is_even = [&](Census part) { return !part.any_bits || 4 * part.large >= 3U * depth; };
    const int least = below_least == ~0U ? 1024 : exponent_of(below_least + 1);
    const unsigned wrong = (is_even(of_line[0]) && is_even(of_line[PARTS<T> - 1]) ? 0 : EVEN) |
                           (least + 2 * for_half >= -14 ? 0 : NONE_FAINT) |
                           (top == 0 || 2 * for_tf32 >= 13 ? 0 : MODEST) |
                           (least + 2 * for_tf32 >= -63 ? 0 : NONE_TINY);
#if __CUDA_ARCH__ >= 800
    const unsigned in_warp = __reduce_or_sync(ALL_LANES, wrong);
#else
    const unsigned in_warp = wrong; // never launched
#endif
    if (lane_index() == 0 && in_warp != 0) atomicAnd(facts, ~in_warp);
}

template <class T, Format F>
__global__ void __launch_bounds__(SPLIT_DEEPEST / SPLIT_DEPTH_STEP * WARP)
    split(Operand<T> A, Operand<T> B, int groups_of_a, int groups, unsigned *facts, Format *chosen)
{
    constexpr int COUNT = HELD * sizeof(float) / sizeof(T);
    __shared__ unsigned tops[LINES];
    __shared__ Census parts[LINES][2];
    const unsigned found = F == Format::HALF ? EMPTY : *facts;

    for (int group = int(blockIdx.x); group < groups && format_for(found) == F; group += int(gridDim.x)) {
        const bool is_of_a = group < groups_of_a;
        const Operand<T> X = is_of_a ? A : B;
        const int mine = lane_index() / LANES, first = warp_index() * COUNT * LANES + lane_index() % LANES;
        const int64_t line = int64_t(is_of_a ? group : group - groups_of_a) * LINES + mine;
        if (threadIdx.x < LINES) tops[threadIdx.x] = 0, parts[threadIdx.x][0] = parts[threadIdx.x][1] = {};
        __syncthreads();

        T x[COUNT];
        unsigned top = 0;
        STATIC_FOR (int i = 0; i < COUNT; i++)
            x[i] = X.given.holds(line, first + i * LANES)
                       ? conjugate_if(X.conjugated, X.given(line, first + i * LANES))
                       : T{};
        STATIC_FOR (const T entry : x) top = max(top, size_bits(entry));
        atomicMax(&tops[mine], top);
        __syncthreads();
        top = tops[mine];

        write<F>(X.packed, line, scales_tf32(found) ? half_scale(F, top) : 0, x, is_of_a);
        if (F == Format::HALF) strike_out_facts(x, top, X.given.cols, parts[mine], facts);
        __syncthreads();
    }
    if (F == Format::TF32 && finishes_last(facts + 1) && threadIdx.x == 0)
        *chosen = format_for(found), empty(facts);
}

template <class T>
cudaError_t launch_typed(queue q, int multiprocessors, matrix A, matrix B, Packed a, Packed b, Format *chosen)
{
    auto *const facts = reinterpret_cast<unsigned *>(q.mailbox);
    const Operand<T> first = {View<T>(A), A.conjugated, a}, second = {View<T>(B), B.conjugated, b};
    const int groups_of_a = int(round_up(A.rows, SPLIT_TILE / (IS_COMPLEX<T> ? 2 : 1)) / LINES);
    const int groups = groups_of_a + int(round_up(B.rows, SPLIT_TILE) / LINES), threads = a.steps * WARP;

    // The second launch nearly always has nothing to do, which few blocks find out sooner.
    const cudaError_t error =
        launch(split<T, Format::HALF>, groups, threads, q, first, second, groups_of_a, groups, facts, chosen);
    return error ? error
                 : launch(split<T, Format::TF32>, imin(groups, multiprocessors * 1024 / threads), threads, q,
                          first, second, groups_of_a, groups, facts, chosen);
}

} // namespace

cudaError_t launch_split(queue q, int multiprocessors, matrix A, matrix B, Packed a, Packed b, Format *chosen)
{
    return (is_complex(A.type) ? launch_typed<Complex<float>> : launch_typed<float>)(q, multiprocessors, A, B,
                                                                                     a, b, chosen);
}
