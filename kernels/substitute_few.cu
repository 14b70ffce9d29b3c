// B = T \ B for few columns, where the time goes to the chain of rows and to reading T.
//
// A block solves for one tile of X: 64 rows of K columns. It subtracts the products with the tiles above, as
// they appear in the mailbox, and then substitutes through its diagonal tile. Tiles are taken by ticket, from
// the top, so a block waits only for blocks that have started.
//
// A warp owns a group of 8 rows throughout, a row to a quad, with its part of T in registers. In the diagonal
// tile it waits for each warp above it in turn, then solves its own corner, a column of X to a lane.
#include "mailbox.cuh"
#include "triangle.cuh"

namespace
{

constexpr int TILE = SUBSTITUTION_TILE, WARPS = TILE / GROUP, THREADS = WARPS * WARP;

// In shared memory. The padding puts the four rows that a quad reads together in different banks.
template <class T, int K> struct alignas(K == 1 ? sizeof(T) : 16) RowOfX {
    T x[K == 1 ? 1 : K + (sizeof(T) == 16 ? 2 : 4)];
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

// A warp's 8 x 8 triangle, in shared memory.
template <class T> struct alignas(16) Corner {
    T t[GROUP][GROUP], inverse[GROUP];

    // Returns whether the reciprocals are safe. Rows past the end are those of the identity.
    __device__ bool load(const System<T> &system, int top)
    {
        bool safe = true;
        UNROLL for (int i = quad_index(), j = lane_in_quad(), k = 0; k < 2; k++, j += QUAD) {
            const bool is_given = top + i < system.B.rows && (j < i || (j == i && !system.unit));
            const T x = t[i][j] = is_given ? system.triangle(top + i, top + j) : T{Real<T>(i == j)};
            if (i == j) inverse[i] = reciprocal(x), safe = has_safe_reciprocal<T>(magnitude(x));
        }
        return __all_sync(ALL_LANES, safe);
    }
};

// A lane's share of a tile of T.
template <class T> struct Coefficients {
    static constexpr int STEPS = TILE / QUAD;
    T t[STEPS];

    // Only columns left of `end` are read: those from there on belong to the warp's corner, or to nothing.
    __device__ Coefficients(const System<T> &system, int row, int left, int end)
    {
        const T *next = &system.triangle(row, left + lane_in_quad());
        const int steps = row < system.B.rows ? (end - left) / QUAD : 0;
        UNROLL for (int k = 0; k < STEPS; k++, next += QUAD * system.triangle.col_step) t[k] = k < steps ? *next : T{};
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
__global__ void __launch_bounds__(THREADS, sizeof(T) == 16 ? 1 : 2) substitute_few(System<T> system, unsigned *ticket, T *mail)
{
    __shared__ RowOfX<T, K> shared_x[2][TILE];
    __shared__ Corner<T> corners[WARPS];
    const View<T> &B = system.B;
    const int lane = lane_index(), warp = warp_index();
    const int levels = (B.rows + TILE - 1) / TILE, across = int(gridDim.x) / levels;
    const int tile = levels == 1 ? int(blockIdx.x) : next_tile(ticket), level = tile / across;
    const int top = level * TILE + warp * GROUP, row = top + lane / QUAD, left = tile % across * K;
    const bool is_last = level == levels - 1;
    mail += tile % across * (levels - 1) * TILE * K;

    Coefficients<T> next(system, row, 0, top);
    Incoming<T, K> incoming;
    if (level > 0) incoming.look(mail);
    Sums<T, K> sums([&](int i, int c) { return system.b(top + i, left + c); });
    const bool safe = corners[warp].load(system, top);

    for (int above = 0; above < level; above++) {
        const Coefficients<T> now = next;
        next = Coefficients<T>(system, row, (above + 1) * TILE, top);
        incoming.await(mail + above * TILE * K, shared_x[above % 2]);
        if (above + 1 < level) incoming.look(mail + (above + 1) * TILE * K);
        __syncthreads();
        UNROLL for (int k = 0; k < now.STEPS; k++) sums.subtract(now.t[k], shared_x[above % 2] + k * QUAD);
    }

    RowOfX<T, K> *const X = shared_x[level % 2], *const ours = X + warp * GROUP;
    UNROLL for (int w = 0; w < WARPS - 1; w++) {
        if (w >= warp) break;
        await_rows(w);
        UNROLL for (int k = 2 * w; k < 2 * w + 2; k++) sums.subtract(next.t[k], X + k * QUAD);
    }
    sums.store(ours);
    __syncwarp();
    T x[1][GROUP];
    if (lane < K) {
        UNROLL for (int i = 0; i < GROUP; i++) x[0][i] = ours[i].x[lane];
        const Corner<T> &corner = corners[warp];
solve_corner(x, [&](int i, int j) { return corner.t[i][j]; }, [&](int j) { return corner.inverse[j]; }, system.unit, safe);
        UNROLL for (int i = 0; i < GROUP; i++) ours[i].x[lane] = x[0][i];
    }
    __syncwarp();
    if (warp < WARPS - 1) announce_rows(warp);

    if (lane < K && !is_last) UNROLL for (int i = 0; i < GROUP; i++) post(mail + (top + i) * K + lane, x[0][i]);
    UNROLL for (int c = lane % QUAD, k = 0; k < (K + QUAD - 1) / QUAD; k++, c += QUAD)
        if (c < K) system.put_x(row, left + c, ours[quad_index()].x[c]);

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
        error = launch(substitute_few<T, K>, levels * pieces(slab.cols, K), THREADS, q, System<T>(given, slab),
                       reinterpret_cast<unsigned *>(q.mailbox), reinterpret_cast<T *>(q.mailbox + LINE));
    }
    return error;
}

} // namespace

cudaError_t launch_substitute_few(queue q, int width, triangle T, matrix B)
{
    return with_type(B.type, [&](auto x) {
        using Element = decltype(x);
        constexpr int WIDEST = IS_COMPLEX<Element> && IS_SINGLE<Element> ? GROUP : SUBSTITUTION_WIDEST;
        return width == 1 ? launch_slabs<Element, 1>(q, T, B)
               : width <= GROUP ? launch_slabs<Element, GROUP>(q, T, B)
                                : launch_slabs<Element, WIDEST>(q, T, B);
    });
}
