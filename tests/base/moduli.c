/* The tables for products from residues, used as the kernels use them. */
#include "base/moduli.h"
#include "support/suite.h"

__extension__ typedef __int128 int128;

enum { SAMPLES = 200, FRACTION_BITS = 32 + LIMBS * LIMB_BITS, FACTOR_BITS = 26 };

static void for_each_count(void (*check)(dlu_type type, const moduli *all))
{
    const dlu_type types[] = {DLU_F64, DLU_COMPLEX_F64};
    for (int i = 0; i < COUNT(types); i++)
        for (int count = MIN_MODULI; count <= MAX_MODULI; count++) {
            name_case("%c, %d moduli", type_letter(types[i]), count);
            CHECK(moduli_of(types[i], count)->count == count);
            check(types[i], moduli_of(types[i], count));
        }
}

static uint32_t gcd(uint32_t a, uint32_t b) { return b ? gcd(b, a % b) : a; }

static void check_values(dlu_type type, const moduli *all)
{
    long double product = 1;
    for (int i = 0; i < all->count; i++) {
        const uint32_t p = all->of[i].value, root = all->of[i].byte_weights[1][0] & UINT8_MAX;
        CHECK(p > 1 && p <= 256);
        CHECK(!is_complex(type) || (root * root + 1) % p == 0);
        for (int k = 0; k < i; k++) CHECK(gcd(p, all->of[k].value) == 1);
        product *= p;
    }
    CHECK(fabsl(((long double)all->product[0] + all->product[1]) * 0x1p64L / product - 1) <
          16 * LDBL_EPSILON);

    /* Two lines with norms of 2^bits have a product below P / 2, and not needlessly far below. */
    const long double share = exp2l(2.0L * all->bits) / (product / 2);
    CHECK(share < 1 && share > 0.99L);
}

/* The error of a quotient grows with x, so the largest are the hardest. The products are exact in double. */
static void check_reduction(dlu_type type, const moduli *all)
{
    (void)type;
    const uint32_t limit = 1U << 21U, largest_sum = RESIDUE_DEEPEST * 128 * 128;
    CHECK((int64_t)RESIDUE_DEEPEST * UINT8_MAX * UINT8_MAX <= INT32_MAX);
    for (const modulus *m = all->of; m < all->of + all->count; m++) {
        CHECK(m->large_multiple % m->value == 0 && m->large_multiple >= largest_sum);
        CHECK(m->negative == -(float)m->value);
        for (uint32_t i = 0; i < 4 * m->value; i++) {
            const uint32_t x = i % 2 ? i / 2 : limit - i / 2;
            const double quotient = x * (double)m->inverse;
            const int64_t centred = x - llrint(quotient) * m->value;
            CHECK((uint32_t)quotient == x / m->value);
            CHECK(centred >= INT8_MIN && (centred <= INT8_MAX || m->value == 256));
        }
    }
}

/* Congruent to the whole number x, times the root of -1 if it is an imaginary part. */
static int64_t folded(double x, const modulus *m, int part)
{
    int128 bytes = (int128)x + ((int128)1 << 95U);
    int64_t sum = m->bias[part];
    for (unsigned i = 0; i < 4 * WORDS; i++, bytes /= 256)
        sum += (int64_t)(bytes % 256) * (m->byte_weights[part][i / 4] >> (i % 4 * 8) & UINT8_MAX);
    return sum;
}

static int64_t modulo(int128 x, const modulus *m) { return (int64_t)((x % m->value + m->value) % m->value); }

static void check_folding(dlu_type type, const moduli *all)
{
    for (int i = 0; i < SAMPLES; i++) {
        const number parts = random_number(random_bits(1, i, all->count));
        const double x = rint(ldexp(creal(parts) + cimag(parts) * 0x1p-31, i % (int)ceilf(all->bits + 1)));
        for (const modulus *m = all->of; m < all->of + all->count; m++)
            for (int part = 0; part <= is_complex(type); part++)
                CHECK(modulo(folded(x, m, part), m) ==
                      modulo((int128)x * (m->byte_weights[part][0] & UINT8_MAX), m));
    }
}

