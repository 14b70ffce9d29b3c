// Hopper's way to multiply: one thread copies tiles from global memory into a ring of stages in shared
// memory, and warpgroups hand them to the tensor cores.
//
// The operands are packed beforehand as tile.cuh says, so a copy is one run of bytes. Blocks go in pairs
// that share their tiles of B. Each fetches half of those for both, which spares the L2 cache and its power.
#pragma once

#include "kernels/common/cluster.cuh"
#include "kernels/common/launch.cuh"
#include "kernels/gemm/tile.cuh"

constexpr int WARPGROUP = 4 * WARP, GROUP_ROWS = 64, CONSUMERS = 2;
constexpr int THREADS = (CONSUMERS + 1) * WARPGROUP;
constexpr int RING_BYTES = 192 << 10, RING_ALIGNMENT = 1024; // the period of the chunks' places

// What the tensor cores take for a tile: its address, 8 lines to a group, and how its chunks are placed.
__device__ inline uint64_t describe_tile(unsigned address)
{
    constexpr uint64_t UNIT = 16, SWIZZLED = uint64_t(1) << 62;
    return SWIZZLED | (8 * LINE_BYTES / UNIT) << 32 | 1U << 16 | address / UNIT;
}

__device__ inline void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
template <int PENDING> __device__ void await_products()
{
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(PENDING) : "memory");
}

// After await_products, which the compiler does not know to change the sums.
template <int COUNT> __device__ void reread(float (&sums)[COUNT])
{
    STATIC_FOR (float &x : sums) asm volatile("" : "+f"(x)::"memory");
}

template <int COUNT> __device__ void reread(int (&sums)[COUNT])
{
    STATIC_FOR (int &x : sums) asm volatile("" : "+r"(x)::"memory");
}

constexpr int PAIR = 2;
__device__ inline int pair_index() { return int(blockIdx.x / PAIR); }
__device__ inline int rank_in_pair() { return int(blockIdx.x % PAIR); }

__device__ inline bool is_consumer() { return threadIdx.x < CONSUMERS * WARPGROUP; }
__device__ inline bool is_producer() { return threadIdx.x == CONSUMERS * WARPGROUP; }
__device__ inline void give_up_registers() { asm volatile("setmaxnreg.dec.sync.aligned.u32 40;"); }
__device__ inline void take_registers() { asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); }

// Each side walks the ring in order. A stage is filled when its bytes have come, and is free again when every
// consumer warp of the pair has released it.
template <int A_LINES, int B_LINES> class Pipeline
{
  public:
    static constexpr int A_BYTES = A_LINES * LINE_BYTES, B_BYTES = B_LINES * LINE_BYTES;
    static constexpr int STAGES = RING_BYTES / (A_BYTES + B_BYTES);
    struct Tiles {
        uint64_t a, b; // the warpgroup's rows of A, and all of B
    };

    // By all the threads of the block, which has RING_BYTES + RING_ALIGNMENT of dynamic shared memory.
    __device__ Pipeline()
    {
        extern __shared__ char ring_memory[];
        __shared__ ByteBarrier barriers[2][STAGES];
        ring = (shared_address(ring_memory) + RING_ALIGNMENT - 1) / RING_ALIGNMENT * RING_ALIGNMENT;
        filled = barriers[0], freed = barriers[1];
        if (threadIdx.x < STAGES)
            filled[threadIdx.x].initialise(),
                freed[threadIdx.x].initialise(PAIR * CONSUMERS * WARPGROUP / WARP);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        cluster_barrier();
    }

    // No block may leave while the other can still signal to it.
    __device__ ~Pipeline() { cluster_barrier(); }

    // By one thread.
    __device__ void feed(const char *a, const char *b)
    {
        freed[stage].wait_in_block(lap + 1); // a new barrier passes for having ended the lap before the first
        filled[stage].expect(A_BYTES + B_BYTES);
        filled[stage].copy(address(), a, A_BYTES);
        const int share = rank_in_pair() * (B_BYTES / PAIR);
        filled[stage].copy_to_pair(address() + A_BYTES + share, b + share, B_BYTES / PAIR);
        advance();
    }

    __device__ Tiles take()
    {
        filled[stage].wait_in_block(lap);
        const unsigned group = __shfl_sync(ALL_LANES, threadIdx.x / WARPGROUP, 0); // known to be uniform
        const Tiles tiles = {describe_tile(address() + group * GROUP_ROWS * LINE_BYTES),
                             describe_tile(address() + A_BYTES)};
        advance();
        return tiles;
    }

    // The stage that was taken `ago` before the latest.
    __device__ void release(int ago)
    {
        if (lane_index() < PAIR) freed[stage - 1 - ago + (stage <= ago ? STAGES : 0)].arrive_in(lane_index());
    }

  private:
    ByteBarrier *filled, *freed;
    unsigned ring, lap = 0;
    int stage = 0;

    __device__ unsigned address() const { return ring + stage * (A_BYTES + B_BYTES); }
    __device__ void advance()
    {
        if (++stage == STAGES) stage = 0, lap++;
    }
};

template <class... Parameters, class... Arguments>
cudaError_t launch_pipeline(void (*kernel)(Parameters...), int64_t pairs, queue q, Arguments... arguments)
{
    return launch_with_shared(kernel, PAIR * pairs, THREADS, RING_BYTES + RING_ALIGNMENT, q, arguments...);
}

// The operands of an instruction on 64 sums, of the constraint c.
#define SUMS_4(c, d, i) c(d[i]), c(d[(i) + 1]), c(d[(i) + 2]), c(d[(i) + 3])
#define SUMS_16(c, d, i) SUMS_4(c, d, i), SUMS_4(c, d, (i) + 4), SUMS_4(c, d, (i) + 8), SUMS_4(c, d, (i) + 12)
#define SUMS_64(c, d, i)                                                                                     \
    SUMS_16(c, d, i), SUMS_16(c, d, (i) + 16), SUMS_16(c, d, (i) + 32), SUMS_16(c, d, (i) + 48)
#define FIRST_64_OPERANDS                                                                                    \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, "   \
    "%22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, "   \
    "%42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, "   \
    "%62, %63"
