// Packs the operands of a split product (split.cuh), in one pass.
//
// A block holds eight whole lines in registers, a warp a step of each, and four lanes a line. The order along
// a line is any that A and B share, so it is the one that loads well.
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

__device__ unsigned size_bits(float x) { return __float_as_uint(fabsf(x)); }
__device__ unsigned size_bits(Complex<float> x) { return max(size_bits(x.re), size_bits(x.im)); }

// The scale that brings `top` to the exponent `goal`. Two scales must multiply to a normal number.
__device__ int scale_exponent(unsigned top, int goal)
{
    return max(-63, min(goal - (int(top >> 23) - 127), 63));
}
template <Format F> constexpr int TOP_EXPONENT = F == Format::HALF ? 14 : 55;

__device__ float rounded_to_tf32(float x)
{
    unsigned bits = __float_as_uint(x);
#if __CUDA_ARCH__ >= 900
    asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
#else // the older instruction rounds ties away from zero, which is a bias
    bits = (bits + 0xfff + (bits >> 13 & 1)) >> 13 << 13;
#endif
    return __uint_as_float(bits);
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
template <Format F, class Part> __device__ void write_line(Packed to, int64_t line, int exponent, Part part)
{
    constexpr int STAGES = Packed::stages_in_step(F), IN_WORD = HELD / STAGES / 4;
    const int lane = lane_index() % LANES, row = int(line % SPLIT_TILE);
    if (threadIdx.x < WARP && lane == 0) to.unscale[line] = power_of_two<float>(-exponent);
    STATIC_FOR (int s = 0; s < STAGES; s++) {
        float x[4 * IN_WORD];
        uint2 w[4];
        STATIC_FOR (int i = 0; i < 4 * IN_WORD; i++)
            x[i] = part(s * 4 * IN_WORD + i) * power_of_two<float>(exponent);
        STATIC_FOR (int i = 0; i < 4; i++) w[i] = split_word<F>(x + i * IN_WORD);
        auto *chunks = reinterpret_cast<uint4 *>(to.stage(F, line / SPLIT_TILE, warp_index() * STAGES + s));
        chunks[chunk_place(row, lane)] = {w[0].x, w[1].x, w[2].x, w[3].x};
        chunks[chunk_place(row, LANES + lane)] = {w[0].y, w[1].y, w[2].y, w[3].y};
    }
}

template <Format F> __device__ void write(Packed to, int64_t line, int exponent, const float (&x)[HELD], bool)
{
    write_line<F>(to, line, exponent, [&](int i) { return x[i]; });
}

// A row of A becomes two, which give the real and the imaginary part of C.
template <Format F>
__device__ void write(Packed to, int64_t line, int exponent, const Complex<float> (&x)[HELD / 2],
                      bool is_of_a)
{
    const float sign = is_of_a ? -1 : 1;
    write_line<F>(to, is_of_a ? 2 * line : line, exponent,
                  [&](int i) { return i % 2 ? sign * x[i / 2].im : x[i / 2].re; });
    if (is_of_a)
        write_line<F>(to, 2 * line + 1, exponent, [&](int i) { return i % 2 ? x[i / 2].re : x[i / 2].im; });
}

// Of a line's real parts, or of its imaginary ones.
struct Census {
    unsigned large, any_bits;
};

template <class T, int COUNT>
__device__ void strike_out_facts(const T (&x)[COUNT], unsigned top, int depth, Census (&of_line)[2],
                                 unsigned *facts)
{
    const int for_half = scale_exponent(top, TOP_EXPONENT<Format::HALF>),
              for_tf32 = scale_exponent(top, TOP_EXPONENT<Format::TF32>);
    unsigned below_least = ~0U; // of the sizes that are not zero, less 1
    STATIC_FOR (int p = 0; p < PARTS<T>; p++) {
        Census mine = {};
        STATIC_FOR (T entry : x) {
            const unsigned size = size_bits(part_of(entry, p));
            mine.large += size >= size_bits(power_of_two<float>(1 - for_half)), mine.any_bits |= size;
            below_least = min(below_least, size - 1);
        }
        atomicAdd(&of_line[p].large, mine.large);
        if (mine.any_bits) atomicOr(&of_line[p].any_bits, 1);
    }
    __syncthreads();

    const auto is_even = [&](Census part) { return !part.any_bits || 4 * part.large >= 3U * depth; };
    const auto has_below = [&](int exponent) {
        return below_least < size_bits(power_of_two<float>(exponent)) - 1;
    };
    const auto fits = [&](int exponent) { return top < size_bits(power_of_two<float>(exponent + 1)); };
    const unsigned wrong = (fits(TOP_EXPONENT<Format::HALF> + 63) ? 0 : FITS_HALF) |
                           (is_even(of_line[0]) && is_even(of_line[PARTS<T> - 1]) ? 0 : EVEN) |
                           (has_below(-14 - for_half) ? NONE_FAINT : 0) |
                           (fits(TOP_EXPONENT<Format::TF32> + 63) ? 0 : FITS_TF32) |
                           (for_tf32 >= 13 ? 0 : MODEST) | (has_below(-63 - for_tf32) ? NONE_TINY : 0);
#if __CUDA_ARCH__ >= 800
    const unsigned in_warp = __reduce_or_sync(ALL_LANES, wrong);
#else
    const unsigned in_warp = wrong; // never launched
#endif
    if (lane_index() == 0 && in_warp != 0) atomicAnd(facts, ~in_warp);
}

template <class T, Format F>
__global__ void __launch_bounds__(SPLIT_DEEPEST / SPLIT_DEPTH_STEP * WARP)
    split(Operand<T> A, Operand<T> B, int groups_of_a, int groups, unsigned *facts)
{
    constexpr int COUNT = HELD * sizeof(float) / sizeof(T);
    __shared__ unsigned tops[LINES];
    __shared__ Census parts[LINES][2];
    if (F == Format::TF32 && format_for(*facts) != F) return;

    for (int group = int(blockIdx.x); group < groups; group += int(gridDim.x)) {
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

        write<F>(X.packed, line, scale_exponent(top, TOP_EXPONENT<F>), x, is_of_a);
        if (F == Format::HALF) strike_out_facts(x, top, X.given.cols, parts[mine], facts);
        __syncthreads();
    }
}

template <class T>
cudaError_t launch_typed(queue q, int multiprocessors, matrix A, matrix B, Packed a, Packed b,
                         unsigned *facts)
{
    const Operand<T> first = {View<T>(A), A.conjugated, a}, second = {View<T>(B), B.conjugated, b};
    const int groups_of_a = int(round_up(A.rows, SPLIT_TILE / (IS_COMPLEX<T> ? 2 : 1)) / LINES);
    const int groups = groups_of_a + int(round_up(B.rows, SPLIT_TILE) / LINES), threads = a.steps * WARP;

    // The second launch nearly always has nothing to do, which few blocks find out sooner.
    const cudaError_t error =
        launch(split<T, Format::HALF>, groups, threads, q, first, second, groups_of_a, groups, facts);
    return error ? error
                 : launch(split<T, Format::TF32>, imin(groups, multiprocessors * 1024 / threads), threads, q,
                          first, second, groups_of_a, groups, facts);
}

} // namespace

cudaError_t launch_split(queue q, int multiprocessors, matrix A, matrix B, Packed a, Packed b,
                         unsigned *facts)
{
    return (is_complex(A.type) ? launch_typed<Complex<float>> : launch_typed<float>)(q, multiprocessors, A, B,
                                                                                     a, b, facts);
}
