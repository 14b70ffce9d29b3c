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

// For the exponent of a normal number.
template <class Real> __device__ Real power_of_two(int exponent)
{
    if constexpr (sizeof(Real) == sizeof(float))
        return __int_as_float((exponent + 127) << 23);
    else
        return __hiloint2double((exponent + 1023) * (1 << 20), 0);
}
