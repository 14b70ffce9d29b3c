// A team is the blocks that together hold every row of a few columns. They talk in rounds: threads put
// messages in their block's outbox, and then all the team's threads call elect() or gather().
//
// One block needs only __syncthreads. A cluster stores into each other's shared memory. Other teams, which must
// be launched cooperatively, write on a board in global memory, each word beside the number of its round.
//
// Rounds alternate between two sides of every buffer. That is enough because each block sends something in
// every round, and only after all its threads have left the round before: whoever has heard from everyone in
// round r + 1 knows that nobody still reads round r.
#pragma once

#include "cluster.cuh"
#include "pivot.cuh"

enum class Link { NONE, CLUSTER, BOARD };

constexpr int PANEL_WARPS = PANEL_THREADS / WARP;
constexpr int PIECE = sizeof(uint4); // bytes sent at a time
constexpr int MOST_PIECES = 14;      // in a message
constexpr int MOST_GATHERED = 8;     // messages

// Two words of a message. Each shares an atomic 64-bit word with the number of the round.
struct alignas(16) Note {
    uint2 first, second;
};
constexpr int NOTES_PER_SLOT = 2 * MOST_PIECES;

__host__ __device__ constexpr int notes_per_board(int blocks) { return 2 * (blocks + MOST_GATHERED) * NOTES_PER_SLOT; }

__device__ inline void write_note(Note *note, uint2 words, unsigned round)
{
    const uint64_t tag = uint64_t(round) << 32;
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(note), "l"(tag | words.x), "l"(tag | words.y) : "memory");
}

__device__ inline uint2 await_note(const Note *note, unsigned round)
{
    uint64_t x, y;
    do asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];" : "=l"(x), "=l"(y) : "l"(note) : "memory");
    while (x >> 32 != round || y >> 32 != round);
    return {unsigned(x), unsigned(y)};
}

