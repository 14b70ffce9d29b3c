// Passes that sum down the columns of a view, in either layout. Some threads of one block share a column,
// each taking every so-manyth row, and then combine their results by a fixed tree. Neighbouring threads read
// neighbouring memory: they share a column if it is contiguous, and otherwise have one each.
#include "tuning/limits.h"
#include "wide.cuh"

namespace
{

constexpr int THREADS = SUMMING_THREADS, WIDEST = 4; // columns of a residual

__device__ void prefetch(const void *address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }

struct Share {
    int sharers, place, apart; // `apart` is from one sharer's thread to the next's
    int64_t col;               // the last one, for threads that have none
    bool writes, is_idle;

    template <class T> __device__ Share(View<T> A, int count) : sharers(count)
    {
        const int cols = THREADS / sharers, thread = int(threadIdx.x);
        place = A.by_columns() ? thread % sharers : thread / cols;
        apart = A.by_columns() ? 1 : cols;
        col = int64_t(blockIdx.x) * cols + (A.by_columns() ? thread / sharers : thread % cols);
        is_idle = col >= A.cols;
        writes = place == 0 && !is_idle;
        if (is_idle) col = A.cols - 1;
    }

    // Returns the first row that fills no batch. Scaling has branches, so a batch is scaled as a whole
    // between its loads and those of the visits, which then overlap. ONE_FACTOR has none, and half the
    // instructions.
    template <bool ONE_FACTOR, class T, class Visit>
    __device__ int64_t walk_batches(ScaledView<T> S, int col_shift, Visit visit) const
    {
        constexpr int BATCH = IS_COMPLEX<T> ? 4 : 8;
        if (ONE_FACTOR) S.rows.by = nullptr;
        int64_t i = place;
        for (; i + (BATCH - 1) * sharers < S.A.rows; i += BATCH * sharers) {
            Fetched<T> fetched[BATCH];
            STATIC_FOR (int k = 0; k < BATCH; k++) fetched[k] = S.fetch(i + k * sharers, col, col_shift);
            if (i + (2 * BATCH - 1) * sharers < S.A.rows)
                STATIC_FOR (int k = BATCH; k < 2 * BATCH; k++) prefetch(&S.A(i + k * sharers, col));
            Wide<T> values[BATCH];
            STATIC_FOR (int k = 0; k < BATCH; k++) values[k] = fetched[k].template value<ONE_FACTOR>();
            STATIC_FOR (int k = 0; k < BATCH; k++) visit(i + k * sharers, fetched[k], values[k]);
        }
        return i;
    }

    // visit(row, entry, its value), for this thread's rows.
    template <class T, class Visit> __device__ void walk(const ScaledView<T> &S, Visit visit) const
    {
        const int col_shift = shift_at(S.cols, col);
        // Complex entries need few instructions for their bytes anyway, and have no registers to spare.
        const bool has_one_factor = !IS_COMPLEX<T> && !S.rows.by && is_near(S.rows.shared + col_shift);
        int64_t i = has_one_factor ? walk_batches<true>(S, col_shift, visit)
                                   : walk_batches<false>(S, col_shift, visit);
        ROLLED_FOR (; i < S.A.rows; i += sharers) {
            const Fetched<T> fetched = S.fetch(i, col, col_shift);
            visit(i, fetched, fetched.value());
        }
    }

    // The whole block calls this, and every sharer gets the result.
    template <class X, class Op> __device__ X combine(X x, Op op) const
    {
        __shared__ X partial[THREADS];
        X *const own = partial + threadIdx.x;
        *own = x;
        __syncthreads();
        ROLLED_FOR (int half = sharers / 2; half > 0; half /= 2) {
            if (place < half) *own = op(*own, own[half * apart]);
            __syncthreads();
        }
        x = own[-place * apart];
        __syncthreads();
        return x;
    }

