// Division by a pivot: quickly by its reciprocal, or over the whole range.
#pragma once

#include "scalar.cuh"

// Whether reciprocal() is accurate for a T of this magnitude. Not for zero, Inf or NaN.
template <class T> __device__ bool has_safe_reciprocal(Magnitude size)
{
    constexpr int BIAS = IS_SINGLE<T> ? 127 : 1023, SHIFT = IS_SINGLE<T> ? 23 : 20;
    constexpr int REACH = BIAS - 3;
    return unsigned(size.high - ((BIAS - REACH) << SHIFT)) < unsigned(2 * REACH << SHIFT);
}

// Newton steps from the hardware's estimate. Unlike 1 / x they have no branch, so other work can overlap
// them.
__device__ inline float reciprocal(float x)
{
    float r;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(r) : "f"(x));
    return fma(r, fma(-x, r, 1.0F), r);
}
__device__ inline double reciprocal(double x)
{
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const double error = fma(-x, r, 1.0);
    r = fma(r, fma(error, error, error), r);
    return fma(r, fma(-x, r, 1.0), r);
}

// 2^-e, for the largest power 2^e that is at most x, a normal number below half the largest.
__device__ inline float inverse_power(float x)
{
    return __uint_as_float(0x7f000000 - (high_word(x) & 0x7f800000));
}
__device__ inline double inverse_power(double x)
{
    return __hiloint2double(int(0x7fe00000 - (high_word(x) & 0x7ff00000)), 0);
}

// Scaled, so that the squares stay in range.
template <class R> __device__ Complex<R> reciprocal(Complex<R> x)
{
    const R scale = inverse_power(fabs(x.re) + fabs(x.im)), re = x.re * scale, im = x.im * scale;
    const R r = reciprocal(fma(re, re, im * im));
    return {re * scale * r, -im * scale * r};
}

template <class R> __device__ R times(R x, R factor) { return x * factor; }
template <class R> __device__ Complex<R> times(Complex<R> x, R factor)
{
    return {x.re * factor, x.im * factor};
}

template <class R> __device__ bool is_finite(R x) { return isfinite(x); }
template <class R> __device__ bool is_finite(Complex<R> x) { return isfinite(x.re) && isfinite(x.im); }
template <class R> __device__ bool is_infinite(R x) { return isinf(x); }
template <class R> __device__ bool is_infinite(Complex<R> x)
{
    return (isinf(x.re) || isinf(x.im)) && !isnan(x.re) && !isnan(x.im);
}

// Division by any b. One with no safe reciprocal is scaled until it has, and the quotient is then corrected
// once, so that b / b is 1 as in LAPACK. As there, a zero pivot leaves the entries alone.
template <class T> class ScaledDivisor
{
  public:
    __device__ explicit ScaledDivisor(T b)
    {
        const Magnitude size = magnitude(b);
        const bool is_small = size.high < magnitude(Real<T>(1)).high;
        scale = power_of_two<Real<T>>(has_safe_reciprocal<T>(size) ? 0 : is_small ? 64 : -8);
        scaled = times(b, scale);
        inverse = is_infinite(b) ? T{} : reciprocal(scaled);
    }

    __device__ T divide(T a) const
    {
        if (is_zero(scaled)) return a;
        a = times(a, scale);
        const T quotient = a * inverse, corrected = quotient + minus_product(a, quotient, scaled) * inverse;
        return scale != 1 && is_finite(corrected) ? corrected : quotient;
    }

  private:
    Real<T> scale;
    T scaled, inverse;
};

template <class T> __device__ __noinline__ T divide_slowly(T a, T b) { return ScaledDivisor<T>(b).divide(a); }

// For kernels that seldom divide slowly, and would rather not carry that code.
template <class T> struct Divisor {
    T value, inverse;

    __device__ static Divisor of(T x) { return {x, reciprocal(x)}; }
    __device__ bool is_safe() const { return has_safe_reciprocal<T>(magnitude(value)); }
    __device__ T divide(T x) const
    {
        return __builtin_expect(is_safe(), 1) ? x * inverse : divide_slowly(x, value);
    }
};
