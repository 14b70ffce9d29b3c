// A team is the blocks that together hold every row of a few columns. They talk in rounds, of two kinds. In
// a pivot search, the warp with a block's best candidate writes a message, and all learn the best block's. In
// a gathering, a few threads anywhere write messages, and each block gets them all.
//
// One block needs only __syncthreads. A cluster stores into each other's shared memory. Other teams, which
// must be launched cooperatively, write on a board in global memory, each word beside the number of its
// round.
//
// Rounds alternate between two sides of every buffer. That is enough because each block sends something in
// every round, and only after all its threads have left the round before: whoever has heard from everyone in
// round r + 1 knows that nobody still reads round r.
#pragma once

#include "kernels/common/cluster.cuh"
#include "kernels/common/pivot.cuh"

enum class Link { NONE, CLUSTER, BOARD };

constexpr int PANEL_WARPS = PANEL_THREADS / WARP;
constexpr int PIECE = sizeof(uint4); // bytes sent at a time
constexpr int MAX_PIECES = 14;       // in a message
constexpr int MAX_GATHERED = 4;      // messages

// Two words of a message. Each shares an atomic 64-bit word with the number of the round.
struct alignas(16) Note {
    uint2 first, second;
};
constexpr int NOTES_PER_SLOT = 2 * MAX_PIECES;

__host__ __device__ constexpr int notes_per_board(int blocks)
{
    return 2 * (blocks + MAX_GATHERED) * NOTES_PER_SLOT;
}

__device__ inline void write_note(Note *note, uint2 words, unsigned round)
{
    const uint64_t tag = uint64_t(round) << 32;
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(note), "l"(tag | words.x),
                 "l"(tag | words.y)
                 : "memory");
}

__device__ inline uint2 await_note(const Note *note, unsigned round)
{
    for (;;) {
        ulonglong2 got; // NOLINT(misc-const-correctness): the asm writes it
        asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(got.x), "=l"(got.y)
                     : "l"(note)
                     : "memory");
        if (got.x >> 32 == round && got.y >> 32 == round) return {unsigned(got.x), unsigned(got.y)};
    }
}

