// The batched kernels that compute nothing: interchanges, copies and lists of addresses.
#include "kernels/laswp/laswp.cuh"
#include "rows.cuh"

#include <algorithm>

namespace
{

constexpr int THREADS = 256;

template <class T>
__global__ void __launch_bounds__(SWAP_THREADS, 2)
    swap_by_rows(Members<T> A, batch_pivots all, unsigned parts)
{
    const unsigned member = blockIdx.x / parts;
    pivots p = all.of_first;
    p.data = pivot_list(all, member);
    swap_share<T, false, sizeof(T) == 16 ? 8 : 16>(A[member], p, blockIdx.x % parts, parts);
}

// A member's columns are so short that most of their sectors have a row to move. So the block takes whole
// columns: a thread traces ROWS rows back through the interchanges, reads their sources and, after a barrier,
// writes them in order. Only sectors in which nothing moves are left out.
template <class T, int ROWS>
__global__ void __launch_bounds__(STRIP_THREADS, 2)
    swap_by_columns(Members<T> members, batch_pivots all, unsigned parts)
{
    using Strip = Rows<T, ROWS>;
    constexpr int WIDTH = (sizeof(T) == 16 ? 8 : 16) / ROWS, SECTOR = 32 / sizeof(T);
    __shared__ uint16_t pivot[ROWS * STRIP_THREADS];
    const View<T> A = members[blockIdx.x / parts];
    const int count = int(all.of_first.count);
    for (int j = int(threadIdx.x); j < count; j += int(blockDim.x))
        pivot[j] = uint16_t(pivot_list(all, blockIdx.x / parts)[j] - 1 - all.of_first.first);
    __syncthreads();

    int source[ROWS];
    bool moves[ROWS];
    STATIC_FOR (int i = 0; i < ROWS; i++) source[i] = Strip::row(i);
    BATCHED_FOR (int j = count - 1; j >= 0; j--)
        STATIC_FOR (int &row : source) row = interchanged(row, j, pivot[j]);
    STATIC_FOR (int i = 0; i < ROWS; i++) {
        const unsigned moving = __ballot_sync(ALL_LANES, source[i] != Strip::row(i));
        moves[i] = Strip::row(i) < A.rows && (moving >> (lane_index() & -SECTOR) & ((1U << SECTOR) - 1)) != 0;
    }

    for (int left = int(blockIdx.x % parts) * WIDTH; left < A.cols; left += int(parts) * WIDTH) {
        T x[ROWS][WIDTH];
        STATIC_FOR (int i = 0; i < ROWS; i++)
            Strip::read_apart(x[i], &A(source[i], left), A.col_step, moves[i] ? A.cols - left : 0);
        __syncthreads();
        STATIC_FOR (int i = 0; i < ROWS; i++)
            Strip::write_apart(x[i], &A(Strip::row(i), left), A.col_step, moves[i] ? A.cols - left : 0);
    }
}

template <class T, int ROWS = 1> cudaError_t launch_by_columns(queue q, int parts, batch A, batch_pivots p)
{
    if constexpr (ROWS * STRIP_THREADS < TALLEST_MEMBER)
        if (A.shape.rows > ROWS * STRIP_THREADS) return launch_by_columns<T, 2 * ROWS>(q, parts, A, p);
    return launch(swap_by_columns<T, ROWS>, A.count * parts,
                  int(round_up(ceil_div(A.shape.rows, ROWS), WARP)), q, Members<T>(A), p, unsigned(parts));
}

// A word to a thread, so that any alignment will do.
__global__ void copy_members(Members<uint32_t> to, Members<uint32_t> from)
{
    const int64_t word = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    const int64_t run = word / to.shape.rows, i = word % to.shape.rows;
    const int64_t member = run / to.shape.cols, j = run % to.shape.cols;
    if (member < to.count) to[member](i, j) = from[member](i, j);
}

__global__ void list_members(char **lists, Members<char> C, Members<char> A, Members<char> B)
{
    const int64_t k = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    if (k >= C.count) return;
    lists[k] = C[k].data;
    lists[C.count + k] = A[k].data;
    lists[2 * C.count + k] = B[k].data;
}

// As many as a kernel's arguments can hold.
struct ListPart {
    static constexpr int LENGTH = 480;
    char *members[LENGTH];
};

__global__ void write_list(char **to, const __grid_constant__ ListPart part)
{
    to[threadIdx.x] = part.members[threadIdx.x];
}

Members<uint32_t> in_words(batch A)
{
    const int64_t words_each = element_bytes(A.shape.type) / int64_t(sizeof(uint32_t));
    A.shape = as_stored(A.shape);
    A.shape.rows *= words_each, A.shape.ld *= words_each;
    return Members<uint32_t>(A);
}

} // namespace

cudaError_t launch_laswp_batched(queue q, int parts, batch A, batch_pivots p)
{
    return with_size(A.shape.type, [&](auto x) {
        using T = decltype(x);
        if (A.shape.layout == DLU_COL_MAJOR) return launch_by_columns<T>(q, parts, A, p);
        return launch(swap_by_rows<T>, A.count * parts, SWAP_THREADS, q, Members<T>(A), p, unsigned(parts));
    });
}

cudaError_t launch_copy_members(queue q, batch to, batch from)
{
    const int64_t count = to.count * packed_bytes(to.shape) / int64_t(sizeof(uint32_t));
    return launch(copy_members, ceil_div(count, THREADS), THREADS, q, in_words(to), in_words(from));
}

cudaError_t launch_list_members(queue q, char **lists, batch C, batch A, batch B)
{
    return launch(list_members, ceil_div(C.count, THREADS), THREADS, q, lists, Members<char>(C),
                  Members<char>(A), Members<char>(B));
}

cudaError_t launch_send_list(queue q, char **to, char *const *from, int64_t count)
{
    cudaError_t error = cudaSuccess;
    for (int64_t first = 0; first < count && !error; first += ListPart::LENGTH) {
        const int length = int(imin(ListPart::LENGTH, count - first));
        ListPart part = {};
        std::copy_n(from + first, length, part.members);
        error = launch(write_list, 1, length, q, to + first, part);
    }
    return error;
}
