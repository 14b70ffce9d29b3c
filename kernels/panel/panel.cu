// The fused panel: pivot search, interchange, scaling and update of a whole panel in one kernel.
//
// The panel is cut into strips of a few columns. A team (team.cuh) takes the next strip by ticket and keeps
// it in registers, a thread holding whole rows. It first *follows*: it applies the columns left of its strip
// as they appear in the mailbox. Then it *leads*: it factors its strip, and posts each column as it is
// finished. So while one team runs the chain of pivot searches, the others do the updates.
//
// L is posted in the rows' original order (strip.cuh). A second kernel delivers it from the mailbox to A.
//
// A team waits only for lower tickets, and its own blocks are a cluster or are launched cooperatively.
#include "strip.cuh"

namespace
{

// The first warp stands as the only candidate, with the ticket for its row.
template <class Peers> __device__ int next_strip(Peers &team, unsigned *ticket)
{
    const bool draws = team.rank == 0 && warp_index() == 0;
    const Candidate ours = draws ? Candidate{{0, 0}, 0, 0} : nobody();
    return find_pivot<Exactly<float>, sizeof(Candidate)>(
               team, ours,
               [&] {
                   if (lane_index() == 0)
                       team.outbox(0).from = {ours.size, draws ? int(take_ticket(ticket)) : ours.row, 0};
               })
        ->from.row;
}

template <class T, int ROWS, Link LINK>
__global__ void __launch_bounds__(PANEL_THREADS, 1)
    factor_panel(View<T> A, Mail<T> mail, int team_blocks, bool copies_to_shared, int32_t *row_map)
{
    using Rows = Strip<T, ROWS, LINK>;
    __shared__ typename Rows::Peers::Shared team_memory;
    __shared__ typename Rows::RowsOfU solved;
    extern __shared__ uint4 shared_copy[];
    typename Rows::Aside local,
        &aside = copies_to_shared ? reinterpret_cast<decltype(local) *>(shared_copy)[threadIdx.x] : local;
    typename Rows::Peers team(team_memory, team_blocks, mail.boards);

    for (int first; (first = next_strip(team, mail.ticket) * Rows::WIDTH) < A.cols;) {
        Rows strip(team, mail, A, first);
        strip.follow(solved, aside);
        strip.lead();
        if (first + Rows::WIDTH < A.cols) continue;
        strip.record_positions(row_map);
        break;
    }
}

constexpr int DELIVERY_WARPS = 8;

// A block moves a 32 x 32 tile of L from the mailbox to its rows' positions in A, through shared memory so
// that both layouts are written in runs. The mailbox is left empty.
template <class T>
__global__ void __launch_bounds__(DELIVERY_WARPS *WARP)
    deliver_panel(View<T> A, pivots p, Mail<T> mail, const int32_t *row_map)
{
    __shared__ T tile[WARP][WARP + 1];
    __shared__ int position[WARP];
    const int tiles_down = mail.height / WARP, lane = lane_index();
    const int top = int(blockIdx.x) % tiles_down * WARP, left = int(blockIdx.x) / tiles_down * WARP;

    if (warp_index() == 0 && top + lane < A.rows) position[lane] = row_map[top + lane];
    T *const posted = mail.columns + (left * mail.height + top + lane);
    STATIC_FOR (int c = warp_index(), k = 0; k < WARP / DELIVERY_WARPS; k++, c += DELIVERY_WARPS)
        if (left + c < A.cols) tile[c][lane] = posted[c * mail.height];
    __syncthreads();
    STATIC_FOR (int w = warp_index(), k = 0; k < WARP / DELIVERY_WARPS; k++, w += DELIVERY_WARPS) {
        const int r = A.by_columns() ? lane : w, c = A.by_columns() ? w : lane;
        if (A.holds(top + r, left + c) && position[r] > left + c) A(position[r], left + c) = tile[c][r];
        if (left + w < A.cols) empty(posted + w * mail.height);
    }

    const int control_words = int(reinterpret_cast<unsigned *>(mail.columns) - mail.pivots);
    for (int i = int(blockIdx.x * blockDim.x + threadIdx.x); i < control_words;
         i += int(gridDim.x * blockDim.x)) {
        if (i < A.cols) p.data[i] = int32_t(mail.pivots[i] + p.first + 1);
        empty(mail.pivots + i);
    }
}

Link link_of(leaf_shape shape)
{
    return shape.team_blocks == 1 ? Link::NONE : shape.clustered ? Link::CLUSTER : Link::BOARD;
}

template <class T> Mail<T> lay_out_mailbox(queue q, leaf_shape shape, int64_t cols)
{
    constexpr int LINE = 128;
    static_assert(2 * (PANEL_LARGEST_TEAM + PANEL_MAX_BOARDS * MAX_GATHERED) * NOTES_PER_SLOT * sizeof(Note) +
                      PANEL_WIDEST * sizeof(unsigned) + LINE <=
                  PANEL_CONTROL_BYTES);
    char *const ticket = q.mailbox + round_up(cols * int64_t(sizeof(unsigned)), LINE);
    Note *const boards = reinterpret_cast<Note *>(ticket + LINE);
    const int notes = link_of(shape) == Link::BOARD ? shape.teams * notes_per_board(shape.team_blocks) : 0;
    return {reinterpret_cast<unsigned *>(ticket), reinterpret_cast<unsigned *>(q.mailbox), boards,
            reinterpret_cast<T *>(boards + notes), shape.team_blocks * shape.threads * shape.rows_per_thread};
}

template <class Kernel> cudaError_t allow_large_clusters(Kernel kernel)
{
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
}

template <class T, int ROWS, Link LINK>
cudaError_t launch_teams(queue q, leaf_shape shape, matrix A, pivots p)
{
    using Rows = Strip<T, ROWS, LINK>;
    const auto kernel = factor_panel<T, ROWS, LINK>;
    shape.teams = int(imin(shape.teams, ceil_div(A.cols, Sizes<T, ROWS>::WIDTH)));
    constexpr int ASIDE_BYTES = sizeof(typename Rows::Aside);
    const size_t shared_copy = shape.copies_to_shared && Sizes<T, ROWS>::sums_apart(int(A.cols) - 1)
                                   ? shape.threads * ASIDE_BYTES
                                   : 0;
    if (shared_copy + sizeof(typename Rows::Peers::Shared) + sizeof(typename Rows::RowsOfU) >
        DEFAULT_SHARED_BYTES)
        if (const cudaError_t error = allow_shared(kernel, PANEL_THREADS * ASIDE_BYTES)) return error;

    cudaLaunchAttribute together = {};
    if constexpr (LINK == Link::CLUSTER) {
        together.id = cudaLaunchAttributeClusterDimension;
        together.val.clusterDim = {unsigned(shape.team_blocks), 1, 1};
        if (const cudaError_t error = allow_large_clusters(kernel)) return error;
    } else if constexpr (LINK == Link::BOARD) {
        if (A.cols > shape.threads * ROWS) return cudaErrorInvalidConfiguration; // as Strip assumes
        together.id = cudaLaunchAttributeCooperative;
        together.val.cooperative = 1;
    }
    const cudaLaunchConfig_t config = {dim3(shape.teams * shape.team_blocks),
                                       dim3(shape.threads),
                                       shared_copy,
                                       q.stream,
                                       &together,
                                       LINK != Link::NONE};
    const Mail<T> mail = lay_out_mailbox<T>(q, shape, A.cols);
    if (const cudaError_t error = cudaLaunchKernelEx(&config, kernel, View<T>(A), mail, shape.team_blocks,
                                                     shared_copy > 0, q.row_map))
        return error;
    return launch(deliver_panel<T>, mail.height / WARP * ceil_div(A.cols, WARP), DELIVERY_WARPS * WARP, q,
                  View<T>(A), p, mail, q.row_map);
}

// Only the shapes that limits.h promises are compiled.
template <class T, int ROWS = 1> cudaError_t launch_shape(queue q, leaf_shape shape, matrix A, pivots p)
{
    const Link link = link_of(shape);
    if constexpr (ROWS < (sizeof(T) == 16 ? 8 : 16))
        if (shape.rows_per_thread > ROWS) return launch_shape<T, 2 * ROWS>(q, shape, A, p);
    if constexpr (ROWS <= 4)
        if (link == Link::NONE) return launch_teams<T, ROWS, Link::NONE>(q, shape, A, p);
    if constexpr (ROWS == 4 || (ROWS == 8 && sizeof(T) < 16) || (ROWS == 2 && IS_COMPLEX<T>))
        if (link == Link::CLUSTER) return launch_teams<T, ROWS, Link::CLUSTER>(q, shape, A, p);
    if constexpr (ROWS >= 4)
        if (link == Link::BOARD) return launch_teams<T, ROWS, Link::BOARD>(q, shape, A, p);
    return cudaErrorInvalidConfiguration;
}

} // namespace

cudaError_t launch_panel(queue q, leaf_shape shape, matrix A, pivots p)
{
    return with_type(A.type, [&](auto x) { return launch_shape<decltype(x)>(q, shape, A, p); });
}

cudaError_t inspect_kernels(cudaStream_t stream, int *built_for, int *largest_cluster)
{
    const auto kernel = factor_panel<double, 4, Link::CLUSTER>;
    const cudaLaunchConfig_t config = {
        dim3(PANEL_LARGEST_CLUSTER), dim3(PANEL_THREADS), 0, stream, nullptr, 0};
    cudaFuncAttributes compiled = {};
    cudaError_t error = cudaFuncGetAttributes(&compiled, kernel);
    *built_for = compiled.ptxVersion / 10, *largest_cluster = 1;
    if (error || *built_for < 9) return error;
    error = allow_large_clusters(kernel);
    if (!error) error = cudaOccupancyMaxPotentialClusterSize(largest_cluster, kernel, &config);
    *largest_cluster = int(imax(1, imin(*largest_cluster, PANEL_LARGEST_CLUSTER) / 2 * 2));
    return error;
}
