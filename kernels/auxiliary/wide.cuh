// Entries of any type as doubles, scaled by powers of two.
#pragma once

#include "kernels/common/launch.cuh"
#include "launchers.h"

template <class T> using Wide = cuda::std::conditional_t<IS_COMPLEX<T>, Complex<double>, double>;
template <class T> using Narrow = cuda::std::conditional_t<IS_COMPLEX<T>, Complex<float>, float>;

template <class To, class From> __device__ To rounded_to(From x)
{
    if constexpr (IS_COMPLEX<To>)
        return {Real<To>(x.re), Real<To>(x.im)};
    else if constexpr (IS_COMPLEX<From>)
        return To(x.re);
    else
        return To(x);
}

__device__ inline double size_of(double x) { return fabs(x); }
__device__ inline double size_of(Complex<double> x) { return fabs(x.re) + fabs(x.im); }

__device__ __noinline__ inline double shifted_far(double x, int by) { return ldexp(x, by); }

constexpr int EXPONENT_BIAS = 1023;

// Whether 2^by and its inverse are normal numbers.
__device__ inline bool is_near(int by) { return abs(by) < EXPONENT_BIAS; }

template <bool IS_NEAR = false> __device__ double shifted(double x, int by)
{
    return IS_NEAR || is_near(by) ? x * __hiloint2double((by + EXPONENT_BIAS) << 20, 0) : shifted_far(x, by);
}
template <bool IS_NEAR = false> __device__ Complex<double> shifted(Complex<double> x, int by)
{
    return {shifted<IS_NEAR>(x.re, by), shifted<IS_NEAR>(x.im, by)};
}

__device__ inline int shift_at(shifts s, int64_t i) { return s.by ? s.sign * __ldg(s.by + i) : s.shared; }

// An entry before its scaling. Fetching several first keeps their loads clear of the branches that follow.
template <class T> struct Fetched {
    T stored;
    int shift;
    template <bool IS_NEAR = false> __device__ Wide<T> value() const
    {
        return shifted<IS_NEAR>(rounded_to<Wide<T>>(stored), shift);
    }
};

template <class T> struct ScaledView {
    View<T> A;
    shifts rows, cols;
    bool conjugated;

    explicit ScaledView(scaled S) : A(S.A), rows(S.rows), cols(S.cols), conjugated(S.A.conjugated) {}
    __device__ Fetched<T> fetch(int64_t i, int64_t j, int col_shift) const
    {
        return {conjugate_if(conjugated, A(i, j)), shift_at(rows, i) + col_shift};
    }
};