    __device__ double sum(double x) const
    {
        return combine(x, [](double a, double b) { return a + b; });
    }
    __device__ Complex<double> sum(Complex<double> x) const { return {sum(x.re), sum(x.im)}; }
};

__device__ double modulus(double x) { return fabs(x); }
__device__ double modulus(Complex<double> x) { return isnan(size_of(x)) ? size_of(x) : hypot(x.re, x.im); }

// c - (the sizes of the terms of each part of a b)
__device__ double minus_sizes(double c, double a, double b) { return fma(-fabs(a), fabs(b), c); }
__device__ Complex<double> minus_sizes(Complex<double> c, Complex<double> a, Complex<double> b)
{
    return {minus_sizes(minus_sizes(c.re, a.re, b.re), a.im, b.im),
            minus_sizes(minus_sizes(c.im, a.re, b.im), a.im, b.re)};
}

template <class T> __device__ extent extent_of(const Share &share, const ScaledView<T> &S)
{
    extent e = {0, NO_EXPONENT, -NO_EXPONENT};
    share.walk(S, [&](int64_t, Fetched<T> a, Wide<T> value) {
        e.sum += modulus(value);
        STATIC_FOR (int p = 0; p < PARTS<T>; p++) {
            const double part = part_of(a.stored, p);
            const int field = int(high_word(part) >> 20 & 0x7ff);
            int exponent = field - 1023 + a.shift;
            if (field == 0 || field == 0x7ff) {
                if (part == 0) continue;
                exponent = field ? NO_EXPONENT : ilogb(part) + a.shift;
            }
            e.lowest = min(e.lowest, exponent), e.highest = max(e.highest, exponent);
        }
    });
    return share.combine(e, [](extent a, extent b) {
        return extent{a.sum + b.sum, min(a.lowest, b.lowest), max(a.highest, b.highest)};
    });
}

template <class T>
__global__ void __launch_bounds__(THREADS, 2) measure(int sharers, extent *columns, ScaledView<T> S)
{
    const Share share(S.A, sharers);
    const extent e = extent_of(share, S);
    if (share.writes) columns[share.col] = e;
}

// A sum of products. If it is PRECISE, `lost` gathers the rounding errors, by Knuth's two-sum.
template <bool PRECISE> struct Dot {
    double rounded, lost;

    __device__ void subtract(double a, double b)
    {
        if constexpr (PRECISE) {
            const double after = __dsub_rn(rounded, __dmul_rn(a, b)), added = after - rounded;
            lost += (rounded - (after - added)) - fma(a, b, added);
            rounded = after;
        } else {
            rounded = fma(-a, b, rounded);
        }
    }
};

// Of one part of a residual.
template <bool PRECISE> struct Totals {
    Dot<PRECISE> dot;
    double sizes;

    __device__ Totals shared_by(const Share &share) const
    {
        return share.combine(*this, [](Totals x, Totals y) {
            x.dot.subtract(-1, y.dot.rounded), x.dot.lost += y.dot.lost, x.sizes += y.sizes;
            return x;
        });
    }
};

template <class D> __device__ void subtract(D (&r)[1], double a, double b) { r[0].subtract(a, b); }
template <class D> __device__ void subtract(D (&r)[2], Complex<double> a, Complex<double> b)
{
    r[0].subtract(a.re, b.re), r[0].subtract(-a.im, b.im);
    r[1].subtract(a.re, b.im), r[1].subtract(a.im, b.re);
}

// W is real, or complex as R is.
struct Scales {
    View<double> first_parts;
    bool by_parts;