static int128 as_integer(fraction f)
{
    int128 x = f.top;
    for (int i = 0; i < LIMBS; i++) x = x * (1 << LIMB_BITS) + f.limb[i];
    return x;
}

/* One part of a b over P, from -1/2 to 1/2, in units of 2^-FRACTION_BITS. */
static int128 combined(dlu_type type, const moduli *all, number a, number b, int part)
{
    const int128 one = (int128)1 << FRACTION_BITS;
    int128 sum = one / 2;
    for (const modulus *m = all->of; m < all->of + all->count; m++) {
        const int64_t a_re = folded(creal(a), m, 0), a_im = folded(cimag(a), m, 1);
        const int64_t b_re = folded(creal(b), m, 0), b_im = folded(cimag(b), m, 1);
        const int64_t plus = modulo((a_re + a_im) * (b_re + b_im), m);
        const int64_t minus = is_complex(type) ? modulo((a_re - a_im) * (b_re - b_im), m) : 0;
        sum += (part == 0 ? plus + minus : plus - minus) * as_integer(m->share[part]);
    }
    return (sum % one + one) % one - one / 2;
}

/* x P / 2^FRACTION_BITS - exact. The leading terms cancel, so x is cut into two doubles. */
static double error_of(int128 x, const moduli *all, double exact)
{
    const double high = (double)x, low = (double)(x - (int128)high), scale = ldexp(1, 64 - FRACTION_BITS);
    return fma(high * scale, all->product[0], -exact) +
           (low * all->product[0] + high * all->product[1]) * scale;
}

/* The factors are whole multiples of `unit`, short enough for an exact product in doubles. The first have the
 * largest norms allowed. An error below half of unit^2 would determine the product, and far less is allowed.
 */
static void check_reconstruction(dlu_type type, const moduli *all)
{
    const double largest = exp2((double)all->bits), unit = ldexp(1, (int)ceilf(all->bits) - FACTOR_BITS);
    const double allowed = ldexp(all->product[0], 64 - FRACTION_BITS) * 256 * all->count;
    CHECK(allowed < unit * unit / 2);
    for (int i = 0; i < SAMPLES; i++) {
        number factors[2];
        for (int k = 0; k < COUNT(factors); k++) {
            const number x = (i >= 2   ? 0.7 * random_number(random_bits(2, i, k))
                              : i && k ? -1
                                       : 1) *
                             (largest / unit);
            factors[k] = unit * (trunc(creal(x)) + I * (is_complex(type) ? trunc(cimag(x)) : 0));
        }
        const number exact = factors[0] * factors[1];
        for (int part = 0; part <= is_complex(type); part++) {
            const double error = error_of(combined(type, all, factors[0], factors[1], part), all,
                                          part ? cimag(exact) : creal(exact));
            EXPECT(fabs(error) <= allowed, "sample %d is off by %g, more than %g", i, error, allowed);
        }
    }
}

static void are_coprime_and_large_enough(problem p) { (void)p, for_each_count(check_values); }
static void reduction_is_exact(problem p) { (void)p, for_each_count(check_reduction); }
static void folding_is_exact(problem p) { (void)p, for_each_count(check_folding); }
static void products_are_reconstructed(problem p) { (void)p, for_each_count(check_reconstruction); }

static const test TESTS[] = {
    {"moduli/are_coprime_and_large_enough", are_coprime_and_large_enough, CPU | ONCE},
    {"moduli/reduction_is_exact", reduction_is_exact, CPU | ONCE},
    {"moduli/folding_is_exact", folding_is_exact, CPU | ONCE},
    {"moduli/products_are_reconstructed", products_are_reconstructed, CPU | ONCE}};
REGISTER(TESTS)