// A Message begins with a Candidate, `from`, for elements of type T.
template <class T, class Message, Link LINK> class Team
{
  public:
    struct Shared {
        Message outbox[2][PANEL_WARPS];
        Message inbox[2][LINK == Link::CLUSTER ? PANEL_LARGEST_CLUSTER : LINK == Link::BOARD ? MOST_GATHERED : 1];
        Candidate heads[LINK == Link::BOARD ? PANEL_LARGEST_TEAM : PANEL_LARGEST_CLUSTER];
        ByteBarrier arrived[2];
    };
    static_assert(sizeof(Message) <= MOST_PIECES * PIECE && MOST_GATHERED <= PANEL_WARPS);

    const int blocks, rank;

    __device__ Team(Shared &memory, int team_blocks, Note *boards)
        : blocks(LINK == Link::NONE ? 1 : team_blocks), rank(int(blockIdx.x) % blocks), shared(memory),
          board(boards + int(blockIdx.x) / blocks * notes_per_board(blocks))
    {
        if (threadIdx.x < 2 * PANEL_WARPS) shared.outbox[threadIdx.x % 2][threadIdx.x / 2].from = nobody();
        if (LINK == Link::CLUSTER && threadIdx.x < 2) shared.arrived[threadIdx.x].initialise();
        LINK == Link::CLUSTER ? cluster_barrier() : __syncthreads();
    }

    // No block may leave while its stores to another are under way.
    __device__ ~Team()
    {
        if (LINK == Link::CLUSTER) cluster_barrier();
    }

    __device__ Message &outbox(int slot) { return shared.outbox[round % 2][slot]; }

    // Each warp has filled outbox(warp). Returns the first BYTES of the message with the best candidate.
    template <int BYTES> __device__ const Message &elect()
    {
        constexpr int PIECES = (BYTES + PIECE - 1) / PIECE;
        expect(blocks * PIECES);
        __syncthreads();
        const Message *best = &best_of(&outbox(0), int(blockDim.x) / WARP);
        if constexpr (LINK == Link::CLUSTER) {
            send(*best, PIECES, inbox()[rank]);
            shared.arrived[round % 2].wait(round / 2);
            best = &best_of(inbox(), blocks);
        } else if constexpr (LINK == Link::BOARD) {
            pin(*best, PIECES, rank);
            read_heads();
            __syncthreads();
            read(inbox(), 1, PIECES, best_block());
            __syncthreads();
            best = inbox();
        }
        round++;
        return *best;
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
        constexpr int PIECES = sizeof(Message) / PIECE;
        expect(COUNT * PIECES + blocks);
        __syncthreads();
        const Message *all = LINK == Link::NONE ? &outbox(0) : inbox();
        if constexpr (LINK != Link::NONE) {
            const bool is_ours = lane_index() < COUNT && outbox(lane_index()).from.tag == round;
            for (unsigned ours = __ballot_sync(ALL_LANES, is_ours); ours; ours &= ours - 1) {
                const int slot = __ffs(int(ours)) - 1;
                LINK == Link::CLUSTER ? send(outbox(slot), PIECES, inbox()[slot]) : pin(outbox(slot), PIECES, blocks + slot);
            }
        }
        // Every block also gives a sign of life, whose content nobody uses.
        if constexpr (LINK == Link::CLUSTER) {
            if (int(threadIdx.x) < blocks) shared.arrived[round % 2].send(int(threadIdx.x), &shared.heads[rank], {});
            if (warp_index() == 0) shared.arrived[round % 2].wait(round / 2);
        } else if constexpr (LINK == Link::BOARD) {
            pin(outbox(0), 1, rank);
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
    unsigned round = 0; // the first is an election, so no claim has the tag 0 of a candidate

    __device__ Message *inbox() { return shared.inbox[round % 2]; }

    __device__ static const Message &best_of(const Message *messages, int count)
    {
        return messages[best_lane<T>(lane_index() < count ? messages[lane_index()].from : nobody())];
    }

    __device__ void expect(int pieces)
    {
        if (LINK == Link::CLUSTER && threadIdx.x == 0) shared.arrived[round % 2].expect(pieces * PIECE);
    }

    // Half a warp to each block, a piece to a thread.
    __device__ void send(const Message &message, int pieces, Message &place)
    {
        constexpr int HALF = WARP / 2;
        const int piece = int(threadIdx.x) % HALF;
        if (piece >= pieces) return;
        const uint4 x = reinterpret_cast<const uint4 *>(&message)[piece];
        for (int to = int(threadIdx.x) / HALF; to < blocks; to += int(blockDim.x) / HALF)
            shared.arrived[round % 2].send(to, reinterpret_cast<uint4 *>(&place) + piece, x);
    }

    // Slots below `blocks` are each block's own; those of gather() follow.
    __device__ Note *notes(int slot) { return board + (2 * slot + int(round % 2)) * NOTES_PER_SLOT; }

    __device__ void pin(const Message &message, int pieces, int slot)
    {
        if (int(threadIdx.x) < 2 * pieces)
            write_note(notes(slot) + threadIdx.x, reinterpret_cast<const uint2 *>(&message)[threadIdx.x], round);
    }

    __device__ void read(Message *messages, int count, int pieces, int first_slot)
    {
        if (lane_index() >= 2 * pieces) return;
        for (int i = warp_index(); i < count; i += int(blockDim.x) / WARP)
            reinterpret_cast<uint2 *>(messages + i)[lane_index()] = await_note(notes(first_slot + i) + lane_index(), round);
    }

    __device__ void read_heads()
    {
        for (int i = int(threadIdx.x); i < 2 * blocks; i += int(blockDim.x))
            reinterpret_cast<uint2 *>(shared.heads)[i] = await_note(notes(i / 2) + i % 2, round);
    }

    __device__ int best_block()
    {
        Candidate best = nobody();
        int block = 0;
        for (int i = lane_index(); i < blocks; i += WARP)
            if (beats(shared.heads[i], best)) best = shared.heads[i], block = i;
        return __shfl_sync(ALL_LANES, block, best_lane<T>(best));
    }
};
