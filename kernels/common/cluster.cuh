// Hopper's stores into shared memory, from another block or from global memory, counted by a barrier there.
#pragma once

#if __CUDA_ARCH__ >= 900 || !defined(__CUDA_ARCH__)

__device__ inline unsigned shared_address(const void *pointer)
{
    return unsigned(__cvta_generic_to_shared(pointer));
}

__device__ inline unsigned address_in_block(const void *pointer, int rank)
{
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(address) : "r"(shared_address(pointer)), "r"(rank));
    return address;
}

__device__ inline void cluster_barrier()
{
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

// A phase ends when the arrivals and the expected bytes have come, in either order. expect() is an arrival.
struct ByteBarrier {
    unsigned long long state;

    __device__ void initialise(int arrivals = 1)
    {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], %1; fence.mbarrier_init.release.cluster;" ::"r"(
                         shared_address(this)),
                     "r"(arrivals)
                     : "memory");
    }
    __device__ void arrive()
    {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(this)) : "memory");
    }
    // On the copy of this barrier in block `rank`. It orders nothing beyond this block.
    __device__ void arrive_in(int rank)
    {
        asm volatile("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(address_in_block(this, rank))
                     : "memory");
    }
    __device__ void expect(int bytes)
    {
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
                     "r"(bytes)
                     : "memory");
    }
    // By whole warps. The vote makes the branch uniform, which spares the code after it a check for that.
    __device__ void wait(unsigned phase)
    {
        asm volatile("{ .reg .pred done; again:\n"
                     "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 done, [%0], %1;\n"
                     "vote.sync.all.pred done, done, -1; @!done bra.uni again; }" ::"r"(shared_address(this)),
                     "r"(phase & 1)
                     : "memory");
    }
    __device__ void wait_in_block(unsigned phase)
    {
        asm volatile("{ .reg .pred done; again:\n"
                     "mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                     "@!done bra again; }" ::"r"(shared_address(this)),
                     "r"(phase & 1)
                     : "memory");
    }
    __device__ void copy(unsigned to, const void *from, int bytes)
    {
        asm volatile(
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                to),
            "l"(from), "r"(bytes), "r"(shared_address(this))
            : "memory");
    }
    // To the same place in blocks 0 and 1, each counting on its own copy of this barrier.
    __device__ void copy_to_pair(unsigned to, const void *from, int bytes)
    {
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                     "[%0], [%1], %2, [%3], %4;" ::"r"(to),
                     "l"(from), "r"(bytes), "r"(shared_address(this)), "h"(uint16_t(3))
                     : "memory");
    }
    // Stores at the address that `place` has in block `rank`, and counts on that block's copy of this
    // barrier.
    __device__ void send(int rank, void *place, uint4 x)
    {
        asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, "
                     "%4}, [%5];" ::"r"(address_in_block(place, rank)),
                     "r"(x.x), "r"(x.y), "r"(x.z), "r"(x.w), "r"(address_in_block(this, rank))
                     : "memory");
    }
};

#else

// Never reached: inspect_kernels reports no clusters for this code.
__device__ inline void cluster_barrier() {}
struct ByteBarrier {
    unsigned long long state;
    __device__ void initialise() {}
    __device__ void expect(int) {}
    __device__ void wait(unsigned) {}
    __device__ void send(int, void *, uint4) {}
};

#endif