    explicit Scales(matrix W) : first_parts(W), by_parts(is_complex(W.type))
    {
        if (by_parts) first_parts.row_step *= 2, first_parts.col_step *= 2;
    }
    __device__ double &operator()(int64_t i, int64_t j, int part) const
    {
        return (&first_parts(i, j))[by_parts ? part : 0];
    }
};

// St is the transpose of S. Where Y has fewer than K columns, its last stands in for the others.
template <class T, int K, bool PRECISE>
__global__ void __launch_bounds__(THREADS, K * sizeof(Wide<T>) > (PRECISE ? 16 : 32) ? 1 : 2)
    subtract_with_sizes(int sharers, View<Wide<T>> R, Scales W, ScaledView<T> St, View<Wide<T>> Y)
{
    const Share share(St.A, sharers);
    Dot<PRECISE> r[K][PARTS<T>] = {};
    Wide<T> w[K] = {};
    const Wide<T> *columns[K];
    STATIC_FOR (int k = 0; k < K; k++) columns[k] = &Y(0, min(k, Y.cols - 1));
    share.walk(St, [&](int64_t i, Fetched<T>, Wide<T> a) {
        STATIC_FOR (int k = 0; k < K; k++) {
            const Wide<T> y = columns[k][i];
            subtract(r[k], a, y);
            w[k] = minus_sizes(w[k], a, y);
        }
    });
    STATIC_FOR (int k = 0; k < K; k++)
        STATIC_FOR (int p = 0; p < PARTS<T>; p++) {
            const auto [sum, sizes] = Totals<PRECISE>{r[k][p], part_of(w[k], p)}.shared_by(share);
            if (!share.writes || k >= Y.cols) continue;
            double &residual = part_of(R(share.col, k), p);
            residual = (residual + sum.rounded) + sum.lost;
            W(share.col, k, p) += sizes;
        }
}

template <class T, bool PRECISE> auto residual_kernel(int64_t cols)
{
    return cols == 1   ? subtract_with_sizes<T, 1, PRECISE>
           : cols == 2 ? subtract_with_sizes<T, 2, PRECISE>
                       : subtract_with_sizes<T, WIDEST, PRECISE>;
}

template <class T>
__device__ backward_error error_of(const Share &share, const View<T> &R, const Scales &W, margin m)
{
    double ratio = 0, largest_r = 0, largest_w = 0, least_w = INFINITY;
    BATCHED_FOR (int64_t i = share.place; i < R.rows; i += share.sharers) {
        T entry = R(i, share.col);
        STATIC_FOR (int p = 0; p < PARTS<T>; p++) {
            const double r = W.by_parts ? fabs(part_of(entry, p)) : size_of(entry),
                         w = fabs(W(i, share.col, p)) + m.floor;
            ratio = fmax(ratio, isfinite(r) && isfinite(w) ? (r + m.doubt) / w : INFINITY);
            largest_r = fmax(largest_r, r), largest_w = fmax(largest_w, w), least_w = fmin(least_w, w);
        }
    }
    struct Extremes {
        double ratio, largest_r, largest_w, least_w;
    };
    const Extremes all =
        share.combine(Extremes{ratio, largest_r, largest_w, least_w}, [](Extremes a, Extremes b) {
            return Extremes{fmax(a.ratio, b.ratio), fmax(a.largest_r, b.largest_r),
                            fmax(a.largest_w, b.largest_w), fmin(a.least_w, b.least_w)};
        });
    const double normwise = fmax(all.largest_r / all.largest_w, m.doubt / all.least_w);
    return isfinite(all.ratio) ? backward_error{all.ratio, normwise} : backward_error{NAN, NAN};
}

template <class T>
__global__ void __launch_bounds__(THREADS)
    assess(int sharers, assessment out, ScaledView<T> R, Scales W, ScaledView<T> Y, const margin *margins)
{
    const Share share(R.A, sharers);
    const margin m = margins[share.col];
    const extent residual = extent_of(share, R), solution = extent_of(share, Y);
    const backward_error error = error_of(share, R.A, W, m);
    if (!share.writes) return;
    out.residuals[share.col] = residual, out.solutions[share.col] = solution, out.errors[share.col] = error;
}

template <class T>
__global__ void __launch_bounds__(THREADS) orthogonalize(int sharers, View<T> V, View<T> Q, int rows)
{
    const Share share(V, sharers);
    T *const __restrict__ v = &V(0, share.col);
    const T *const __restrict__ q = &Q(0, share.col);
    T overlap = {}, square = {}; // both negated
    BATCHED_FOR (int i = share.place; i < rows; i += sharers) {
        overlap = minus_product(overlap, conjugate_if(true, q[i]), v[i]);
        square = minus_product(square, conjugate_if(true, q[i]), q[i]);
    }
    const T multiple = share.sum(overlap) * from_real<T>(1 / share.sum(rounded_to<double>(square)));
    if (share.is_idle || !isfinite(size_of(multiple))) return;
    BATCHED_FOR (int64_t i = share.place; i < V.rows; i += sharers)
        v[i] = minus_product(v[i], multiple, q[i]);
}

template <class... Parameters, class... Arguments>
cudaError_t launch_sums(void (*kernel)(Parameters...), int64_t sums, queue q, int sharers,
                        Arguments... arguments)
{
    return launch(kernel, ceil_div(sums, THREADS / sharers), THREADS, q, sharers, arguments...);
}

} // namespace

cudaError_t launch_measure(queue q, int sharers, extent *columns, scaled S)
{
    return with_type(S.A.type, [&](auto x) {
        using T = decltype(x);
        return launch_sums(measure<T>, S.A.cols, q, sharers, columns, ScaledView<T>(S));
    });
}

cudaError_t launch_subtract_with_sizes(queue q, int sharers, matrix R, matrix W, scaled S, matrix Y,
                                       bool is_precise)
{
    return with_type(S.A.type, [&](auto x) {
        using T = decltype(x);
        cudaError_t error = cudaSuccess;
        for (int64_t j = 0; j < Y.cols && !error; j += WIDEST) {
            const int64_t cols = imin(WIDEST, Y.cols - j);
            const auto kernel =
                is_precise ? residual_kernel<T, !IS_SINGLE<T>>(cols) : residual_kernel<T, false>(cols);
            error = launch_sums(kernel, R.rows, q, sharers, View<Wide<T>>(beyond(R, j)), Scales(beyond(W, j)),
                                ScaledView<T>(flipped(S)), View<Wide<T>>(left(beyond(Y, j), cols)));
        }
        return error;
    });
}

cudaError_t launch_assess(queue q, int sharers, assessment out, matrix R, matrix W, matrix Y,
                          const margin *margins)
{
    return with_type(R.type, [&](auto x) {
        using T = Wide<decltype(x)>;
        return launch_sums(assess<T>, R.cols, q, sharers, out, ScaledView<T>(unscaled(R)), Scales(W),
                           ScaledView<T>(unscaled(Y)), margins);
    });
}

cudaError_t launch_orthogonalize(queue q, int sharers, matrix V, matrix Q, int64_t rows)
{
    return with_type(V.type, [&](auto x) {
        using T = Wide<decltype(x)>;
        return launch_sums(orthogonalize<T>, V.cols, q, sharers, View<T>(V), View<T>(Q), int(rows));
    });
}
