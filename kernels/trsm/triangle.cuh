// What the two substitution kernels share. Both see a lower triangle, cut into groups of 8 rows, and have the
// lanes of a warp in 8 quads of 4.
#pragma once

#include "kernels/common/tensor.cuh"

// T X = B. An upper triangle is read backwards, and a conjugated one is solved as T conj(X) = conj(B).
template <class T> struct System {
    View<T> triangle, B;
    bool unit, conjugated;
    const int32_t *device_info;

    System(queue q, ::triangle given, matrix right)
        : triangle(given.square), B(right), unit(given.unit), conjugated(given.square.conjugated),
          device_info(q.device_info)
    {
        if (!given.upper) return;
        triangle.data += (B.rows - 1) * (triangle.row_step + triangle.col_step);
        B.data += (B.rows - 1) * B.row_step;
        triangle.row_step *= -1, triangle.col_step *= -1, B.row_step *= -1;
    }

    // Past the edges, B is zero.
    __device__ T b(int i, int64_t j) const { return B.holds(i, j) ? conjugate_if(conjugated, B(i, j)) : T{}; }
    __device__ void put_x(int i, int64_t j, T x) const
    {
        if (B.holds(i, j)) B(i, j) = conjugate_if(conjugated, x);
    }
};

// COLUMNS columns through a group's own triangle t(i, j), whose diagonal has the reciprocals inverse(j) if
// they are `safe`.
template <class T, int COLUMNS, class Entry, class Inverse>
__device__ void solve_corner(T (&x)[COLUMNS][GROUP], Entry t, Inverse inverse, bool unit, bool safe)
{
    const auto solve = [&](auto divide) {
        STATIC_FOR (int j = 0; j < GROUP; j++) {
            divide(j);
            STATIC_FOR (int i = j + 1; i < GROUP; i++)
                STATIC_FOR (auto &y : x) y[i] = minus_product(y[i], t(i, j), y[j]);
        }
    };
    if (unit)
        solve([](int) {});
    else if (safe)
        solve([&](int j) {
            const T r = inverse(j);
            STATIC_FOR (auto &y : x) y[j] = y[j] * r;
        });
    else
        solve([&](int j) {
            STATIC_FOR (auto &y : x) y[j] = divide_slowly(y[j], t(j, j));
        });
}
