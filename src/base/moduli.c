#include "moduli.h"

#include <math.h>
#include <pthread.h>

/* Pairwise coprime. Every prime factor of the second list is 1 modulo 4, so -1 has a square root. */
static const uint32_t VALUES[2][MAX_MODULI] = {
    {256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199, 197, 193, 191, 181, 179, 173},
    {241, 233, 229, 221, 205, 197, 193, 181, 173, 157, 149, 137, 113, 109, 101, 97, 89, 73, 61, 53}};

typedef struct double_double {
    double high, low;
} double_double;

static double_double product_of(dlu_type type, int count)
{
    double_double x = {1, 0};
    for (int i = 0; i < count; i++) {
        const double p = VALUES[is_complex(type)][i], high = x.high * p;
        x = (double_double){high, fma(x.high, p, -high) + x.low * p};
    }
    return x;
}

static uint32_t inverse(uint32_t x, uint32_t p)
{
    uint32_t y = 1;
    for (uint32_t product = x % p; product != 1; y++) product += x % p, product -= product >= p ? p : 0;
    return y;
}

static uint32_t root_of_minus_one(uint32_t p)
{
    uint32_t root = 1;
    while (root * root % p != p - 1) root++;
    return root;
}

/* The nearest whole number to *remainder 2^bits / p. What is left of it stays in *remainder. */
static int64_t next_digit(int64_t *remainder, int bits, int64_t p)
{
    const int64_t scaled = *remainder * (INT64_C(1) << bits), digit = llround((double)scaled / (double)p);
    *remainder = scaled - digit * p;
    return digit;
}

static fraction fraction_of(int64_t numerator, int64_t p)
{
    fraction x = {.top = (uint32_t)next_digit(&numerator, 32, p)};
    for (int i = 0; i < LIMBS; i++) x.limb[i] = (int32_t)next_digit(&numerator, LIMB_BITS, p);
    return x;
}

/* For a part of a number that enters a plane times `factor`, and leaves the planes times `divisor`. */
static void tabulate_part(modulus *m, int part, uint32_t factor, uint32_t divisor)
{
    const uint32_t p = m->value;
    for (int byte = 0; byte < 4 * WORDS; byte++, factor = factor * 256 % p) {
        m->byte_weights[part][byte / 4] |= factor << (byte % 4 * 8);
        m->bias[part] = p - factor * 128 % p;
    }
    m->share[part] = fraction_of(inverse(divisor, p), p);
}

static moduli make_moduli(dlu_type type, int count)
{
    const uint32_t *values = VALUES[is_complex(type)];
    const double_double product = product_of(type, count);
    const double margin = 1.0 / 256; /* for the rounding of the norms and of the entries */
    moduli all = {count, (float)(log2(product.high / 2) / 2 - margin),
                  .product = {product.high * 0x1p-64, product.low * 0x1p-64}};
    for (int i = 0; i < count; i++) {
        const uint32_t p = values[i];
        uint32_t others = 1;
        for (int k = 0; k < count; k++) others = k == i ? others : others * values[k] % p;

        modulus *m = &all.of[i];
        m->value = p;
        m->negative = -(float)p;
        m->inverse = nextafterf(1 / (float)p, 1);
        m->large_multiple = (uint32_t)round_up(1 << 27, p);
        tabulate_part(m, 0, 1, is_complex(type) ? 2 * others : others);
        if (is_complex(type)) tabulate_part(m, 1, root_of_minus_one(p), 2 * root_of_minus_one(p) * others);
    }
    return all;
}

static moduli tables[2][MAX_MODULI - MIN_MODULI + 1];

static void make_tables(void)
{
    for (int count = MIN_MODULI; count <= MAX_MODULI; count++) {
        tables[false][count - MIN_MODULI] = make_moduli(DLU_F64, count);
        tables[true][count - MIN_MODULI] = make_moduli(DLU_COMPLEX_F64, count);
    }
}

const moduli *moduli_of(dlu_type type, int count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_tables);
    return &tables[is_complex(type)][count - MIN_MODULI];
}
