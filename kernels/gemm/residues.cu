// The passes round a product from residues (moduli.h): survey the lines, turn them into planes, and combine
// the planes' products into C. They do their arithmetic in integers, which GPUs with slow doubles need.
//
// In the first two, a warp takes eight lines, and four lanes a line, which reads both layouts in whole
// sectors. The order along a line is any that A and B share.
#include "residue.cuh"
#include "tile.cuh"

namespace
{

constexpr int LINES = 8, LANES = WARP / LINES;
constexpr int ONE = 1 << 20, EXPONENT_BIAS = 1023; // in a double's high word
constexpr int REACH = 400;                         // of the exponent of a line's largest entry

__device__ int scale_exponent(const moduli &m, float log_norm) { return int(floorf(m.bits - log_norm)); }

// Read as a fixed-point number, it is just below log2 |x| + 1023. Zero only for zero.
__device__ int log_size(double x) { return magnitude(x).high | int(low_word(x) != 0); }

// Of a line's real parts, or of its imaginary ones.
struct Tally {
    double squares;
    int64_t logs; // of the normal numbers
    int normal, top;

    __device__ void add(const Tally &t)
    {
        squares += t.squares, logs += t.logs, normal += t.normal, top = max(top, t.top);
    }
};

// Bits from the line's root mean square down to the part's geometric mean. The sum of |a| |b| is at least the
// depth times the two geometric means, so these are the bits that the integers need beyond a double's. A few
// zeros are allowed for, in either line, by taking all the logarithms over a smaller count.
__device__ float missing_bits(Tally t, int depth, float log_norm)
{
    if (abs(t.top / ONE - EXPONENT_BIAS) > REACH || t.normal < depth - depth / 32) return INFINITY;
    const float top = float(t.top) / ONE - EXPONENT_BIAS,
                shortfall = float(int64_t(t.top) * t.normal - t.logs) / ONE;
    const int kept = depth - 2 * (depth / 32);
    const float count = float(kept);
    return log_norm - log2f(count) / 2 - (top - shortfall / count);
}

// Numbers that are not negative order as their bits do.
__device__ void raise(float *worst, float x)
{
    atomicMax(reinterpret_cast<int *>(worst), __float_as_int(fmaxf(0, x)));
}

constexpr int SURVEY_THREADS = 256;

template <class T>
__global__ void __launch_bounds__(SURVEY_THREADS) survey(View<T> A, float *log_norms, unevenness *worst)
{
    __shared__ Tally tallies[SURVEY_THREADS / LINES][LINES][PARTS<T>];
    const int mine = lane_index() / LANES, share = warp_index() * LANES + lane_index() % LANES;
    const int64_t line = int64_t(blockIdx.x) * LINES + mine;
    Tally t[PARTS<T>] = {};
    if (line < A.rows)
        BATCHED_FOR (int k = share; k < A.cols; k += SURVEY_THREADS / LINES) {
            T entry = A(line, k);
            STATIC_FOR (int p = 0; p < PARTS<T>; p++) {
                const double x = part_of(entry, p);
                const int size = log_size(x);
                t[p].add({x * x, size >= ONE ? size : 0, size >= ONE, size});
            }
        }
    STATIC_FOR (int p = 0; p < PARTS<T>; p++) tallies[share][mine][p] = t[p];
    __syncthreads();
    if (share != 0 || line >= A.rows) return;

    BATCHED_FOR (int other = 1; other < SURVEY_THREADS / LINES; other++)
        STATIC_FOR (int p = 0; p < PARTS<T>; p++) t[p].add(tallies[other][mine][p]);
    Tally whole = {};
    STATIC_FOR (const Tally &part : t) whole.add(part);
    int exponent;
    const float fraction = float(frexp(whole.squares, &exponent));
    log_norms[line] = whole.top == 0 ? 0 : (log2f(fraction) + float(exponent)) / 2;
    if (whole.top == 0) return;

    float better = INFINITY, worse = 0;
    STATIC_FOR (const Tally &part : t) {
        if (part.top == 0) continue; // zeros are exact
        // Over all phases, a part's geometric mean is half the modulus.
        const float bits = missing_bits(part, A.cols, log_norms[line]) - IS_COMPLEX<T>;
        better = fminf(better, bits), worse = fmaxf(worse, bits);
    }
    raise(&worst->of_better_part, better), raise(&worst->of_worse_part, worse);
}

// A whole number, plus 2^95.
struct Integer {
    unsigned word[WORDS];

