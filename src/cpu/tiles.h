/* How the CPU's passes read a scaled matrix of any type and layout, in doubles and in whole vectors. */
#ifndef DLU_CPU_TILES_H
#define DLU_CPU_TILES_H

#include "base/numbers.h"
#include "base/scaled.h"

#include <stdlib.h>

/* Over a run, and on through the zeros that pad it to whole vectors. */
#define EACH(i, count)                                                                                       \
    for (int64_t lane0 = 0; lane0 < (count); lane0 += LANES)                                                 \
    _Pragma("omp simd") for (int64_t i = lane0; (i) < lane0 + LANES; (i)++)

enum { LANES = 16, RUN = 4 * LANES, EXPONENT_BIAS = 1023, EXPONENT_AT = 52 };

/* A pass cuts S into tiles of RUN x RUN, and reads each by the runs of its storage. */
typedef struct tile {
    scaled runs;      /* column-major */
    int64_t row, col; /* of S, at its corner */
    bool across;      /* the runs are rows of S */
    dlu_type wide;
    const int32_t *shifts; /* of each place in a run, and of its padding */
    int32_t reach;         /* the largest of those, in size */
} tile;

/* The parts lie apart, so that loops over a run fill the CPU's vectors. */
typedef struct run {
    _Alignas(64) double re[RUN], im[RUN];
} run;

INLINED cpu_number entry(dlu_type wide, const run *x, int64_t i)
{
    return __builtin_complex(x->re[i], is_complex(wide) ? x->im[i] : 0);
}

INLINED void set_entry(dlu_type wide, run *x, int64_t i, cpu_number value)
{
    x->re[i] = creal(value);
    if (is_complex(wide)) x->im[i] = cimag(value);
}

INLINED void move_entries(dlu_type wide, run *x, matrix column, dlu_type type, dlu_layout layout, bool reads)
{
    const double sign = column.conjugated ? -1 : 1;
    column.type = type, column.layout = layout, column.conjugated = false;
#pragma omp simd
    for (int64_t i = 0; i < column.rows; i++) {
        if (!reads) put(column, i, 0, entry(wide, x, i));
        if (reads)
            set_entry(wide, x, i,
                      __builtin_complex(creal(get(column, i, 0)), sign * cimag(get(column, i, 0))));
    }
}

/* Between a run and a column, which is real if `wide` is. */
INLINED void move_run(dlu_type wide, run *x, matrix column, bool reads)
{
    if (reads && column.rows % LANES != 0)
        EACH (i, 1) set_entry(wide, x, column.rows / LANES * LANES + i, 0);
    if (row_step(column) != 1)
        move_entries(wide, x, column, column.type, column.layout, reads);
    else if (is_single(column.type))
        move_entries(wide, x, column, narrowed(wide), DLU_COL_MAJOR, reads);
    else
        move_entries(wide, x, column, wide, DLU_COL_MAJOR, reads);
}

INLINED int32_t shift_at(shifts s, int64_t i) { return s.by ? s.sign * s.by[i] : s.shared; }

/* Returns the largest, in size. */
INLINED int32_t spell_out(int32_t *list, shifts s, int64_t count)
{
    int32_t reach = 0;
    for (int64_t i = 0; (s.by || s.shared) && i < count; i++) {
        list[i] = shift_at(s, i);
        reach = (int32_t)imax(reach, abs(list[i]));
    }
    return reach;
}

INLINED void fetch(tile t, int64_t j, run *x)
{
    move_run(t.wide, x, block(t.runs.A, 0, j, t.runs.A.rows, 1), true);
}

typedef union pun {
    double value;
    uint64_t bits;
} pun;

INLINED int32_t exponent_field(double x)
{
    return (int32_t)((pun){.value = x}.bits << 1U >> (EXPONENT_AT + 1U));
}
INLINED double power_of_two(int32_t exponent)
{
    return (pun){.bits = (uint64_t)(exponent + EXPONENT_BIAS) << EXPONENT_AT}.value;
}

INLINED void apply_shifts(tile t, int64_t j, run *x)
{
    const int32_t shared = shift_at(t.runs.cols, j), reach = t.reach + abs(shared);
    if (reach > 0 && reach < EXPONENT_BIAS)
        EACH (i, t.runs.A.rows)
            set_entry(t.wide, x, i, entry(t.wide, x, i) * power_of_two(t.shifts[i] + shared));
    for (int64_t i = 0; reach >= EXPONENT_BIAS && i < t.runs.A.rows; i++) {
        x->re[i] = ldexp(x->re[i], t.shifts[i] + shared);
        if (is_complex(t.wide)) x->im[i] = ldexp(x->im[i], t.shifts[i] + shared);
    }
}

#endif
