// The batched kernels that compute nothing: interchanges, copies and lists of addresses.
#include "../swap.cuh"
#include "members.cuh"

namespace
{

constexpr int THREADS = 256;

template <class T, bool BY_COLUMNS>
__global__ void __launch_bounds__(SWAP_THREADS, 2)
    swap_members(Members<T> A, batch_pivots all, unsigned parts)
{
    const unsigned member = blockIdx.x / parts;
    pivots p = all.of_first;
    p.data = pivot_list(all, member);
    swap_share<T, BY_COLUMNS, sizeof(T) == 16 || (BY_COLUMNS && sizeof(T) == 8) ? 8 : 16>(
        A[member], p, blockIdx.x % parts, parts);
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

Members<uint32_t> in_words(batch A)
{
    const int64_t words_each = element_bytes(A.shape.type) / int64_t(sizeof(uint32_t));
    A.shape = as_stored(A.shape);
    A.shape.rows *= words_each, A.shape.ld *= words_each;
    return Members<uint32_t>(A);
}

} // namespace

cudaError_t launch_swap_members(queue q, int parts, batch A, batch_pivots p)
{
    return with_size(A.shape.type, [&](auto x) {
        using T = decltype(x);
        return launch(A.shape.layout == DLU_COL_MAJOR ? swap_members<T, true> : swap_members<T, false>,
                      A.count * parts, SWAP_THREADS, q, Members<T>(A), p, unsigned(parts));
    });
}

cudaError_t launch_copy_members(queue q, batch to, batch from)
{
    const int64_t count = to.count * packed_bytes(to.shape) / int64_t(sizeof(uint32_t));
    return launch(copy_members, pieces(count, THREADS), THREADS, q, in_words(to), in_words(from));
}

cudaError_t launch_list_members(queue q, char **lists, batch C, batch A, batch B)
{
    return launch(list_members, pieces(C.count, THREADS), THREADS, q, lists, Members<char>(C),
                  Members<char>(A), Members<char>(B));
}
