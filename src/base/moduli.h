/* A double-precision product from 8-bit integers (Ozaki's scheme II).
 *
 * Each line of an operand (a row of A or a column of B) is scaled by a power of two and rounded to integers,
 * with a 2-norm of at most 2^bits. Their product is below P / 2, where P is the product of the moduli, so its
 * residues determine it. Each modulus takes one exact product of bytes, a *plane*. In the complex types -1
 * has a root r for every modulus, and it takes two planes: re + r im, and re - r im. */
#ifndef DLU_BASE_MODULI_H
#define DLU_BASE_MODULI_H

#include "matrix.h"

enum {
    MIN_MODULI = 15,
    MAX_MODULI = 20,
    LIMBS = 3,                /* of a fraction */
    LIMB_BITS = 18,           /* so that a sum over all the moduli fits a word */
    WORDS = 3,                /* of an integer */
    RESIDUE_TILE = 256,       /* lines, to which an operand is padded */
    RESIDUE_DEPTH_STEP = 128, /* and likewise its depth */
    RESIDUE_DEEPEST = 8192,   /* so that signed sums stay within 2^27 */
};

/* top / 2^32, and signed corrections that are each LIMB_BITS further down. */
typedef struct fraction {
    uint32_t top;
    int32_t limb[LIMBS];
} fraction;

typedef struct modulus {
    uint32_t value;
    float inverse, negative; /* 1 / value, rounded up, and -value */
    uint32_t large_multiple; /* from 2^27 up, to make sums positive */

    /* For the real and the imaginary part. */
    uint32_t byte_weights[2][WORDS]; /* the residues of 256^i, and of r 256^i, a byte each */
    uint32_t bias[2];                /* cancels the 2^95 that makes an integer positive */
    fraction share[2];               /* what a residue of 1 adds to the product over P, modulo 1 */
} modulus;

typedef struct moduli {
    int count;
    float bits;
    double product[2]; /* their sum is P / 2^64. One double would give every entry the same error */
    modulus of[MAX_MODULI];
} moduli;

/* The bits that a line's integers need beyond a double's, because its entries differ in size. Its real and
 * its imaginary parts count apart, so that a tiny part keeps its digits. A part of zeros needs none. */
typedef struct unevenness {
    float of_better_part, of_worse_part;
} unevenness;

/* The tables of the first `count` moduli, from MIN_MODULI to MAX_MODULI. They are made once. */
const moduli *moduli_of(dlu_type type, int count);

/* The planes of an operand, or of the product. With `tiled`, they are laid out for the kernel for Hopper, and
 * a product's residues are bytes. If not, they are column-major with a line to a column, for cuBLAS, and a
 * product is 32-bit sums. */
typedef struct planes {
    char *data;
    int64_t length, lines; /* with padding; the product's lines are C's columns */
    bool tiled;
} planes;

#endif
