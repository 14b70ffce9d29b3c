// What the kernels of a product from residues (moduli.h) share.
#pragma once

#include "kernels/common/launch.cuh"

// For x from 0 to 2^29.
__device__ inline unsigned residue(unsigned x, const modulus &m)
{
    return x - (__umulhi(x, m.reciprocal) >> (RECIPROCAL_SHIFT - 32)) * m.value;
}

__device__ inline unsigned residue_of_sum(int sum, const modulus &m)
{
    return residue(sum + m.large_multiple, m);
}

__device__ inline unsigned low_bytes(unsigned a, unsigned b, unsigned c, unsigned d)
{
    return __byte_perm(__byte_perm(a, b, 0x40), __byte_perm(c, d, 0x40), 0x5410);
}

// Word w of a column of residues holds this row, the next, and the two that are 8 further down. That is how
// the tensor cores leave them, so that a thread can store four words at once.
__device__ inline int64_t first_row_in_word(int64_t w) { return w / 16 * 64 + w % 4 * 16 + w / 4 % 4 * 2; }
__device__ inline int row_in_word(int byte) { return byte / 2 * 8 + byte % 2; }