// A Message begins with a Candidate, `from`.
template <class Message, Link LINK> class Team
{
  public:
    struct Shared {
        Candidate candidates[2][PANEL_WARPS];
        Message outbox[2][MAX_GATHERED];
        Message inbox[2][LINK == Link::CLUSTER ? PANEL_LARGEST_CLUSTER
                         : LINK == Link::BOARD ? MAX_GATHERED
                                               : 1];
        Candidate heads[LINK == Link::BOARD ? PANEL_LARGEST_TEAM : PANEL_LARGEST_CLUSTER];
        ByteBarrier arrived[2];
    };
    static_assert(sizeof(Message) <= MAX_PIECES * PIECE);

    const int blocks, rank;

    __device__ Team(Shared &memory, int team_blocks, Note *boards)
        : blocks(LINK == Link::NONE ? 1 : team_blocks), rank(int(blockIdx.x) % blocks), shared(memory),
          board(boards + int(blockIdx.x) / blocks * notes_per_board(blocks))
    {
        if (threadIdx.x < 2 * MAX_GATHERED) shared.outbox[threadIdx.x % 2][threadIdx.x / 2].from.tag = 0;
        if (LINK == Link::CLUSTER && threadIdx.x < 2) shared.arrived[threadIdx.x].initialise();
        LINK == Link::CLUSTER ? cluster_barrier() : __syncthreads();
    }

    // No block may leave while its stores to another are under way.
    __device__ ~Team()
    {
        if (LINK == Link::CLUSTER) cluster_barrier();
    }

    __device__ Message &outbox(int slot) { return shared.outbox[round % 2][slot]; }

    struct Standing {
        bool wins, tied;
    };
    struct Winner {
        const Message *message;
        bool doubtful;
    };

    // A pivot search, by a Rule of pivot.cuh, has four steps. Each warp candidates its best candidate...
    template <class Rule> __device__ void propose(Candidate ours)
    {
        if (lane_index() == 0) Rule::keep(shared.candidates[round % 2][warp_index()], ours);
    }

    // ...and learns whether it is the one that wins in its block...
    template <class Rule> __device__ Standing compare(Candidate ours)
    {
        __syncthreads();
        const int rival = min(lane_index(), int(blockDim.x) / WARP - 1);
        const Candidate theirs = Rule::recall(shared.candidates[round % 2][rival]);
        const bool ahead = beats(theirs, ours), level = !ahead & !beats(ours, theirs);
        return {!__any_sync(ALL_LANES, ahead | (level & (rival < warp_index()))),
                bool(__any_sync(ALL_LANES, level & (rival != warp_index())))};
    }

    // ...that warp fills outbox(0), and announces its first BYTES...
    template <int BYTES> __device__ void announce()
    {
        constexpr int PIECES = pieces_in(BYTES);
        __syncwarp();
        if constexpr (LINK == Link::CLUSTER) {
            send(outbox(0), PIECES, inbox()[rank]);
            if (lane_index() == 0) arrived().expect(blocks * PIECES * PIECE);
        } else if constexpr (LINK == Link::BOARD) {
            pin(outbox(0), PIECES, rank);
        }
    }

    // ...and everyone waits for the result. Work placed before this step hides the messages' flight.
    template <class Rule, int BYTES> __device__ Winner winner()
    {
        Winner best = {&outbox(0), false};
        if constexpr (LINK == Link::CLUSTER) {
            arrived().wait(round / 2);
            // NOLINTBEGIN(clang-analyzer-security.ArrayBound): a cluster has no more blocks than that
            const Choice block =
                Rule::template choose<PANEL_LARGEST_CLUSTER>(blocks, [&](int i) { return inbox()[i].from; });
            // NOLINTEND(clang-analyzer-security.ArrayBound)
            best = {inbox() + block.index, block.doubtful};
        } else if constexpr (LINK == Link::BOARD) {
            read_heads();
            __syncthreads();
            const Choice block =
                Rule::template choose<PANEL_LARGEST_TEAM>(blocks, [&](int i) { return shared.heads[i]; });
            read(inbox(), 1, pieces_in(BYTES), block.index);
            best = {inbox(), block.doubtful};
        }
        if (LINK != Link::CLUSTER) __syncthreads();
        if (LINK == Link::NONE) best.doubtful = best.message->from.size.low != 0;
        round++;
        return best;
    }

    // For a message of the coming gather().
    __device__ Message &claim(int slot)
    {
        if (LINK != Link::NONE) outbox(slot).from.tag = round;
        return outbox(slot);
    }

    // One thread of the team has filled claim(slot), for each slot below COUNT. Returns them all. Only the
    // first warp may read them, and a __syncthreads must follow.
    template <int COUNT> __device__ const Message *gather()
    {
        constexpr int PIECES = pieces_in(sizeof(Message));
        __syncthreads();
        const Message *all = LINK == Link::NONE ? &outbox(0) : inbox();
        for (int slot = warp_index(); LINK != Link::NONE && slot < COUNT; slot += int(blockDim.x) / WARP) {
            if (outbox(slot).from.tag != round) continue;
            if constexpr (LINK == Link::CLUSTER) send(outbox(slot), PIECES, inbox()[slot]);
            if constexpr (LINK == Link::BOARD) pin(outbox(slot), PIECES, blocks + slot);
        }

        // Every block also gives a sign of life, whose content nobody uses.
        if constexpr (LINK == Link::CLUSTER) {
            if (int(threadIdx.x) < blocks) arrived().send(lane_index(), &shared.heads[rank], {});
            if (threadIdx.x == 0) arrived().expect((COUNT * PIECES + blocks) * PIECE);
            if (warp_index() == 0) arrived().wait(round / 2);
        } else if constexpr (LINK == Link::BOARD) {
            if (warp_index() == 0) pin(outbox(0), 1, rank);
            read(inbox(), COUNT, PIECES, blocks);
            read_heads();
            __syncthreads();
        }
        round++;
        return all;
    }

  private:
    Shared &shared;
    Note *const board;
    unsigned round = 0; // the first is a pivot search, so no claim has the tag 0 of a candidate

    __device__ Message *inbox() { return shared.inbox[round % 2]; }

    __device__ ByteBarrier &arrived() { return shared.arrived[round % 2]; }
    __device__ static constexpr int pieces_in(int bytes) { return (bytes + PIECE - 1) / PIECE; }

    // By one warp: each half serves a block at a time, a piece to a lane. A cluster's size is even.
    __device__ void send(const Message &message, int pieces, Message &place)
    {
        constexpr int HALF = WARP / 2;
        const int half = lane_index() / HALF, piece = lane_index() % HALF;
        if (piece >= pieces) return;
        const uint4 x = reinterpret_cast<const uint4 *>(&message)[piece];
        STATIC_FOR (int to = 0; to < PANEL_LARGEST_CLUSTER; to += 2)
            if (to == 0 || to < blocks)
                arrived().send(to + half, reinterpret_cast<uint4 *>(&place) + piece, x);
            else
                break;
    }

    // Slots below `blocks` are each block's own; those of gather() follow.
    __device__ Note *notes(int slot) { return board + (2 * slot + int(round % 2)) * NOTES_PER_SLOT; }

    // By one warp.
    __device__ void pin(const Message &message, int pieces, int slot)
    {
        if (lane_index() < 2 * pieces)
            write_note(notes(slot) + lane_index(), reinterpret_cast<const uint2 *>(&message)[lane_index()],
                       round);
    }

    __device__ void read(Message *messages, int count, int pieces, int first_slot)
    {
        if (lane_index() >= 2 * pieces) return;
        for (int i = warp_index(); i < count; i += int(blockDim.x) / WARP)
            reinterpret_cast<uint2 *>(messages + i)[lane_index()] =
                await_note(notes(first_slot + i) + lane_index(), round);
    }

    __device__ void read_heads()
    {
        for (int i = int(threadIdx.x); i < 2 * blocks; i += int(blockDim.x))
            reinterpret_cast<uint2 *>(shared.heads)[i] = await_note(notes(i / 2) + i % 2, round);
    }
};

// A whole pivot search, with nothing between its steps. The winning warp calls write() to fill the outbox.
template <class Rule, int BYTES, class Peers, class Write>
__device__ auto find_pivot(Peers &team, Candidate ours, Write write)
{
    team.template propose<Rule>(ours);
    if (team.template compare<Rule>(ours).wins) {
        write();
        team.template announce<BYTES>();
    }
    return team.template winner<Rule, BYTES>().message;
}
