// getrf for members, or panels of them, that take a block each.
//
// The block takes one strip of columns after another into its registers (rows.cuh). It applies the columns
// left of the strip, and then factors the strip, STEP columns at a time. Finished columns go back in the
// original order of the rows, so a thread reads only what it wrote itself. A last pass moves the rows.
#include "pivot_search.cuh"
#include "rows.cuh"

namespace
{

template <class T, int ROWS> struct Factoring : Rows<T, ROWS> {
    using Base = Rows<T, ROWS>;
    using Base::a, Base::l, Base::position, Base::row, Base::STEP, Base::WIDTH;

    // A warp's best row. No warp can be two columns ahead, so two sets of offers take turns.
    struct alignas(16) Offer {
        Candidate from;
        T l[STEP], inverse;
    };
    using Offers = Offer[2][STRIP_THREADS / WARP];

    struct Shared {
        typename Base::Exchange exchange;
        Offers offers;
        uint16_t source[ROWS * STRIP_THREADS];
    };

    // Takes the next STEP columns into l.
    __device__ void advance()
    {
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            STATIC_FOR (int k = 0; k < STEP; k++) l[i][k] = a[i][k];
            STATIC_FOR (int c = STEP; c < WIDTH; c++) a[i][c - STEP] = a[i][c];
        }
    }

    __device__ const Offer &find_pivot(Offers &offers, int k, int j, bool no_pivoting) const
    {
        Candidate mine = candidacy(l[0][k], position[0], j, no_pivoting);
        T value = l[0][k];
        STATIC_FOR (int i = 1; i < ROWS; i++)
            if (const Candidate c = candidacy(l[i][k], position[i], j, no_pivoting); beats(c, mine))
                mine = c, value = l[i][k];
        const T inverse = reciprocal(value);

        if (winning_lane<WARP>(mine) == lane_index()) {
            Offer &offer = offers[k % 2][warp_index()];
            offer.from = mine;
            offer.inverse = inverse;
            STATIC_FOR (int i = 0; i < ROWS; i++)
                if (ROWS == 1 || position[i] == mine.row)
                    STATIC_FOR (int c = k; c < STEP; c++) offer.l[c] = l[i][c];
        }
        __syncthreads();
        const bool is_a_warp = lane_index() < int(blockDim.x / WARP);
        return offers[k % 2][winning_lane<WARP>(is_a_warp ? offers[k % 2][lane_index()].from : nobody())];
    }

    // getf2 on l, whose first column is column `first`.
    __device__ void eliminate(Offers &offers, int first, int end, pivots p, int &info)
    {
        STATIC_FOR (int k = 0; k < STEP; k++) {
            const int j = first + k;
            if (j >= end) break;
            const Offer &best = find_pivot(offers, k, j, p.no_pivoting);
            const Divisor<T> pivot = {best.l[k], best.inverse};
            const int pivot_row = best.from.row;
            if (threadIdx.x == 0) p.data[j] = int(p.first) + pivot_row + 1;
            if (!pivot.is_safe() && info == 0 && is_zero(pivot.value)) info = j + 1;

            STATIC_FOR (int i = 0; i < ROWS; i++) {
                position[i] = interchanged(position[i], j, pivot_row);
                if (position[i] <= j) continue;
                l[i][k] = pivot.divide(l[i][k]);
                STATIC_FOR (int c = k + 1; c < STEP; c++)
                    l[i][c] = minus_product(l[i][c], l[i][k], best.l[c]);
            }
        }
    }

    // Row r of the strip at column `left` becomes what row source[r] was.
    __device__ void gather(View<T> A, int left, const uint16_t *source)
    {
        if (A.by_columns()) {
            int count[ROWS];
            STATIC_FOR (int i = 0; i < ROWS; i++) {
                count[i] = row(i) < A.rows ? A.cols - left : 0;
                Base::read_apart(a[i], &A(source[row(i)], left), A.col_step, count[i]);
            }
            __syncthreads();
            STATIC_FOR (int i = 0; i < ROWS; i++)
                Base::write_apart(a[i], &A(row(i), left), A.col_step, count[i]);
            return;
        }
        // Neighbouring threads take neighbouring columns, and WIDTH consecutive rows each.
        T *column = &A(0, left + threadIdx.x % WIDTH);
        const int rows = left + int(threadIdx.x % WIDTH) < A.cols ? A.rows : 0;
        STATIC_FOR (int i = 0; i < ROWS; i++)
            STATIC_FOR (int c = 0, r = row(i) & -WIDTH; c < WIDTH; c++, r++)
                if (r < rows) a[i][c] = column[source[r] * A.row_step];
        __syncthreads();
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            const int r = row(i) & -WIDTH;
            Base::write_apart(a[i], column + r * A.row_step, A.row_step, rows - r);
        }
    }
};

