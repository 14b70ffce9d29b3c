// The fused panel: pivot search, interchange, scaling and update of a whole panel in one kernel.
//
// The panel is cut into strips of a few columns. A team (team.cuh) takes the next strip by ticket and keeps it
// in registers, a thread holding whole rows. It first *follows*: it applies the columns left of its strip as
// they appear in the mailbox. Then it *leads*: it factors its strip, and posts each column as it is finished.
// So while one team runs the chain of pivot searches, the others do the updates.
//
// Rows never move. Each thread tracks the position to which LAPACK would have swapped its rows, and a second
// kernel delivers the posted columns to those positions. A row that has been a pivot stays in the arithmetic,
// with multipliers of zero.
//
// A team waits only for lower tickets, and its own blocks are a cluster or are launched cooperatively.
#include "mailbox.cuh"
#include "team.cuh"

namespace
{

// The mailbox: all that precedes `columns` is control.
template <class T> struct Mail {
    unsigned *ticket, *pivots;
    Note *boards;
    T *columns;
    int height; // of a column: the rows of a team, with padding
};

constexpr int smallest(int a, int b, int c) { return a < b && a < c ? a : b < c ? b : c; }

template <class T, int ROWS> struct Sizes {
    static constexpr int SIZE = sizeof(T);
    static constexpr int WIDTH = smallest(16, 128 / SIZE, PANEL_THREAD_BYTES / (ROWS * SIZE));  // of a strip
    static constexpr int STEP = smallest(MOST_GATHERED, 64 / SIZE, WIDTH / 2); // columns followed at a time

    struct Message {
        Candidate from;
        T row[WIDTH];
        T more[STEP]; // leading: the pivot's reciprocal. Following: the row's multipliers
    };
};

// One thread's ROWS rows of a strip.
template <class T, int ROWS, Link LINK> class Strip
{
  public:
    static constexpr int WIDTH = Sizes<T, ROWS>::WIDTH, STEP = Sizes<T, ROWS>::STEP;
    using Message = typename Sizes<T, ROWS>::Message;
    using Crew = Team<T, Message, LINK>;
    struct alignas(16) RowsOfU {
        T u[STEP][WIDTH];
    };

    __device__ Strip(Crew &crew, Mail<T> mailbox, View<T> A, int first_column)
        : team(crew), mail(mailbox),
          first_row((team.rank * int(blockDim.x) + warp_index() * WARP) * ROWS + lane_index())
    {
        UNROLL for (int i = 0; i < ROWS; i++) {
            position[i] = row(i) < A.rows ? row(i) : -1;
            UNROLL for (int c = 0; c < WIDTH; c++)
                a[i][c] = A.holds(row(i), first_column + c) ? A(row(i), first_column + c) : T{};
        }
    }

    // Applies columns 0 to end - 1, STEP at a time. The next ones are fetched meanwhile, in case they are there.
    __device__ void follow(int end, RowsOfU &solved)
    {
        if (end == 0) return;
        Columns L;
        peek_pivots(L, 0);
        UNROLL for (int k = 0; k < STEP; k++) peek_column(L, 0, k);

        for (int j = 0; j < end; j += STEP) {
            await(L, j);
            UNROLL for (int k = 0; k < STEP; k++) interchange(j + k, int(L.pivot[k]));
            offer_pivot_rows(L, j);
            const Message *rows = team.template gather<STEP>();
            if (threadIdx.x < WIDTH) solve_column(rows, solved);
            __syncthreads();

            const int next = min(j + STEP, end - STEP);
            peek_pivots(L, next);
            UNROLL for (int k = 0; k < STEP; k++) {
                UNROLL for (int i = 0; i < ROWS; i++) {
                    const T multiplier = position[i] > j + k ? L.l[i][k] : T{};
                    UNROLL for (int c = 0; c < WIDTH; c++) a[i][c] = minus_product(a[i][c], multiplier, solved.u[k][c]);
                }
                peek_column(L, next, k);
            }
        }
    }

    // Factors columns `first` to end - 1, which are this strip's.
    __device__ void lead(int first, int end)
    {
        nominate<WIDTH>(first, true);
        int j = first;
        _Pragma("unroll 1") for (; j < min(end, first + WIDTH / 2); j++) eliminate<WIDTH>(j, end);
        _Pragma("unroll 1") for (; j < end; j++) eliminate<WIDTH / 2>(j, end);
    }

    __device__ void record_positions(int32_t *row_map, int rows) const
    {
        UNROLL for (int i = 0; i < ROWS; i++)
            if (row(i) < rows) row_map[row(i)] = position[i];
    }

  private:
    Crew &team;
    const Mail<T> mail;
    const int first_row;
    T a[ROWS][WIDTH];
    int position[ROWS]; // -1 for padding

    struct Columns {
        unsigned pivot[STEP];
        T l[ROWS][STEP];
    };

    __device__ int row(int i) const { return first_row + i * WARP; }
    __device__ T *posted(int i, int j) const { return mail.columns + (j * mail.height + first_row) + i * WARP; }

    __device__ void interchange(int j, int pivot)
    {
        UNROLL for (int &p : position) p = p == pivot ? j : p == j ? pivot : p;
    }

    __device__ void peek_pivots(Columns &L, int j) const
    {
        UNROLL for (int k = 0; k < STEP; k++) L.pivot[k] = peek(mail.pivots + j + k);
    }

    __device__ void peek_column(Columns &L, int j, int k) const
    {
        UNROLL for (int i = 0; i < ROWS; i++) L.l[i][k] = peek(posted(i, j + k));
    }

    // Spins on the last pivot alone, which spares the cache, and then reads until everything is there.
    __device__ void await(Columns &L, int j) const
    {
        for (;;) {
            unsigned all = 0;
            UNROLL for (int k = 0; k < STEP; k++) {
                all = max(all, L.pivot[k]);
                UNROLL for (int i = 0; i < ROWS; i++) all = max(all, stamp(L.l[i][k]));
            }
            if (__all_sync(ALL_LANES, all != EMPTY)) return;
            while (L.pivot[STEP - 1] == EMPTY) L.pivot[STEP - 1] = peek(mail.pivots + j + STEP - 1);
            peek_pivots(L, j);
            UNROLL for (int k = 0; k < STEP; k++) peek_column(L, j, k);
        }
    }

    __device__ void offer_pivot_rows(const Columns &L, int j)
    {
        UNROLL for (int i = 0; i < ROWS; i++) {
            if (unsigned(position[i] - j) >= STEP) continue;
            Message &message = team.claim(position[i] - j);
            UNROLL for (int c = 0; c < WIDTH; c++) message.row[c] = a[i][c];
            UNROLL for (int k = 0; k < STEP; k++) message.more[k] = L.l[i][k];
        }
    }

    // U12 = L11 \ A12, a column to a thread
    __device__ static void solve_column(const Message *rows, RowsOfU &solved)
    {
        T u[STEP];
        UNROLL for (int r = 0; r < STEP; r++) {
            u[r] = rows[r].row[threadIdx.x];
            UNROLL for (int k = 0; k < r; k++) u[r] = minus_product(u[r], rows[r].more[k], u[k]);
        }
        UNROLL for (int r = 0; r < STEP; r++) solved.u[r][threadIdx.x] = u[r];
    }

    // Column j is a[.][0]. Each warp offers its best row, with the pivot's reciprocal, so that one round both
    // chooses the pivot and spreads its row.
    template <int LIVE> __device__ void nominate(int j, bool wanted)
    {
        Candidate mine[ROWS];
        T value[ROWS];
        UNROLL for (int i = 0; i < ROWS; i++) {
            value[i] = a[i][0];
            mine[i] = {magnitude(value[i]), position[i], 0};
            if (position[i] < j) mine[i].size.high = -1;
        }
        UNROLL for (int half = ROWS / 2; half > 0; half /= 2)
            UNROLL for (int i = 0; i < half; i++)
                if (beats(mine[i + half], mine[i])) mine[i] = mine[i + half], value[i] = value[i + half];
        const T inverse = reciprocal(value[0]);
        const Candidate best = warp_best<T>(mine[0]);

        Message &message = team.outbox(warp_index());
        if (wanted && lane_index() == 0) message.from = best;
        UNROLL for (int i = 0; i < ROWS; i++) {
            if (!(wanted & (position[i] == best.row) & (best.row >= j))) continue;
            UNROLL for (int c = 0; c < LIVE; c++) message.row[c] = a[i][c];
            message.more[0] = inverse;
        }
    }

    // One column of getf2 on the first LIVE registers of each row. The update also shifts them down by one, so
    // that the loop over columns need not be unrolled.
    template <int LIVE> __device__ void eliminate(int j, int end)
    {
        const Message &pivot = team.template elect<offsetof(Message, more) + sizeof(T)>();
        const Candidate winner = pivot.from;
        T l[ROWS];
        UNROLL for (int i = 0; i < ROWS; i++) l[i] = a[i][0] * pivot.more[0];
        if (!has_safe_reciprocal<T>(winner.size))
            UNROLL for (int i = 0; i < ROWS; i++) l[i] = divide_slowly(a[i][0], pivot.row[0]);

        interchange(j, winner.row);
        if (team.rank == 0 && threadIdx.x == 0) post(mail.pivots + j, unsigned(winner.row));
        UNROLL for (int i = 0; i < ROWS; i++) {
            post(posted(i, j), position[i] > j ? l[i] : a[i][0]);
            if (position[i] <= j) l[i] = T{};
        }
        UNROLL for (int c = 1; c < LIVE; c++)
            UNROLL for (int i = 0; i < ROWS; i++) a[i][c - 1] = minus_product(a[i][c], l[i], pivot.row[c]);
        nominate<LIVE>(j + 1, j + 1 < end);
    }
};

// The first warp stands as the only candidate, with the ticket for its row.
template <class Crew> __device__ int next_strip(Crew &team, unsigned *ticket)
{
    if (lane_index() == 0)
        team.outbox(warp_index()).from =
            team.rank == 0 && threadIdx.x == 0 ? Candidate{{0, 0}, int(take_ticket(ticket)), 0} : nobody();
    return team.template elect<sizeof(Candidate)>().from.row;
}

template <class T, int ROWS, Link LINK>
__global__ void __launch_bounds__(PANEL_THREADS, 1) factor_panel(View<T> A, Mail<T> mail, int team_blocks, int32_t *row_map)
{
    using Rows = Strip<T, ROWS, LINK>;
    __shared__ typename Rows::Crew::Shared team_memory;
    __shared__ typename Rows::RowsOfU solved;
    typename Rows::Crew team(team_memory, team_blocks, mail.boards);

    for (int first; (first = next_strip(team, mail.ticket) * Rows::WIDTH) < A.cols;) {
        Rows strip(team, mail, A, first);
        strip.follow(first, solved);
        strip.lead(first, min(first + Rows::WIDTH, A.cols));
        if (first + Rows::WIDTH < A.cols) continue;
        strip.record_positions(row_map, A.rows);
        break;
    }
}

constexpr int DELIVERY_WARPS = 8;

// A block moves a 32 x 32 tile from the mailbox to its rows' positions in A, through shared memory so that both
// layouts are written in runs. The mailbox is left empty.
template <class T>
__global__ void __launch_bounds__(DELIVERY_WARPS *WARP) deliver_panel(View<T> A, pivots p, Mail<T> mail, const int32_t *row_map)
{
    __shared__ T tile[WARP][WARP + 1];
    __shared__ int position[WARP];
    const int tiles_down = mail.height / WARP, lane = lane_index();
    const int top = int(blockIdx.x) % tiles_down * WARP, left = int(blockIdx.x) / tiles_down * WARP;

    if (warp_index() == 0 && top + lane < A.rows) position[lane] = row_map[top + lane];
    T *const posted = mail.columns + (left * mail.height + top + lane);
    UNROLL for (int c = warp_index(), k = 0; k < WARP / DELIVERY_WARPS; k++, c += DELIVERY_WARPS)
        if (left + c < A.cols) tile[c][lane] = posted[c * mail.height];
    __syncthreads();
    UNROLL for (int w = warp_index(), k = 0; k < WARP / DELIVERY_WARPS; k++, w += DELIVERY_WARPS) {
        const int r = A.by_columns() ? lane : w, c = A.by_columns() ? w : lane;
        if (A.holds(top + r, left + c)) A(position[r], left + c) = tile[c][r];
        if (left + w < A.cols) empty(posted + w * mail.height);
    }

    const int control_words = int(reinterpret_cast<unsigned *>(mail.columns) - mail.pivots);
    for (int i = int(blockIdx.x * blockDim.x + threadIdx.x); i < control_words; i += int(gridDim.x * blockDim.x)) {
        if (i < A.cols) p.data[i] = int32_t(mail.pivots[i] + p.first + 1);
        empty(mail.pivots + i);
    }
}

Link link_of(leaf_shape shape) { return shape.team_blocks == 1 ? Link::NONE : shape.clustered ? Link::CLUSTER : Link::BOARD; }

template <class T> Mail<T> lay_out_mailbox(queue q, leaf_shape shape, int64_t cols)
{
    constexpr int LINE = 128;
    static_assert(2 * (PANEL_LARGEST_TEAM + PANEL_MOST_BOARDS * MOST_GATHERED) * NOTES_PER_SLOT * sizeof(Note) +
                      PANEL_WIDEST * sizeof(unsigned) + LINE <= PANEL_CONTROL_BYTES);
    char *const ticket = q.mailbox + round_up(cols * int64_t(sizeof(unsigned)), LINE);
    Note *const boards = reinterpret_cast<Note *>(ticket + LINE);
    const int notes = link_of(shape) == Link::BOARD ? shape.teams * notes_per_board(shape.team_blocks) : 0;
    return {reinterpret_cast<unsigned *>(ticket), reinterpret_cast<unsigned *>(q.mailbox), boards,
            reinterpret_cast<T *>(boards + notes), shape.team_blocks * shape.threads * shape.rows_per_thread};
}

template <class T, int ROWS> cudaError_t launch_teams(queue q, leaf_shape shape, matrix A, pivots p)
{
    constexpr int USUAL_ROWS = IS_SINGLE<T> && !IS_COMPLEX<T> ? 8 : 4;
    if constexpr (ROWS < 2 * USUAL_ROWS)
        if (shape.rows_per_thread > ROWS) return launch_teams<T, 2 * ROWS>(q, shape, A, p);

    shape.teams = int(least(shape.teams, pieces(A.cols, Sizes<T, ROWS>::WIDTH)));
    const Link link = link_of(shape);
    cudaLaunchAttribute together = {};
    cudaLaunchConfig_t config = {dim3(shape.teams * shape.team_blocks), dim3(shape.threads), 0, q.stream, &together, link != Link::NONE};
    void (*kernel)(View<T>, Mail<T>, int, int32_t *) = nullptr;
    if constexpr (ROWS <= USUAL_ROWS) kernel = factor_panel<T, ROWS, Link::NONE>;
    if (link == Link::CLUSTER) {
        kernel = factor_panel<T, ROWS, Link::CLUSTER>;
        together.id = cudaLaunchAttributeClusterDimension;
        together.val.clusterDim = {unsigned(shape.team_blocks), 1, 1};
        if (cudaError_t error = cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1)) return error;
    }
    if constexpr (ROWS >= USUAL_ROWS)
    if (link == Link::BOARD) {
        kernel = factor_panel<T, ROWS, Link::BOARD>;
        together.id = cudaLaunchAttributeCooperative;
        together.val.cooperative = 1;
    }

