// One thread's rows of a strip of the fused panel (panel.cu), in registers.
//
// Rows never move. The thread tracks the position to which LAPACK would have swapped each. A pivot row goes
// straight to its place in U. Its multiplier is 1, which turns it into zeros (or NaN), so it can stay in the
// arithmetic without a mask: such a row is *spent*.
//
// Subtracted term by term, small updates would round away against a large entry, all in one direction. So a
// strip that follows many columns sets its entries aside and sums their updates from zero. It takes them back
// a few columns before it leads, while it still has time to spare.
#pragma once

#include "kernels/common/mailbox.cuh"
#include "team.cuh"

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
    static constexpr int WIDTH = smallest(16, 128 / SIZE,
                                          PANEL_THREAD_BYTES / (ROWS * SIZE));   // of a strip
    static constexpr int STEP = MAX_GATHERED < WIDTH ? MAX_GATHERED : WIDTH / 2; // columns to follow

    struct Message {
        Candidate from;
        T row[WIDTH];
        T more[STEP]; // leading: the pivot's reciprocal. Following: the row's multipliers
    };

    // A thread's entries. In shared memory, the padding puts neighbouring threads in different banks.
    static constexpr int IN_PIECE = PIECE / SIZE;
    struct alignas(PIECE) Piece {
        T x[IN_PIECE];
    };
    struct Aside {
        Piece a[ROWS][WIDTH / IN_PIECE], padding;
    };

    __host__ __device__ static bool sums_apart(int first_column) { return first_column >= 32; }
};

