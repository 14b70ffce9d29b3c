// What the batched solves share. Each sees M = op(LU) without its conjugation, and solves M conj(X) = conj(B)
// if there is one. The unit triangle is M's lower one, or the upper one if LU is transposed.
#pragma once

#include "members.cuh"

#include <climits>

template <class T> struct Systems {
    Members<T> M, B;
    batch_pivots p;
    batch_info out;
    bool transposed, conjugated;
    int parts; // of each member's B, for different blocks

    Systems(batch_system s, int parts_of_b)
        : M(s.M), B(s.B), p(s.p), out(s.out), transposed(s.trans != DLU_NO_TRANS),
          conjugated(s.trans == DLU_CONJ_TRANS), parts(parts_of_b)
    {
    }

    // The blocks of one member are neighbours, so that they share its factors in the cache.
    __device__ unsigned block_of_members() const { return blockIdx.x / parts; }
    __device__ int part() const { return int(blockIdx.x % parts); }

    __device__ bool is_unit(bool upper) const { return upper == transposed; }

    // Row i of P B is row `source` of B. These are the rows of B that row i of the solve comes from and goes
    // to.
    __device__ int row_in(int i, int source) const { return transposed ? i : source; }
    __device__ int row_out(int i, int source) const { return transposed ? source : i; }

    // For a whole block: reports the member's info, and returns whether it is 0. If so, source[] is filled.
    // `work` has room for one more entry than there are rows, and is free again afterwards.
    __device__ bool find_info(int *work, uint16_t *source) const
    {
        const int64_t member = block_of_members();
        const View<T> LU = M[member];
        int *pivot = work + 1, found = INT_MAX;
        if (threadIdx.x == 0) *work = INT_MAX;
        __syncthreads();
        for (int i = int(threadIdx.x); i < LU.rows; i += int(blockDim.x)) {
            const unsigned row = unsigned(pivot_list(p, member)[i]) - 1;
            if (is_zero(LU(i, i))) found = min(found, i + 1);
            if (row >= unsigned(LU.rows)) found = -1;
            pivot[i] = int(row);
            source[i] = uint16_t(i);
        }
        if (found != INT_MAX) atomicMin(work, found);
        __syncthreads();

        const int info = *work == INT_MAX ? 0 : *work;
        if (threadIdx.x == 0 && part() == 0) report(out, member, info);
        if (threadIdx.x == 0 && info == 0)
            BATCHED_FOR (int i = 0; i < LU.rows; i++) {
                const int other = pivot[i];
                const uint16_t here = source[i], there = source[other];
                source[i] = there, source[other] = here;
            }
        __syncthreads();
        return info == 0;
    }
};