    const Mail<T> mail = lay_out_mailbox<T>(q, shape, A.cols);
    if (cudaError_t error = cudaLaunchKernelEx(&config, kernel, View<T>(A), mail, shape.team_blocks, q.row_map)) return error;
    return launch(deliver_panel<T>, mail.height / WARP * pieces(A.cols, WARP), DELIVERY_WARPS * WARP, q, View<T>(A), p, mail, q.row_map);
}

} // namespace

cudaError_t launch_panel(queue q, leaf_shape shape, matrix A, pivots p)
{
    return with_type(A.type, [&](auto x) { return launch_teams<decltype(x), 1>(q, shape, A, p); });
}

cudaError_t find_largest_cluster(int *blocks)
{
    const auto kernel = factor_panel<double, 4, Link::CLUSTER>;
    const cudaLaunchConfig_t config = {dim3(PANEL_LARGEST_CLUSTER), dim3(PANEL_THREADS), 0, nullptr, nullptr, 0};
    cudaFuncAttributes compiled;
    *blocks = 1;
    cudaError_t error = cudaFuncGetAttributes(&compiled, kernel);
    if (error || compiled.ptxVersion < 90) return error;
    error = cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);
    if (!error) error = cudaOccupancyMaxPotentialClusterSize(blocks, kernel, &config);
    *blocks = int(most(1, least(*blocks, PANEL_LARGEST_CLUSTER)));
    return error;
}
