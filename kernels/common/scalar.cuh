// Arithmetic on the four element types.
#pragma once

#include <cuda/std/type_traits>

template <class R> struct alignas(2 * sizeof(R)) Complex {
    R re, im;
};

template <class T> struct Parts {
    using Real = T;
};
template <class R> struct Parts<Complex<R>> {
    using Real = R;
};
template <class T> using Real = typename Parts<T>::Real;
template <class T> constexpr bool IS_COMPLEX = sizeof(T) != sizeof(Real<T>);
template <class T> constexpr bool IS_SINGLE = sizeof(Real<T>) == sizeof(float);
template <class T> constexpr int PARTS = IS_COMPLEX<T> ? 2 : 1;

template <class T> __device__ Real<T> &part_of(T &x, int part)
{
    return reinterpret_cast<Real<T> *>(&x)[part];
}

template <class R> __device__ Complex<R> operator+(Complex<R> a, Complex<R> b)
{
    return {a.re + b.re, a.im + b.im};
}
template <class R> __device__ Complex<R> operator*(Complex<R> a, Complex<R> b)
{
    return {fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
}

// Not T{x}: in a conditional expression, nvcc 13.0 leaves the imaginary part of that undefined.
template <class T> __device__ T from_real(Real<T> x)
{
    if constexpr (IS_COMPLEX<T>)
        return {x, 0};
    else
        return x;
}

// c - a b
template <class R> __device__ R minus_product(R c, R a, R b) { return fma(-a, b, c); }
template <class R> __device__ Complex<R> minus_product(Complex<R> c, Complex<R> a, Complex<R> b)
{
    return {fma(a.im, b.im, fma(-a.re, b.re, c.re)), fma(-a.im, b.re, fma(-a.re, b.im, c.im))};
}

template <class R> __device__ R conjugate_if(bool, R x) { return x; }
template <class R> __device__ Complex<R> conjugate_if(bool flip, Complex<R> x)
{
    return {x.re, flip ? -x.im : x.im};
}

template <class R> __device__ bool is_zero(R x) { return x == 0; }
template <class R> __device__ bool is_zero(Complex<R> x) { return x.re == 0 && x.im == 0; }

// Makes the compiler compute x by here. It would rather wait until x is needed, on the critical path.
__device__ inline void compute_now(unsigned &x) { asm volatile("" : "+r"(x)); }

// The word that holds the sign and the exponent.
__device__ inline unsigned high_word(float x) { return __float_as_uint(x); }
__device__ inline unsigned high_word(double x) { return __double2hiint(x); }
__device__ inline unsigned low_word(float) { return 0; }
__device__ inline unsigned low_word(double x) { return __double2loint(x); }

// The bits of |x|, or of |re| + |im| as IZAMAX has it. They order as the numbers do, with NaN above Inf.
struct alignas(8) Magnitude {
    int high;
    unsigned low;
};
template <class R> __device__ Magnitude magnitude(R x)
{
    return {int(high_word(x) & 0x7fffffff), low_word(x)};
}
template <class R> __device__ Magnitude magnitude(Complex<R> x) { return magnitude(fabs(x.re) + fabs(x.im)); }

// Whether reciprocal() is accurate for a T of this magnitude. Not for zero, Inf or NaN.
template <class T> __device__ bool has_safe_reciprocal(Magnitude size)
{
    constexpr int BIAS = IS_SINGLE<T> ? 127 : 1023, SHIFT = IS_SINGLE<T> ? 23 : 20;
    constexpr int REACH = (IS_COMPLEX<T> ? BIAS / 2 : BIAS) - 3; // the complex formula squares its argument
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
template <class R> __device__ Complex<R> reciprocal(Complex<R> x)
{
    const R r = reciprocal(fma(x.re, x.re, x.im * x.im));
    return {x.re * r, -x.im * r};
}

// a / b over the whole range, for divisors with no safe reciprocal. As in LAPACK, a zero pivot leaves a
// alone.
template <class R> __device__ __noinline__ R divide_slowly(R a, R b) { return is_zero(b) ? a : a / b; }
template <class R> __device__ __noinline__ Complex<R> divide_slowly(Complex<R> a, Complex<R> b)
{
    if (is_zero(b)) return a;
    if (isinf(b.re) || isinf(b.im)) return isnan(b.re) || isnan(b.im) ? a * b : a * Complex<R>{};
    int up, down;
    frexp(fmax(fabs(a.re), fabs(a.im)), &up);
    frexp(fmax(fabs(b.re), fabs(b.im)), &down);
    a = {ldexp(a.re, -up), ldexp(a.im, -up)};
    b = {ldexp(b.re, -down), ldexp(b.im, -down)};
    const R norm = (b * conjugate_if(true, b)).re;
    a = a * conjugate_if(true, b);
    return {ldexp(a.re / norm, up - down), ldexp(a.im / norm, up - down)};
}

// For the exponent of a normal number.
template <class Real> __device__ Real power_of_two(int exponent)
{
    if constexpr (sizeof(Real) == sizeof(float))
        return __int_as_float((exponent + 127) << 23);
    else
        return __hiloint2double((exponent + 1023) * (1 << 20), 0);
}
