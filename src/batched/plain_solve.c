#include "plain_solve.h"

#include "cpu.h"

#include <complex.h>

typedef struct parts {
    double re, im;
} parts;

INLINED parts parts_at(dlu_type type, const void *at)
{
    const float *singles = at;
    const double *doubles = at;
    if (is_single(type)) return (parts){singles[0], is_complex(type) ? singles[1] : 0};
    return (parts){doubles[0], is_complex(type) ? doubles[1] : 0};
}

INLINED void set_parts(dlu_type type, void *at, parts x)
{
    for (int i = 0; i <= is_complex(type); i++)
        if (is_single(type))
            ((float *)at)[i] = (float)(i ? x.im : x.re);
        else
            ((double *)at)[i] = i ? x.im : x.re;
}

INLINED parts over(dlu_type type, parts x, parts y)
{
    if (!is_complex(type)) return (parts){x.re / y.re, 0};
    const cpu_number q = cpu_quotient(type, __builtin_complex(x.re, x.im), __builtin_complex(y.re, y.im));
    return (parts){creal(q), cimag(q)};
}

INLINED void solve_column(dlu_type type, triangle T, matrix x)
{
    const int64_t n = x.rows, down_x = row_step(x) * element_bytes(type),
                  down_t = row_step(T.square) * element_bytes(type);
    const double sign = T.square.conjugated ? -1 : 1;
    for (int64_t done = 0; done < n; done++) {
        const int64_t j = T.upper ? n - 1 - done : done;
        const char *column = element(T.square, 0, j);
        if (!T.unit) {
            const parts d = parts_at(type, column + j * down_t);
            set_parts(type, x.data + j * down_x,
                      over(type, parts_at(type, x.data + j * down_x), (parts){d.re, sign * d.im}));
        }
        const parts known = parts_at(type, x.data + j * down_x);
        for (int64_t i = T.upper ? 0 : j + 1; i < (T.upper ? j : n); i++) {
            const parts t = parts_at(type, column + i * down_t);
            parts y = parts_at(type, x.data + i * down_x);
            y.re -= t.re * known.re - (is_complex(type) ? sign * t.im * known.im : 0);
            y.im -= t.re * known.im + sign * t.im * known.re;
            set_parts(type, x.data + i * down_x, y);
        }
    }
}

void substitute_plainly(void *context, worker w, triangle T, matrix B)
{
    (void)context, (void)w;
    for (int64_t j = 0; j < B.cols; j++) {
        const matrix x = block(B, 0, j, B.rows, 1);
        switch (B.type) {
        case DLU_F32: solve_column(DLU_F32, T, x); break;
        case DLU_F64: solve_column(DLU_F64, T, x); break;
        case DLU_COMPLEX_F32: solve_column(DLU_COMPLEX_F32, T, x); break;
        case DLU_COMPLEX_F64: solve_column(DLU_COMPLEX_F64, T, x); break;
        }
    }
}
