// B = T \ B for few columns, where the time goes to the chain of rows and to reading T.
//
// A block solves for one tile of X: 64 rows of K columns. It subtracts the products with the tiles above, as
// they appear in the mailbox, and then substitutes through its diagonal tile. In the products a warp owns a
// group of 8 rows, a row to a quad, with its part of T in registers.
//
// Tiles are taken by ticket, from the top, so a block waits only for blocks that have started.
#include "diagonal.cuh"
#include "kernels/common/mailbox.cuh"

namespace
{

constexpr int TILE = TRSM_TILE, THREADS = TILE / GROUP * WARP;

// A lane's share of a tile of T.
template <class T> struct Coefficients {
    static constexpr int STEPS = TILE / QUAD;
    T t[STEPS];

    __device__ void load(const System<T> &system, int row, int left)
    {
        const T *next = &system.triangle(min(row, system.B.rows - 1), left + lane_in_quad());
        STATIC_FOR (int k = 0; k < STEPS; k++, next += QUAD * system.triangle.col_step) t[k] = *next;
    }
};

// Starts a later tile of T on its way into the L2 cache, a line to a thread, so that more is in flight than
// the registers hold.
template <class T> __device__ void prefetch_tile(const System<T> &system, int top, int left)
{
    constexpr int LINE = 128 / sizeof(T), LINES = TILE / LINE; // of a run
    for (int e = int(threadIdx.x); e < TILE * LINES; e += THREADS) {
        const int run = e / LINES, along = e % LINES * LINE;
        const int i = system.triangle.by_columns() ? along : run,
                  j = system.triangle.by_columns() ? run : along;
        prefetch_line(&system.triangle(min(top + i, system.B.rows - 1), left + j));
    }
}

// A thread's share of a tile of X, on its way from the mailbox to shared memory.
template <class T, int K> struct Incoming {
    static constexpr int COUNT = (TILE * K + THREADS - 1) / THREADS;
    T x[COUNT] = {};

    __device__ static int place(int k) { return k * THREADS + int(threadIdx.x); }
    __device__ static bool has_share() { return TILE * K >= THREADS || place(0) < TILE * K; }

    __device__ void look(const T *tile)
    {
        if (has_share())
            STATIC_FOR (int k = 0; k < COUNT; k++) x[k] = peek(tile + place(k));
    }

    __device__ void await(const T *tile, RowOfX<T, K> *X)
    {
        if (!has_share()) return;
        for (;; look(tile)) {
            unsigned all = 0;
            STATIC_FOR (T value : x) all = max(all, stamp(value));
            if (all != EMPTY) break;
        }
        STATIC_FOR (int k = 0; k < COUNT; k++) X[place(k) / K].x[place(k) % K] = x[k];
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

template <class T, int K> struct Shared {
    Diagonal<T> diagonal;
    RowOfX<T, K> sides[2][TILE]; // tiles of X alternate, which spares a barrier
};

template <class T, int K>
__global__ void __launch_bounds__(THREADS, K * sizeof(T) > 64 || sizeof(T) == 16 ? 1 : 2)
    trsm_few(System<T> system, unsigned *ticket, T *mail)
{
    constexpr int PREFETCH_DISTANCE = 2;
    extern __shared__ uint4 shared_memory[];
    auto &[diagonal, sides] = *reinterpret_cast<Shared<T, K> *>(shared_memory);
    const int levels = (system.B.rows + TILE - 1) / TILE, across = int(gridDim.x) / levels;
    const int tile = levels == 1 ? int(blockIdx.x) : next_tile(ticket), level = tile / across;
    const int top = level * TILE, left = tile % across * K, group = warp_index() * GROUP,
              row = top + group + quad_index();
    const bool is_last = level == levels - 1, has_bad_factors = is_nonzero(system.device_info);
    mail += tile % across * (levels - 1) * TILE * K;

    Coefficients<T> next;
    Incoming<T, K> incoming;
    if (level > 0) next.load(system, row, 0), incoming.look(mail);
    Sums<T, K> sums([&](int i, int c) { return system.b(top + group + i, left + c); });
    const bool safe = diagonal.load(system, top);

    for (int above = 0; above < level; above++) {
        const Coefficients<T> now = next;
        if (above + 1 < level) next.load(system, row, (above + 1) * TILE);
        if (above + PREFETCH_DISTANCE < level) prefetch_tile(system, top, (above + PREFETCH_DISTANCE) * TILE);
        incoming.await(mail + above * TILE * K, sides[above % 2]);
        if (above + 1 < level) incoming.look(mail + (above + 1) * TILE * K);
        __syncthreads();
        STATIC_FOR (int k = 0; k < now.STEPS; k++) sums.subtract(now.t[k], sides[above % 2] + k * QUAD);
        sums.end_run();
    }

    RowOfX<T, K> *const X = sides[level % 2];
    diagonal.substitute(sums, X, system.unit, safe);
    for (int e = int(threadIdx.x); e < TILE * K && !is_last; e += THREADS)
        post(mail + top * K + e, X[e / K].x[e % K]);
    for (int e = int(threadIdx.x); e < TILE * K && !has_bad_factors; e += THREADS) {
        const int i = system.B.by_columns() ? e % TILE : e / K, j = system.B.by_columns() ? e / TILE : e % K;
        system.put_x(top + i, left + j, X[i].x[j]);
    }

    // Every other block of these columns has posted values computed from all that it read, and so has
    // finished reading.
    if (is_last)
        for (int i = int(threadIdx.x); i < level * TILE * K * int(sizeof(T)) / 16; i += THREADS)
            empty_after_peeks<T>(reinterpret_cast<uint4 *>(mail) + i);
}

// As many columns at a time as the mailbox holds. K is the least of 1, 4, 8, ... that reaches `width`, if T
// allows.
template <class T, int K> cudaError_t launch_slabs(queue q, int width, triangle given, matrix B)
{
    constexpr int LINE = 128, WIDEST = IS_COMPLEX<T> ? GROUP : IS_SINGLE<T> ? 2 * GROUP : TRSM_WIDEST;
    if constexpr (K < WIDEST)
        if (width > K)
            return launch_slabs<T, (K > 1 ? 2 * K : IS_SINGLE<T> ? QUAD : GROUP)>(q, width, given, B);

    const auto kernel = trsm_few<T, K>;
    const int64_t levels = ceil_div(B.rows, TILE),
                  posted = imax(levels - 1, 1) * TILE * K * int64_t(sizeof(T));
    const int64_t slab_cols = int64_t(q.mailbox_bytes - LINE) / posted * K;
    cudaError_t error = cudaSuccess;
    for (int64_t j = 0; j < B.cols && !error; j += slab_cols) {
        const matrix slab = block(B, 0, j, B.rows, imin(slab_cols, B.cols - j));
        error = launch_with_shared(kernel, levels * ceil_div(slab.cols, K), THREADS, sizeof(Shared<T, K>), q,
                                   System<T>(q, given, slab), reinterpret_cast<unsigned *>(q.mailbox),
                                   reinterpret_cast<T *>(q.mailbox + LINE));
    }
    return error;
}

} // namespace

cudaError_t launch_trsm_few(queue q, int width, triangle T, matrix B)
{
    return with_type(B.type, [&](auto x) { return launch_slabs<decltype(x), 1>(q, width, T, B); });
}