template <class T, int ROWS, Link LINK> class Strip
{
  public:
    static constexpr int WIDTH = Sizes<T, ROWS>::WIDTH, STEP = Sizes<T, ROWS>::STEP,
                         IN_PIECE = Sizes<T, ROWS>::IN_PIECE;
    using Message = typename Sizes<T, ROWS>::Message;
    using Aside = typename Sizes<T, ROWS>::Aside;
    using Piece = typename Sizes<T, ROWS>::Piece;
    using Peers = Team<Message, LINK>;
    struct alignas(16) RowsOfU {
        T u[STEP][WIDTH];
    };

    __device__ Strip(Peers &peers, Mail<T> mailbox, View<T> panel, int first)
        : team(peers), mail(mailbox), A(panel), first_column(first), end(min(first + WIDTH, A.cols)),
          first_row((team.rank * int(blockDim.x) + warp_index() * WARP) * ROWS + lane_index())
    {
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            position[i] = row(i) < A.rows ? row(i) : -1;
            STATIC_FOR (int c = 0; c < WIDTH; c++)
                a[i][c] = A.holds(row(i), first_column + c) ? A(row(i), first_column + c) : T{};
        }
        // The first block will write U over rows that others may just have read. No board has so wide a
        // panel.
        if (LINK == Link::CLUSTER && A.cols > int(blockDim.x) * ROWS) cluster_barrier();
    }

    // Applies the columns left of the strip. The last of them go in short steps, which leaves little to do
    // when the leader has finished.
    __device__ void follow(RowsOfU &solved, Aside &aside)
    {
        const bool is_aside = Sizes<T, ROWS>::sums_apart(first_column);
        const int near = max(first_column - NEAR, 0);
        if (is_aside) set_aside(aside);
        apply_columns<STEP>(0, near, is_aside, solved, aside);
        STATIC_FOR (int i = 0; i < ROWS; i++)
            if (is_aside && position[i] >= near) take_back(aside, i);
        apply_columns<NEAR_STEP>(near, first_column, false, solved, aside);
    }

    __device__ void lead()
    {
        Pending pending = {};
        STATIC_FOR (int i = 0; i < ROWS; i++) pending.column[i] = a[i][0];
        propose(pending);
        int j = first_column;
        T *in_u = &A(j, j + threadIdx.x); // this thread's element of row j
        ROLLED_FOR (; j < min(end, first_column + WIDTH / 2); j++) eliminate<WIDTH>(j, pending, in_u);
        ROLLED_FOR (; j < end; j++) eliminate<WIDTH / 2>(j, pending, in_u);
    }

    __device__ void record_positions(int32_t *row_map) const
    {
        STATIC_FOR (int i = 0; i < ROWS; i++)
            if (row(i) < A.rows) row_map[row(i)] = position[i];
    }

  private:
    Peers &team;
    const Mail<T> mail;
    const View<T> A;
    const int first_column, end, first_row;
    T a[ROWS][WIDTH];
    int position[ROWS]; // -1 for padding

    // Short steps must keep up with the leader, whose columns take longest in double complex.
    static constexpr int NEAR = 16, NEAR_STEP = LINK == Link::NONE && sizeof(T) == 16 ? 1 : 2;
    static constexpr int PIVOT_BYTES = sizeof(Candidate) + (WIDTH + 1) * sizeof(T);

    template <int COUNT> struct Columns {
        unsigned pivot[COUNT];
        T l[ROWS][COUNT];
    };

    __device__ int row(int i) const { return first_row + i * WARP; }
    __device__ T *posted(int i, int j) const
    {
        return mail.columns + (j * mail.height + first_row) + i * WARP;
    }

    __device__ void interchange(int j, int pivot)
    {
        STATIC_FOR (int &p : position) p = interchanged(p, j, pivot);
    }

    template <int COUNT> __device__ void peek_pivots(Columns<COUNT> &L, int j) const
    {
        STATIC_FOR (int k = 0; k < COUNT; k++) L.pivot[k] = peek(mail.pivots + j + k);
    }

    template <int COUNT> __device__ void peek_column(Columns<COUNT> &L, int j, int k) const
    {
        STATIC_FOR (int i = 0; i < ROWS; i++) L.l[i][k] = peek(posted(i, j + k));
    }

    // Spins on the last pivot alone, which spares the cache, and then reads until everything is there.
    template <int COUNT> __device__ void await(Columns<COUNT> &L, int j) const
    {
        for (;;) {
            unsigned all = 0;
            STATIC_FOR (int k = 0; k < COUNT; k++) {
                all = max(all, L.pivot[k]);
                STATIC_FOR (int i = 0; i < ROWS; i++) all = max(all, stamp(L.l[i][k]));
            }
            if (__all_sync(ALL_LANES, all != EMPTY)) return;
            while (COUNT == STEP && L.pivot[COUNT - 1] == EMPTY)
                L.pivot[COUNT - 1] = peek(mail.pivots + j + COUNT - 1);
            peek_pivots(L, j);
            STATIC_FOR (int k = 0; k < COUNT; k++) peek_column(L, j, k);
        }
    }

    __device__ void set_aside(Aside &aside)
    {
        STATIC_FOR (int i = 0; i < ROWS; i++)
            STATIC_FOR (int c = 0; c < WIDTH; c += IN_PIECE) {
                Piece piece;
                STATIC_FOR (int e = 0; e < IN_PIECE; e++) piece.x[e] = a[i][c + e], a[i][c + e] = T{};
                aside.a[i][c / IN_PIECE] = piece;
            }
    }

    __device__ void take_back(const Aside &aside, int i)
    {
        STATIC_FOR (int c = 0; c < WIDTH; c += IN_PIECE) {
            const Piece piece = aside.a[i][c / IN_PIECE];
            STATIC_FOR (int e = 0; e < IN_PIECE; e++) a[i][c + e] = a[i][c + e] + piece.x[e];
        }
    }

    template <int COUNT>
    __device__ void offer_pivot_rows(const Columns<COUNT> &L, int j, bool is_aside, const Aside &aside)
    {
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            if (unsigned(position[i] - j) >= COUNT) continue;
            if (is_aside) take_back(aside, i);
            Message &message = team.claim(position[i] - j);
            STATIC_FOR (int c = 0; c < WIDTH; c++) message.row[c] = a[i][c];
            STATIC_FOR (int k = 0; k < COUNT; k++) message.more[k] = L.l[i][k];
        }
    }

    // U12 = L11 \ A12, a column to a thread
    template <int COUNT> __device__ static void solve_column(const Message *rows, RowsOfU &solved)
    {
        T u[COUNT];
        STATIC_FOR (int r = 0; r < COUNT; r++) {
            u[r] = rows[r].row[threadIdx.x];
            STATIC_FOR (int k = 0; k < r; k++) u[r] = minus_product(u[r], rows[r].more[k], u[k]);
        }
        STATIC_FOR (int r = 0; r < COUNT; r++) solved.u[r][threadIdx.x] = u[r];
    }

    // COUNT at a time. The next ones are fetched meanwhile, in case they are there.
    template <int COUNT>
    __device__ void apply_columns(int from, int to, bool is_aside, RowsOfU &solved, const Aside &aside)
    {
        if (from == to) return;
        Columns<COUNT> L;
        peek_pivots(L, from);
        STATIC_FOR (int k = 0; k < COUNT; k++) peek_column(L, from, k);

        ROLLED_FOR (int j = from; j < to; j += COUNT) {
            await(L, j);
            STATIC_FOR (int k = 0; k < COUNT; k++) interchange(j + k, int(L.pivot[k]));
            offer_pivot_rows(L, j, is_aside, aside);
            const Message *rows = team.template gather<COUNT>();
            if (threadIdx.x < WIDTH) solve_column<COUNT>(rows, solved);
            __syncthreads();

            const int next = min(j + COUNT, to - COUNT);
            peek_pivots(L, next);
            STATIC_FOR (int k = 0; k < COUNT; k++) {
                STATIC_FOR (int c = 0; c < WIDTH; c++)
                    STATIC_FOR (int i = 0; i < ROWS; i++)
                        a[i][c] = minus_product(a[i][c], L.l[i][k], solved.u[k][c]);
                peek_column(L, next, k);
            }
            for (int e = int(threadIdx.x); team.rank == 0 && e < COUNT * WIDTH; e += int(blockDim.x))
                if (first_column + e / COUNT < end)
                    A(j + e % COUNT, first_column + e / COUNT) = solved.u[e % COUNT][e / COUNT];
        }
    }

    // The state between two columns. Only the next column is up to date. For c > 0, the one c places to its
    // right is a[i][c] - l[i] u[c]: that update waits until the pivot search is under way.
    struct Pending {
        T column[ROWS], l[ROWS], u[WIDTH];
        int mine, ours; // the largest high word of the column, in the thread and in the warp
    };

    __device__ void propose(Pending &p)
    {
        p.mine = magnitude(p.column[0]).high;
        STATIC_FOR (int i = 1; i < ROWS; i++) p.mine = max(p.mine, magnitude(p.column[i]).high);
        p.ours = warp_max(p.mine);
        team.template propose<Roughly>({{p.ours, 0}, 0, 0});
    }

    // Writes row i, one of COUNT from FROM on, as a message: the elements right of the column, then the pivot
    // and its reciprocal. The branches are there because registers cannot be indexed at run time.
    template <int LIVE, bool IS_PENDING, int FROM = 0, int COUNT = ROWS>
    __device__ void offer(int i, Magnitude size, const Pending &p)
    {
        if constexpr (COUNT > 1) {
            if (i & (COUNT / 2))
                offer<LIVE, IS_PENDING, FROM + COUNT / 2, COUNT / 2>(i, size, p);
            else
                offer<LIVE, IS_PENDING, FROM, COUNT / 2>(i, size, p);
        } else {
            Message &message = team.outbox(0);
            const T(&x)[WIDTH] = a[FROM];
            message.from = {size, position[FROM], 0};
            STATIC_FOR (int c = 1; c < LIVE; c++)
                message.row[c - 1] = IS_PENDING ? minus_product(x[c], p.l[FROM], p.u[c]) : x[c - 1];
            message.row[LIVE - 1] = p.column[FROM];
            message.more[0] = reciprocal(p.column[FROM]);
            // Keeps the branches from being merged into selects.
            asm volatile("// row %0" ::"n"(FROM) : "memory");
        }
    }

    // The usual pivot search. It is in doubt after a tie, or for a pivot with no safe reciprocal, which may
    // be a spent row.
    template <int LIVE> __device__ void stand_roughly(const Pending &p)
    {
        unsigned best = 0, equals = 0;
        STATIC_FOR (int i = 0; i < ROWS; i++)
            if (ROWS == 1 || magnitude(p.column[i]).high == p.mine) best = i, equals++;
        const unsigned lanes = __ballot_sync(ALL_LANES, p.mine == p.ours);
        unsigned doubt = (lanes & (lanes - 1)) | (equals - 1) | !has_safe_reciprocal<T>({p.ours, 0});
        compute_now(best), compute_now(doubt);

        const auto [wins, tied] = team.template compare<Roughly>({{p.ours, 0}, 0, 0});
        if (!wins) return;
        if (lanes >> lane_index() == 1) offer<LIVE, true>(int(best), {p.ours, doubt | tied}, p);
        team.template announce<PIVOT_BYTES>();
    }

    // A second pivot search, when the first is in doubt.
    template <int LIVE> __device__ const Message *search_exactly(int j, const Pending &p)
    {
        Candidate mine = nobody();
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            const Candidate here = {magnitude(p.column[i]), position[i], unsigned(i)};
            if (position[i] >= j && beats(here, mine)) mine = here;
        }
        const Candidate ours = warp_best<T>(mine);
        return find_pivot<Exactly<T>, PIVOT_BYTES>(team, ours, [&] {
            if (ours.row != INT_MAX && ours.row == mine.row) offer<LIVE, false>(int(mine.tag), mine.size, p);
            if (ours.row == INT_MAX && lane_index() == 0) team.outbox(0).from = ours;
        });
    }

    // One column of getf2, on the first LIVE registers of each row. The update also shifts them down by one,
    // so that the loop over columns need not be unrolled.
    template <int LIVE> __device__ void eliminate(int j, Pending &p, T *&in_u)
    {
        stand_roughly<LIVE>(p);
        if (j + 1 < end) // a branch also keeps the compiler from moving the update past the wait
            STATIC_FOR (int c = 1; c < LIVE; c++)
                STATIC_FOR (int i = 0; i < ROWS; i++) a[i][c - 1] = minus_product(a[i][c], p.l[i], p.u[c]);

        auto [pivot, doubtful] = team.template winner<Roughly, PIVOT_BYTES>();
        Candidate winner = pivot->from;
        T next = pivot->row[0];
        STATIC_FOR (int i = 0; i < ROWS; i++) p.l[i] = p.column[i] * pivot->more[0];
        if (__builtin_expect(doubtful, 0)) {
            pivot = search_exactly<LIVE>(j, p);
            winner = pivot->from;
            next = pivot->row[0];
            const ScaledDivisor<T> divisor(pivot->row[LIVE - 1]);
            STATIC_FOR (int i = 0; i < ROWS; i++) p.l[i] = divisor.divide(p.column[i]);
        }
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            if (position[i] == winner.row) p.l[i] = from_real<T>(1);
            p.column[i] = minus_product(a[i][0], p.l[i], next);
        }
        propose(p);

        STATIC_FOR (int i = 0; i < ROWS; i++) post(posted(i, j), p.l[i]);
        STATIC_FOR (int c = 1; c < LIVE; c++) p.u[c] = pivot->row[c];
        const T of_u = pivot->row[(threadIdx.x - 1) % LIVE];
        interchange(j, winner.row);
        if (team.rank == 0 && threadIdx.x == 0) post(mail.pivots + j, unsigned(winner.row));
        if (team.rank == 0 && j + int(threadIdx.x) < end) *in_u = of_u;
        in_u += A.row_step + A.col_step;
    }
};
