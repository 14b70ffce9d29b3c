// A strip of one member in a block's registers: a thread has WIDTH columns of ROWS rows.
//
// Rows never move. A thread knows the position of each in the order of elimination, and only those that
// come later than a pivot row are changed by it.
#pragma once

#include "members.cuh"

template <class T, int ROWS> struct Rows {
    static constexpr int SIZE = sizeof(T);
    static constexpr int WIDTH = 256 / (ROWS * SIZE) < WIDEST_STRIP ? 256 / (ROWS * SIZE) : WIDEST_STRIP;
    static constexpr int STEP = SIZE == 4 ? 8 : (ROWS == 1 ? 64 : 32) / SIZE; // pivots applied together

    // In shared memory. The padding puts the pivot rows in different banks.
    struct alignas(16) Exchange {
        struct alignas(16) {
            T a[WIDTH], l[STEP];
            Divisor<T> diagonal;
            char padding[SIZE == 16 ? 16 : 1];
        } pivot_rows[STEP];
        struct alignas(16) {
            T x[WIDTH];
            char padding;
        } u[STEP];
    };

    T a[ROWS][WIDTH];
    T l[ROWS][STEP];    // multipliers
    int position[ROWS]; // -1 for padding

    __device__ static int row(int i) { return (warp_index() * ROWS + i) * WARP + lane_index(); }

    // At most `count` elements of a row, `step` apart.
    template <int MAX_COUNT>
    __device__ static void read_apart(T (&x)[MAX_COUNT], const T *from, int64_t step, int count)
    {
        STATIC_FOR (int c = 0; c < MAX_COUNT; c++, from += step) x[c] = c < count ? *from : T{};
    }

    template <int MAX_COUNT>
    __device__ static void write_apart(const T (&x)[MAX_COUNT], T *to, int64_t step, int count)
    {
        STATIC_FOR (int c = 0; c < MAX_COUNT; c++, to += step)
            if (c < count) *to = x[c];
    }

    // The same, but a contiguous row goes in wide pieces: the cache takes as long over a piece of any width.
    template <int MAX_COUNT>
    __device__ static void read(T (&x)[MAX_COUNT], const T *from, int64_t step, int count)
    {
        if (is_wide<MAX_COUNT>(from, step, count)) {
            STATIC_FOR (int c = 0; c < MAX_COUNT; c += PER_PIECE) {
                const Piece piece = *reinterpret_cast<const Piece *>(from + c);
                STATIC_FOR (int e = 0; e < PER_PIECE; e++) x[c + e] = piece.x[e];
            }
        } else {
            read_apart(x, from, step, count);
        }
    }

    template <int MAX_COUNT>
    __device__ static void write(const T (&x)[MAX_COUNT], T *to, int64_t step, int count)
    {
        if (is_wide<MAX_COUNT>(to, step, count)) {
            STATIC_FOR (int c = 0; c < MAX_COUNT; c += PER_PIECE) {
                Piece piece;
                STATIC_FOR (int e = 0; e < PER_PIECE; e++) piece.x[e] = x[c + e];
                *reinterpret_cast<Piece *>(to + c) = piece;
            }
        } else {
            write_apart(x, to, step, count);
        }
    }

    // Eliminates with the rows at positions j to j + STEP - 1, in the first `width` columns. Unless the
    // triangle is `unit`, those rows are divided by their `diagonal`s.
    //
    // The first barrier also ends the previous step's reading of u, and the second that of the pivot rows.
    __device__ void apply(Exchange &shared, int j, int width, bool unit = true, Divisor<T> diagonal = {})
    {
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            if (unsigned(position[i] - j) >= STEP) continue;
            auto &mine = shared.pivot_rows[position[i] - j];
            STATIC_FOR (int c = 0; c < WIDTH; c++) mine.a[c] = a[i][c];
            STATIC_FOR (int k = 0; k < STEP; k++) mine.l[k] = l[i][k];
            if (!unit) mine.diagonal = diagonal;
        }
        __syncthreads();
        if (threadIdx.x < WIDTH) solve_column(shared, unit);
        __syncthreads();

        bool any_is_later = false;
        STATIC_FOR (int i = 0; i < ROWS; i++) {
            any_is_later |= position[i] >= j + STEP;
            if (unsigned(position[i] - j) < STEP)
                STATIC_FOR (int c = 0; c < WIDTH; c++) a[i][c] = shared.u[position[i] - j].x[c];
        }
        if (!any_is_later) return;
        STATIC_FOR (int left = 0; left < WIDTH; left += STEP) {
            if (left >= width) break;
            STATIC_FOR (int k = 0; k < STEP; k++)
                STATIC_FOR (int c = left; c < left + STEP; c++) {
                    const T u = shared.u[k].x[c];
                    STATIC_FOR (int i = 0; i < ROWS; i++)
                        subtract_if(ROWS == 1 || position[i] >= j + STEP, a[i][c], l[i][k], u);
                }
        }
    }

  private:
    static constexpr int PER_PIECE = 16 / SIZE;
    struct alignas(16) Piece {
        T x[PER_PIECE];
    };

    template <int MAX_COUNT> __device__ static bool is_wide(const T *start, int64_t step, int count)
    {
        return PER_PIECE > 1 && step == 1 && count >= MAX_COUNT &&
               reinterpret_cast<uintptr_t>(start) % sizeof(Piece) == 0;
    }

    __device__ static void solve_column(Exchange &shared, bool unit)
    {
        T u[STEP];
        STATIC_FOR (int r = 0; r < STEP; r++) {
            const auto &given = shared.pivot_rows[r];
            u[r] = given.a[threadIdx.x];
            STATIC_FOR (int k = 0; k < r; k++) u[r] = minus_product(u[r], given.l[k], u[k]);
            if (!unit) u[r] = given.diagonal.divide(u[r]);
        }
        STATIC_FOR (int r = 0; r < STEP; r++) shared.u[r].x[threadIdx.x] = u[r];
    }
};