template <class T, int ROWS>
__global__ void __launch_bounds__(STRIP_THREADS)
    factor_strips(Members<T> members, batch_pivots all, batch_info out)
{
    using Strip = Factoring<T, ROWS>;
    __shared__ typename Strip::Shared all_shared;
    auto &[exchange, offers, source] = held(all_shared);

    const View<T> A = members[blockIdx.x];
    const pivots p = {pivot_list(all, blockIdx.x), 0, all.of_first.first, all.of_first.no_pivoting};
    const int diagonal = min(A.rows, A.cols);
    const auto columns_from = [&](int i, int j) { return Strip::row(i) < A.rows ? A.cols - j : 0; };
    int info = 0;
    Strip s;
    STATIC_FOR (int i = 0; i < ROWS; i++) s.position[i] = s.row(i) < A.rows ? s.row(i) : -1;

    for (int left = 0; left < A.cols; left += Strip::WIDTH) {
        int width = min(Strip::WIDTH, A.cols - left);
        STATIC_FOR (int i = 0; i < ROWS; i++)
            s.read(s.a[i], &A(s.row(i), left), A.col_step, columns_from(i, left));

        for (int j = 0; width > 0; j += Strip::STEP) {
            if (j < left) {
                STATIC_FOR (int i = 0; i < ROWS; i++)
                    s.read(s.l[i], &A(s.row(i), j), A.col_step, s.position[i] > j ? A.cols - j : 0);
            } else {
                s.advance();
                s.eliminate(offers, j, diagonal, p, info);
                STATIC_FOR (int i = 0; i < ROWS; i++)
                    s.write(s.l[i], &A(s.row(i), j), A.col_step, columns_from(i, j));
                width -= Strip::STEP;
            }
            if (width > 0 && j < diagonal) s.apply(exchange, j, width);
        }
    }

    if (threadIdx.x == 0) report(out, blockIdx.x, info, p.first);
    bool has_moved = false;
    STATIC_FOR (int i = 0; i < ROWS; i++) {
        const int place = s.position[i] < 0 ? s.row(i) : s.position[i];
        source[place] = uint16_t(s.row(i));
        has_moved |= place != s.row(i);
    }
    if (!__syncthreads_or(has_moved)) return;
    // The latest strips are the likeliest to be in the cache.
    for (int left = (A.cols - 1) & -Strip::WIDTH; left >= 0; left -= Strip::WIDTH) s.gather(A, left, source);
}

// More rows to a thread make a narrower strip, except in single precision. That pays only if it saves the
// second warp of a small member.
template <class T, int ROWS = sizeof(T) == 4 ? 2 : 1>
cudaError_t launch_fitting(queue q, batch A, batch_pivots p, batch_info out)
{
    const bool is_just_past_a_warp = ROWS == 1 && sizeof(T) == 8 && A.shape.rows > WARP && A.shape.rows <= 48;
    if constexpr (ROWS * STRIP_THREADS < TALLEST_MEMBER)
        if (A.shape.rows > ROWS * STRIP_THREADS || is_just_past_a_warp)
            return launch_fitting<T, 2 * ROWS>(q, A, p, out);
    const int threads = int(round_up(ceil_div(A.shape.rows, ROWS), WARP));
    return launch(factor_strips<T, ROWS>, A.count, threads, q, Members<T>(A), p, out);
}

} // namespace

cudaError_t launch_factor_strips(queue q, batch A, batch_pivots p, batch_info out)
{
    return with_type(A.shape.type, [&](auto x) { return launch_fitting<decltype(x)>(q, A, p, out); });
}
