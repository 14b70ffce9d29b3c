// B = T \ B for few columns, where the time goes to the chain of rows and to reading T.
//
// A block solves for one tile of X: 64 rows of K columns. It subtracts the products with the tiles above, as
// they appear in the mailbox, and then substitutes through its diagonal tile. Tiles are taken by ticket, from
// the top, so a block waits only for blocks that have started.
//
// In the products a warp owns 8 rows, a row to a quad, with its part of T in registers. In the substitution a
// warp owns whole columns, two rows to a lane, so that the chain needs only shuffles.
#include "mailbox.cuh"
#include "triangle.cuh"

namespace
{

constexpr int SUNROLL = 8;
constexpr int TILE = SUBSTITUTION_TILE, WARPS = TILE / GROUP, THREADS = WARPS * WARP;

// In shared memory. The padding puts the four rows that a quad reads together in different banks.
template <class T, int K> struct alignas(K == 1 ? sizeof(T) : 16) RowOfX {
    T x[K == 1 ? 1 : K + (sizeof(T) == 16 ? 2 : K == QUAD ? 0 : 4)];
};

// A warp's running value of B - T X. subtract() takes four columns of T, one from each lane of a quad. Here each
// lane sums over its own columns, and the quad adds up at the end.
template <class T, int K, bool = ON_TENSOR_CORES<T> && K % GROUP == 0> struct Sums {
    T sum[K];

    template <class Rows> __device__ explicit Sums(Rows b)
    {
        UNROLL for (int c = 0; c < K; c++) sum[c] = c % QUAD == lane_in_quad() ? b(quad_index(), c) : T{};
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
{
UNROLL for (int c = 0; c < K; c++) sum[c] = minus_product(sum[c], t, X[lane_in_quad()].x[c]);
    }

    __device__ void store(RowOfX<T, K> *rows)
    {
        UNROLL for (int mask = 1; mask < QUAD; mask *= 2)
            UNROLL for (T &s : sum) s = s + by_parts(s, [=](auto x) { return __shfl_xor_sync(ALL_LANES, x, mask); });
        if (lane_in_quad() == 0)
            UNROLL for (int c = 0; c < K; c++) rows[quad_index()].x[c] = sum[c];
    }
};

// The tensor cores get the transposed product, so a quad holds columns of X, and a lane two rows of them.
template <class T, int K> struct Sums<T, K, true> {
    static constexpr int M = K / GROUP;
    T sum[M][2];

    template <class Rows> __device__ explicit Sums(Rows b)
    {
        UNROLL for (int m = 0; m < 2 * M; m++) sum[m / 2][m % 2] = b(2 * lane_in_quad() + m % 2, m / 2 * GROUP + quad_index());
    }

    __device__ void subtract(T t, const RowOfX<T, K> *X)
    {
        T x[M];
        UNROLL for (int m = 0; m < M; m++) x[m] = X[lane_in_quad()].x[m * GROUP + quad_index()];
        tensor_subtract(sum, x, t);
    }

    __device__ void store(RowOfX<T, K> *rows)
    {
        UNROLL for (int m = 0; m < 2 * M; m++) rows[2 * lane_in_quad() + m % 2].x[m / 2 * GROUP + quad_index()] = sum[m / 2][m % 2];
    }
};

// The diagonal tile in shared memory. Column j is kept from the even row at or above the diagonal.
template <class T> class Diagonal
{
  public:
    // Rows past the end are those of the identity. A barrier must follow.
    __device__ void load(const System<T> &system, int top)
    {
        _Pragma("unroll 8") for (int e = int(threadIdx.x); e < TILE * TILE; e += THREADS) {
            const int i = system.triangle.by_columns() ? e % TILE : e / TILE, j = system.triangle.by_columns() ? e / TILE : e % TILE;
            const bool is_given = top + i < system.B.rows && (j < i || (j == i && !system.unit));
            const T x = is_given ? system.triangle(top + i, top + j) : T{Real<T>(i == j)};
            if (i >= j) t[place(i, j)] = x;
        }
    }

    // A lane's own 2 x 2 triangle.
    struct Corner {
        T diagonal[2], inverse[2], between;
        bool safe; // are all the warp's reciprocals
    };

    __device__ Corner corner() const
    {
        const int i = 2 * lane_index();
const T a = t[place(i, i)], b = t[place(i + 1, i + 1)];
        const bool safe = has_safe_reciprocal<T>(magnitude(a)) && has_safe_reciprocal<T>(magnitude(b));
        return {{a, b}, {reciprocal(a), reciprocal(b)}, t[place(i + 1, i)], bool(__all_sync(ALL_LANES, safe))};
    }

    // COLUMNS columns of X, from column `left` on, in place. In turn, each lane solves its corner and passes the two
    // results on. After its turn a lane goes on computing, on entries that are not its own, to no effect.
    template <int UNROLLED, int COLUMNS, class Row, class Divide> __device__ void solve(Row *X, int left, T between, Divide divide) const
    {
        Row *const mine = X + 2 * lane_index();
        T b[COLUMNS][2];
        UNROLL for (int e = 0; e < 2 * COLUMNS; e++) b[e / 2][e % 2] = mine[e % 2].x[left + e / 2];

        const Pair *column = reinterpret_cast<const Pair *>(t) + lane_index();
Pair next[2] = {column[0], column[WARP]};
_Pragma("unroll UNROLLED") for (int turn = 0; turn < WARP; turn++) {
            const Pair l[2] = {next[0], next[1]};
column += 2 * (WARP - turn) - 1;
next[0] = column[0], next[1] = column[WARP - turn - 1];
            UNROLL for (int c = 0; c < COLUMNS; c++) {
                const T first = divide(b[c][0], 0), second = divide(minus_product(b[c][1], between, first), 1);
                const T x[2] = {from_lane(first, turn), from_lane(second, turn)};
                UNROLL for (int e = 0; e < 4; e++) b[c][e % 2] = minus_product(b[c][e % 2], l[e / 2].x[e % 2], x[e / 2]);
                if (lane_index() == turn) mine[0].x[left + c] = first, mine[1].x[left + c] = second;
            }
        }
    }

  private:
    struct alignas(sizeof(T) == 4 ? 8 : 16) Pair {
        T x[2];
    };
    alignas(16) T t[TILE * (TILE + 2) / 2 + TILE]; // with room to read ahead

    // Columns 2 p and 2 p + 1 keep 64 - 2 p rows each.
    __device__ static int place(int i, int j) { return j * (TILE - j / 2) - j % 2 * (j / 2) + i; }
};

// A lane's share of a tile of T.
template <class T> struct Coefficients {
    static constexpr int STEPS = TILE / QUAD;
    T t[STEPS];

    __device__ void load(const System<T> &system, int row, int left)
    {
        const T *next = &system.triangle(min(row, system.B.rows - 1), left + lane_in_quad());
        UNROLL for (int k = 0; k < STEPS; k++, next += QUAD * system.triangle.col_step) t[k] = *next;
    }
};

// A thread's share of a tile of X, on its way from the mailbox to shared memory.
template <class T, int K> struct Incoming {
    static constexpr int COUNT = (TILE * K + THREADS - 1) / THREADS;
    T x[COUNT] = {};

    __device__ static int place(int k) { return k * THREADS + int(threadIdx.x); }
    __device__ static bool has_share() { return TILE * K >= THREADS || place(0) < TILE * K; }

    __device__ void look(const T *tile)
    {
        if (has_share()) UNROLL for (int k = 0; k < COUNT; k++) x[k] = peek(tile + place(k));
    }

    __device__ void await(const T *tile, RowOfX<T, K> *X)
    {
        if (!has_share()) return;
        for (;; look(tile)) {
            unsigned all = 0;
            UNROLL for (T value : x) all = max(all, stamp(value));
            if (all != EMPTY) break;
        }
        UNROLL for (int k = 0; k < COUNT; k++) X[place(k) / K].x[place(k) % K] = x[k];
    }
};

__device__ int next_tile(unsigned *ticket)
{
    __shared__ unsigned taken;
    if (threadIdx.x == 0) {
        taken = take_ticket(ticket);
        if (taken == gridDim.x - 1) post(ticket, EMPTY);
    }
    __syncthreads();
    return int(taken);
}

template <class T, int K>
__global__ void __launch_bounds__(THREADS, sizeof(T) == 16 ? 1 : 2) substitute_few(System<T> system, unsigned *ticket, T *mail)
{
    constexpr int SOLVERS = K < QUAD ? K : QUAD, COLUMNS = K / SOLVERS; // warps, and columns of each
    __shared__ RowOfX<T, K> X[TILE];
    __shared__ Diagonal<T> diagonal;
    const int levels = (system.B.rows + TILE - 1) / TILE, across = int(gridDim.x) / levels;
    const int tile = levels == 1 ? int(blockIdx.x) : next_tile(ticket), level = tile / across;
    const int top = level * TILE, left = tile % across * K, group = warp_index() * GROUP, row = top + group + quad_index();
    const bool is_last = level == levels - 1, vetoed = is_vetoed(system.verdict);
    mail += tile % across * (levels - 1) * TILE * K;

    Coefficients<T> next;
    Incoming<T, K> incoming;
    if (level > 0) next.load(system, row, 0), incoming.look(mail);
    Sums<T, K> sums([&](int i, int c) { return system.b(top + group + i, left + c); });
    diagonal.load(system, top);
    __syncthreads();
    const auto corner = diagonal.corner();

    for (int above = 0; above < level; above++) {
        const Coefficients<T> now = next;
        if (above + 1 < level) next.load(system, row, (above + 1) * TILE);
        incoming.await(mail + above * TILE * K, X);
        if (above + 1 < level) incoming.look(mail + (above + 1) * TILE * K);
        __syncthreads();
        UNROLL for (int k = 0; k < now.STEPS; k++) sums.subtract(now.t[k], X + k * QUAD);
        __syncthreads();
    }
    sums.store(X + group);
    __syncthreads();

    if (warp_index() < SOLVERS) {
        const int j = warp_index() * COLUMNS;
        if (system.unit)
            diagonal.template solve<SUNROLL, COLUMNS>(X, j, corner.between, [](T x, int) { return x; });
        else if (corner.safe)
            diagonal.template solve<SUNROLL, COLUMNS>(X, j, corner.between, [&](T x, int k) { return x * corner.inverse[k]; });
        else
            diagonal.template solve<1, COLUMNS>(X, j, corner.between, [&](T x, int k) { return divide_slowly(x, corner.diagonal[k]); });
    }
    __syncthreads();
    for (int e = int(threadIdx.x); e < TILE * K && !is_last; e += THREADS) post(mail + top * K + e, X[e / K].x[e % K]);
    for (int e = int(threadIdx.x); e < TILE * K && !vetoed; e += THREADS) {
        const int i = system.B.by_columns() ? e % TILE : e / K, j = system.B.by_columns() ? e / TILE : e % K;
        system.put_x(top + i, left + j, X[i].x[j]);
    }

    // Every other block of these columns has posted, and so has finished reading.
    if (is_last)
        for (int i = int(threadIdx.x); i < level * TILE * K * int(sizeof(T)) / 16; i += THREADS) empty(reinterpret_cast<uint4 *>(mail) + i);
}

// As many columns at a time as the mailbox holds.
template <class T, int K> cudaError_t launch_slabs(queue q, triangle given, matrix B)
{
    constexpr int LINE = 128;
    const int64_t levels = pieces(B.rows, TILE);
    const int64_t width = levels == 1 ? B.cols : int64_t((q.mailbox_bytes - LINE) / sizeof(T)) / ((levels - 1) * TILE * K) * K;
    cudaError_t error = cudaSuccess;
    for (int64_t j = 0; j < B.cols && !error; j += width) {
        const matrix slab = block(B, 0, j, B.rows, least(width, B.cols - j));
        error = launch(substitute_few<T, K>, levels * pieces(slab.cols, K), THREADS, q, System<T>(q, given, slab),
                       reinterpret_cast<unsigned *>(q.mailbox), reinterpret_cast<T *>(q.mailbox + LINE));
    }
    return error;
}

} // namespace

cudaError_t launch_substitute_few(queue q, int width, triangle T, matrix B)
{
    return with_type(B.type, [&](auto x) {
        using Element = decltype(x);
        if (width == 1) return launch_slabs<Element, 1>(q, T, B);
        if (width <= QUAD) return launch_slabs<Element, QUAD>(q, T, B);
        if constexpr (!IS_COMPLEX<Element>)
            if (width > GROUP) return launch_slabs<Element, SUBSTITUTION_WIDEST>(q, T, B);
        return launch_slabs<Element, GROUP>(q, T, B);
    });
}