    __device__ void set(double x)
    {
        x = rint(x);
        const double upper = floor(x * power_of_two<double>(-32));
        const int64_t high = int64_t(upper);
        word[0] = unsigned(fma(upper, -power_of_two<double>(32), x));
        word[1] = unsigned(high), word[2] = unsigned(high >> 32) ^ 1U << 31;
    }

    // Below 2^12 times the modulus, and congruent to the number times the part's factor.
    __device__ unsigned folded(const modulus &m, int part) const
    {
        unsigned sum = m.bias[part];
        STATIC_FOR (int w = 0; w < WORDS; w++) sum = __dp4a(word[w], m.byte_weights[part][w], sum);
        return sum;
    }
};

constexpr int HELD = sizeof(uint2), PACK_THREADS = RESIDUE_DEPTH_STEP / HELD * LINES;

// A block takes one step of its lines.
template <class T, bool TILED>
__global__ void __launch_bounds__(PACK_THREADS)
    pack(View<T> A, bool conjugated, const float *log_norms, const __grid_constant__ moduli all, planes to)
{
    const int steps = int(to.length / RESIDUE_DEPTH_STEP), step = int(blockIdx.x) % steps,
              lane = lane_index() % LANES;
    const int line = int(blockIdx.x) / steps * LINES + lane_index() / LANES,
              first = warp_index() * LANES * HELD;
    const double scale = line < A.rows ? power_of_two<double>(scale_exponent(all, log_norms[line])) : 0;

    T given[HELD];
    Integer x[HELD][PARTS<T>];
    STATIC_FOR (int i = 0, k = step * RESIDUE_DEPTH_STEP + first + lane; i < HELD; i++, k += LANES)
        given[i] = A.holds(line, k) ? conjugate_if(conjugated, A(line, k)) : T{};
    STATIC_FOR (int i = 0; i < HELD; i++)
        STATIC_FOR (int p = 0; p < PARTS<T>; p++) x[i][p].set(part_of(given[i], p) * scale);

    const int byte = first + lane * HELD;
    char *place = to.data + (TILED ? step * to.lines * LINE_BYTES +
                                         int64_t(chunk_place(line, byte / CHUNK_BYTES)) * CHUNK_BYTES +
                                         byte % CHUNK_BYTES
                                   : line * to.length + step * RESIDUE_DEPTH_STEP + byte);
    ROLLED_FOR (int k = 0; k < all.count; k++) {
        const modulus &m = all.of[k];
        unsigned r[PARTS<T>][HELD];
        STATIC_FOR (int i = 0; i < HELD; i++) {
            const unsigned re = x[i][0].folded(m, 0),
                           im = IS_COMPLEX<T> ? x[i][PARTS<T> - 1].folded(m, 1) : 0;
            r[0][i] = residue<!TILED>(re + im, m);
            if (IS_COMPLEX<T>) r[PARTS<T> - 1][i] = residue<!TILED>(re - im + (m.value << 12), m);
        }
        STATIC_FOR (const auto &b : r) {
            *reinterpret_cast<uint2 *>(place) = {low_bytes(b[0], b[1], b[2], b[3]),
                                                 low_bytes(b[4], b[5], b[6], b[7])};
            place += to.lines * to.length;
        }
    }
}

// A sum of the moduli's fractions, modulo 1. The carries wait until the end.
struct Fraction {
    unsigned top;
    int limb[LIMBS];

    __device__ void add(int times, const fraction &x)
    {
        top += times * x.top;
        STATIC_FOR (int i = 0; i < LIMBS; i++) limb[i] += times * x.limb[i];
    }

