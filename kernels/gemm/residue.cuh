// What the kernels of a product from residues (moduli.h) share.
#pragma once

#include "kernels/common/launch.cuh"

// For x below 2^21: from 0 up, or else the residue nearest to 0. Read as a subnormal number, x is divided and
// rounded by one multiplication.
template <bool IS_SIGNED> __device__ unsigned residue(unsigned x, const modulus &m)
{
    unsigned quotient = 0;
    if (IS_SIGNED) {
        asm("mul.rn.f32 %0, %1, %2;" : "=r"(quotient) : "r"(x), "f"(m.inverse));
        return x - quotient * m.value;
    }
    asm("mul.rz.f32 %0, %1, %2;" : "=r"(quotient) : "r"(x), "f"(m.inverse));
    asm("fma.rn.f32 %0, %1, %2, %0;" : "+r"(x) : "r"(quotient), "f"(m.negative));
    return x;
}

__device__ inline unsigned residue_of_sum(unsigned sum, const modulus &m)
{
    return residue<false>(__dp4a(sum, m.byte_weights[0][0], 0U), m);
}

__device__ inline unsigned low_bytes(unsigned a, unsigned b, unsigned c, unsigned d)
{
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

// Word w of a column of residues holds this row, the next, and the two that are 8 further down. That is how
// the tensor cores leave them, so that a thread can store four words at once.
__device__ inline int64_t first_row_in_word(int64_t w) { return w / 16 * 64 + w % 4 * 16 + w / 4 % 4 * 2; }
__device__ inline int row_in_word(int byte) { return byte / 2 * 8 + byte % 2; }
