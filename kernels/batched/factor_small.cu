// getrf for members of at most N rows and columns, where N is at most 32.
//
// N lanes hold a member in registers, a row each, and talk by shuffles. Rows never move: a lane tracks the
// position to which LAPACK would have swapped its row, and stores it there. Lanes read and write along the
// runs of memory, so a row-major member is transposed in shared memory on its way in and out.
#include "members.cuh"
#include "pivot_search.cuh"

namespace
{

template <int N> constexpr int THREADS = N <= 8 ? 256 : 2048 / N;

// Blocks on a multiprocessor: 1024 threads, or as many as can have 32 registers besides their rows.
template <class T, int N>
constexpr int RESIDENT = (N * sizeof(T) < 128 ? 1024 : 65536 / (N * sizeof(T) / 4 + 32)) / THREADS<N>;

// Calls f(c) for from <= c < end, and perhaps for a few more: only every fourth column has a branch.
template <int N, class F> __device__ void for_columns(int from, int end, F f)
{
    STATIC_FOR (int four = 0; four < N; four += 4) {
        if (four > N / 2 && four > from && four >= end) break;
        STATIC_FOR (int c = four; c < four + 4 && c < N; c++)
            if (c >= from) f(c);
    }
}

// Lane i gets element i of each of its group's arrays, in the order of their `slot`s.
template <class T, int N> __device__ void transpose(T (&a)[N], int slot)
{
    const int i = int(threadIdx.x) % N;
    T *tile = dynamic_shared<T>() + (threadIdx.x - i) * (N + 1);
    __syncwarp();
    STATIC_FOR (int c = 0; c < N; c++) tile[slot * (N + 1) + c] = a[c];
    __syncwarp();
    STATIC_FOR (int c = 0; c < N; c++) a[c] = tile[c * (N + 1) + i];
}

// A lane's multiplier, and the lane that has the pivot.
template <class T> struct Step {
    T l;
    int winner;
};

// The winner is complemented if the pivot is zero.
template <int N, class T> __device__ __noinline__ Step<T> choose_exactly(T x, int high, int position)
{
    const int winner = winning_lane<N>({{high, magnitude(x).low}, position, 0});
    const Divisor<T> pivot = Divisor<T>::of(from_lane(x, winner));
    return {pivot.divide(x), is_zero(pivot.value) ? ~winner : winner};
}

// By the leading bits, and again if any member of the warp has a tie, or a pivot with no safe reciprocal.
template <int N, class T> __device__ Step<T> choose_pivot(T x, Candidate mine, int j, int &info)
{
    static_assert(N > 1, "a second vote in a group is the alarm");
    const int largest = group_max<N>(mine.size.high);
    const unsigned winners =
        __ballot_sync(ALL_LANES, (mine.size.high == largest) | !has_safe_reciprocal<T>({largest, 0}));
    const int winner = own_among<N>(winners);
    Step<T> s = {x * reciprocal(from_lane(x, winner)), winner};
    if (__builtin_expect(__popc(winners) != WARP / N, 0)) {
        s = choose_exactly<N>(x, mine.size.high, mine.row);
        if (s.winner < 0) s.winner = ~s.winner, info = info ? info : j + 1;
    }
    return s;
}

template <class T, int N>
__global__ void __launch_bounds__(THREADS<N>, RESIDENT<T, N>)
    factor_small(Members<T> stored, bool by_rows, int rows, int cols, batch_pivots p, batch_info out)
{
    const int i = int(threadIdx.x) % N, steps = min(rows, cols);
    const int64_t member = int64_t(blockIdx.x) * (THREADS<N> / N) + threadIdx.x / N;
    const bool exists = member < stored.count;
    const View<T> A = stored[exists ? member : stored.count - 1];
    const int runs = exists && i < A.rows ? A.cols : 0;

    T a[N];
    const T *from = A.data + i;
    STATIC_FOR (int c = 0; c < N; c++, from += A.col_step) a[c] = c < runs ? *from : from_real<T>(1);
    if (by_rows) transpose(a, i);

    int position = i < rows ? i : -1, own_pivot = 0, info = 0;
    STATIC_FOR (int j = 0; j < N; j++) {
        if (j >= steps) break;
        const Step<T> s =
            choose_pivot<N>(a[j], candidacy(a[j], position, j, p.of_first.no_pivoting), j, info);
        const int pivot_row = from_lane(position, s.winner);
        if (i == j) own_pivot = pivot_row;
        position = interchanged(position, j, pivot_row);

        if (position > j) a[j] = s.l;
        for_columns<N>(j + 1, cols,
                       [&](int c) { subtract_if(position > j, a[c], s.l, from_lane(a[c], s.winner)); });
    }

    if (position < 0) position = i;
    if (by_rows) transpose(a, position);
    T *to = A.data + (by_rows ? i : position);
    STATIC_FOR (int c = 0; c < N; c++, to += A.col_step)
        if (c < runs) *to = a[c];
    if (exists && i < steps) pivot_list(p, member)[i] = int(p.of_first.first) + own_pivot + 1;
    if (exists && i == 0) report(out, member, info, p.of_first.first);
}

template <class T, int N = 2> cudaError_t launch_fitting(queue q, batch A, batch_pivots p, batch_info out)
{
    if constexpr (N < WARP)
        if (imax(A.shape.rows, A.shape.cols) > N) return launch_fitting<T, 2 * N>(q, A, p, out);
    const bool by_rows = A.shape.layout == DLU_ROW_MAJOR;
    return launch_with_shared(factor_small<T, N>, ceil_div(A.count, THREADS<N> / N), THREADS<N>,
                              by_rows ? sizeof(T) * THREADS<N> * (N + 1) : 0, q,
                              Members<T>(by_rows ? each_transposed(A) : A), by_rows, int(A.shape.rows),
                              int(A.shape.cols), p, out);
}

} // namespace

cudaError_t launch_factor_small(queue q, batch A, batch_pivots p, batch_info out)
{
    return with_type(A.shape.type, [&](auto x) { return launch_fitting<decltype(x)>(q, A, p, out); });
}