    // In units of 2^-64, from -1/2 to 1/2.
    __device__ double value() const
    {
        constexpr int BELOW = LIMBS * LIMB_BITS - 32; // bits under the unit
        const int64_t rest = (int64_t(limb[1]) << LIMB_BITS) + limb[2];
        const uint64_t whole =
            (uint64_t(top) << 32) + (uint64_t(limb[0]) << (32 - LIMB_BITS)) + (rest >> BELOW);
        return fma(double(int(rest & ((1 << BELOW) - 1))), power_of_two<double>(-BELOW),
                   double(int64_t(whole)));
    }
};

constexpr int IN_WORD = 4, COMBINE_THREADS = RESIDUE_TILE / IN_WORD, COMBINE_COLUMNS = 2;

template <bool TILED> __device__ unsigned word_at(const char *place, const modulus &m)
{
    if (TILED) return __ldcs(reinterpret_cast<const unsigned *>(place));
    const int2 *pairs = reinterpret_cast<const int2 *>(place), a = __ldcs(pairs),
               b = __ldcs(pairs + row_in_word(2) / 2);
    const auto reduced = [&](int sum) { return residue_of_sum(sum + m.large_multiple, m); };
    return low_bytes(reduced(a.x), reduced(a.y), reduced(b.x), reduced(b.y));
}

// A thread takes the four rows of a word. All its loads are under way before it needs any.
template <class T, bool TILED>
__global__ void __launch_bounds__(COMBINE_THREADS *COMBINE_COLUMNS, 4)
    combine(View<T> C, const float *of_rows, const float *of_columns, const __grid_constant__ moduli all,
            planes from)
{
    constexpr int BYTES = TILED ? 1 : sizeof(int);
    const int down = int(from.length / RESIDUE_TILE);
    const int64_t word = blockIdx.x % down * COMBINE_THREADS + threadIdx.x % COMBINE_THREADS,
                  top = first_row_in_word(word);
    const int64_t column = blockIdx.x / down * COMBINE_COLUMNS + threadIdx.x / COMBINE_THREADS;
    if (!C.holds(top, column)) return;

    const char *place = from.data + (column * from.length + (TILED ? word * IN_WORD : top)) * BYTES;
    unsigned words[MAX_MODULI][PARTS<T>];
    STATIC_FOR (int k = 0; k < MAX_MODULI; k++)
        STATIC_FOR (int p = 0; p < PARTS<T>; p++, place += from.lines * from.length * BYTES)
            words[k][p] = k < MIN_MODULI || k < all.count ? word_at<TILED>(place, all.of[k]) : 0;
    T c[IN_WORD];
    float log_norm[IN_WORD];
    STATIC_FOR (int i = 0; i < IN_WORD; i++) {
        const int64_t row = top + row_in_word(i) < C.rows ? top + row_in_word(i) : top;
        c[i] = C(row, column), log_norm[i] = of_rows[row];
    }
    const int column_exponent = scale_exponent(all, of_columns[column]);
    __syncwarp(); // keeps the loads above

    Fraction sum[IN_WORD][PARTS<T>] = {};
    STATIC_FOR (int k = 0; k < MAX_MODULI; k++) {
        if (k >= MIN_MODULI && k >= all.count) break;
        STATIC_FOR (int i = 0; i < IN_WORD; i++) {
            const int plus = int(__byte_perm(words[k][0], 0, 0x4440 + i)),
                      minus = int(__byte_perm(words[k][PARTS<T> - 1], 0, 0x4440 + i));
            sum[i][0].add(IS_COMPLEX<T> ? plus + minus : plus, all.of[k].share[0]);
            if (IS_COMPLEX<T>) sum[i][PARTS<T> - 1].add(plus - minus, all.of[k].share[1]);
        }
    }

    STATIC_FOR (int i = 0; i < IN_WORD; i++) {
        const int64_t row = top + row_in_word(i);
        if (row >= C.rows) continue;
        const double unscale = power_of_two<double>(-scale_exponent(all, log_norm[i]) - column_exponent);
        STATIC_FOR (int p = 0; p < PARTS<T>; p++) {
            const double x = sum[i][p].value();
            part_of(c[i], p) = fma(-fma(x, all.product[0], x * all.product[1]), unscale, part_of(c[i], p));
        }
        C(row, column) = c[i];
    }
}

template <class F> cudaError_t with_double_type(dlu_type type, F f)
{
    return is_complex(type) ? f(Complex<double>()) : f(double());
}

} // namespace

cudaError_t launch_survey(queue q, matrix lines, float *log_norms, unevenness *worst)
{
    return with_double_type(lines.type, [&](auto x) {
        using T = decltype(x);
        return launch(survey<T>, ceil_div(lines.rows, LINES), SURVEY_THREADS, q, View<T>(lines), log_norms,
                      worst);
    });
}

cudaError_t launch_pack_residues(queue q, const moduli *m, planes to, matrix lines, const float *log_norms)
{
    return with_double_type(lines.type, [&](auto x) {
        using T = decltype(x);
        return launch(to.tiled ? pack<T, true> : pack<T, false>,
                      to.lines / LINES * (to.length / RESIDUE_DEPTH_STEP), PACK_THREADS, q, View<T>(lines),
                      lines.conjugated, log_norms, *m, to);
    });
}

cudaError_t launch_combine_residues(queue q, const moduli *m, matrix C, planes from, const float *of_rows,
                                    const float *of_columns)
{
    return with_double_type(C.type, [&](auto x) {
        using T = decltype(x);
        return launch(from.tiled ? combine<T, true> : combine<T, false>,
                      from.length / RESIDUE_TILE * ceil_div(C.cols, COMBINE_COLUMNS),
                      COMBINE_THREADS * COMBINE_COLUMNS, q, View<T>(C), of_rows, of_columns, *m, from);
    });
}
