// B = T \ B by substitution, in one launch. T is lower triangular here; an upper one is read backwards.
//
// A block solves for one tile of X: 64 rows of K columns. It subtracts the products with the tiles above, as
// they appear in the mailbox, and then substitutes through its diagonal tile. Tiles are taken by ticket, from
// the top, so a block waits only for blocks that have started.
//
// A warp owns 8 rows throughout, with its part of T in registers (sums.cuh). In the diagonal tile it waits for
// each warp above it in turn, then solves its own 8 x 8 triangle, a column of X to a lane.
#include "mailbox.cuh"
#include "sums.cuh"

namespace
{

constexpr int TILE = SUBSTITUTION_TILE, WARPS = TILE / WARP_ROWS, THREADS = WARPS * WARP;

template <class T> struct System {
    View<T> triangle, B;
    bool unit, conjugated;

    __device__ T coefficient(int64_t i, int64_t j) const { return conjugate_if(conjugated, triangle(i, j)); }
};

// A warp's 8 x 8 triangle, in shared memory.
template <class T> struct alignas(16) Corner {
    T t[WARP_ROWS][WARP_ROWS], inverse[WARP_ROWS];

    // Returns whether the reciprocals can be used. Rows past the end are those of the identity.
    __device__ bool load(const System<T> &system, int top)
    {
        bool safe = true;
        UNROLL for (int i = lane_index() / QUAD, j = lane_index() % QUAD, k = 0; k < 2; k++, j += QUAD) {
            const bool is_given = top + i < system.B.rows && (j < i || (j == i && !system.unit));
            const T x = t[i][j] = is_given ? system.coefficient(top + i, top + j) : T{Real<T>(i == j)};
            if (i == j) inverse[i] = reciprocal(x), safe = has_safe_reciprocal<T>(magnitude(x));
        }
        return __all_sync(ALL_LANES, safe);
    }

    template <class Divide> __device__ void solve(T (&x)[WARP_ROWS], Divide divide) const
    {
        UNROLL for (int j = 0; j < WARP_ROWS; j++) {
            x[j] = divide(x[j], j);
            UNROLL for (int i = j + 1; i < WARP_ROWS; i++) x[i] = minus_product(x[i], t[i][j], x[j]);
        }
    }

    __device__ void solve(T (&x)[WARP_ROWS], bool unit, bool safe) const
    {
        if (unit)
            solve(x, [](T y, int) { return y; });
        else if (safe)
            solve(x, [&](T y, int j) { return y * inverse[j]; });
        else
            solve(x, [&](T y, int j) { return divide_slowly(y, t[j][j]); });
    }
};

// A lane's share of a tile of T.
template <class T> struct Coefficients {
    static constexpr int STEPS = TILE / QUAD;
    T t[STEPS];

    // Only columns left of `end` are read: those from there on belong to the warp's corner, or to nothing.
    __device__ Coefficients(const System<T> &system, int row, int left, int end)
    {
        const T *next = &system.triangle(row, left + lane_index() % QUAD);
        const int steps = row < system.B.rows ? (end - left) / QUAD : 0;
        UNROLL for (int k = 0; k < STEPS; k++, next += QUAD * system.triangle.col_step) t[k] = k < steps ? *next : T{};
    }
};

// A thread's share of a tile of X, on its way from the mailbox to shared memory.
template <class T, int K> struct Incoming {
    static constexpr int COUNT = (TILE * K + THREADS - 1) / THREADS;
    T x[COUNT];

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

// Barrier w + 1 passes warp w's rows of X to the warps below it.
__device__ void announce_rows(int w) { asm volatile("barrier.arrive %0, %1;" ::"r"(w + 1), "r"((WARPS - w) * WARP) : "memory"); }
__device__ void await_rows(int w) { asm volatile("barrier.sync %0, %1;" ::"r"(w + 1), "r"((WARPS - w) * WARP) : "memory"); }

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
__global__ void __launch_bounds__(THREADS, sizeof(T) == 16 ? 1 : 2) substitute(System<T> system, unsigned *ticket, T *mail)
{
    __shared__ RowOfX<T, K> shared_x[2][TILE];
    __shared__ Corner<T> corners[WARPS];
    const View<T> &B = system.B;
    const int lane = lane_index(), warp = warp_index();
    const int levels = (B.rows + TILE - 1) / TILE, across = int(gridDim.x) / levels;
    const int tile = levels == 1 ? int(blockIdx.x) : next_tile(ticket), level = tile / across;
    const int top = level * TILE + warp * WARP_ROWS, row = top + lane / QUAD, left = tile % across * K;
    const bool is_last = level == levels - 1;
    mail += tile % across * (levels - 1) * TILE * K;

    Coefficients<T> next(system, row, 0, top);
    Incoming<T, K> incoming;
    if (level > 0) incoming.look(mail);
    Sums<T, K> sums([&](int c) { return B.holds(row, left + c) ? B(row, left + c) : T{}; });
    const bool safe = corners[warp].load(system, top);
    const auto subtract = [&](const Coefficients<T> &from, int k, const RowOfX<T, K> *X) {
        sums.subtract(conjugate_if(system.conjugated, from.t[k]), X + k * QUAD);
    };

    for (int above = 0; above < level; above++) {
        const Coefficients<T> now = next;
        next = Coefficients<T>(system, row, (above + 1) * TILE, top);
        incoming.await(mail + above * TILE * K, shared_x[above % 2]);
        if (above + 1 < level) incoming.look(mail + (above + 1) * TILE * K);
        __syncthreads();
        UNROLL for (int k = 0; k < now.STEPS; k++) subtract(now, k, shared_x[above % 2]);
    }

    RowOfX<T, K> *const X = shared_x[level % 2], *const ours = X + warp * WARP_ROWS;
    UNROLL for (int w = 0; w < WARPS - 1; w++) {
        if (w >= warp) break;
        await_rows(w);
        subtract(next, 2 * w, X);
        subtract(next, 2 * w + 1, X);
    }
    sums.store(ours);
    __syncwarp();
    T x[WARP_ROWS];
    if (lane < K) {
        UNROLL for (int i = 0; i < WARP_ROWS; i++) x[i] = ours[i].x[lane];
        corners[warp].solve(x, system.unit, safe);
        UNROLL for (int i = 0; i < WARP_ROWS; i++) ours[i].x[lane] = x[i];
    }
    __syncwarp();
    if (warp < WARPS - 1) announce_rows(warp);

    if (lane < K && !is_last) UNROLL for (int i = 0; i < WARP_ROWS; i++) post(mail + (top + i) * K + lane, x[i]);
    UNROLL for (int c = lane % QUAD, k = 0; k < (K + QUAD - 1) / QUAD; k++, c += QUAD)
        if (c < K && B.holds(row, left + c)) B(row, left + c) = ours[lane / QUAD].x[c];

    // Every other block of these columns has posted, and so has finished reading.
    if (is_last)
        for (int i = int(threadIdx.x); i < level * TILE * K * int(sizeof(T)) / 16; i += THREADS) empty(reinterpret_cast<uint4 *>(mail) + i);
}

template <class T> View<T> backwards(View<T> A, bool columns_too)
{
    A.data += (A.rows - 1) * A.row_step + (columns_too ? (A.cols - 1) * A.col_step : 0);
    A.row_step = -A.row_step;
    if (columns_too) A.col_step = -A.col_step;
    return A;
}

// As many columns at a time as the mailbox holds.
template <class T, int K> cudaError_t launch_slabs(queue q, triangle given, matrix B)
{
    constexpr int LINE = 128;
    const int64_t levels = pieces(B.rows, TILE);
    const int64_t width = levels == 1 ? B.cols : int64_t((q.mailbox_bytes - LINE) / sizeof(T)) / ((levels - 1) * TILE * K) * K;
    cudaError_t error = cudaSuccess;
    for (int64_t j = 0; j < B.cols && !error; j += width) {
        System<T> system = {View<T>(given.square), View<T>(block(B, 0, j, B.rows, least(width, B.cols - j))), given.unit,
                            given.square.conjugated};
        if (given.upper) system.triangle = backwards(system.triangle, true), system.B = backwards(system.B, false);
        error = launch(substitute<T, K>, levels * pieces(system.B.cols, K), THREADS, q, system,
                       reinterpret_cast<unsigned *>(q.mailbox), reinterpret_cast<T *>(q.mailbox + LINE));
    }
    return error;
}

} // namespace

cudaError_t launch_substitute(queue q, int width, triangle T, matrix B)
{
    return with_type(B.type, [&](auto x) {
        using Element = decltype(x);
        constexpr int WIDEST = IS_COMPLEX<Element> ? SUBSTITUTION_WIDEST / 2 : SUBSTITUTION_WIDEST;
        constexpr int FITS = sizeof(Element) == 16 ? WARP_ROWS : WIDEST;
        return width == 1           ? launch_slabs<Element, 1>(q, T, B)
               : width <= WARP_ROWS ? launch_slabs<Element, WARP_ROWS>(q, T, B)
                                    : launch_slabs<Element, FITS>(q, T, B);
    });
}
