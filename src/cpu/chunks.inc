/* Arithmetic on short vectors of one type, for the files that each_type.inc includes. */
#define LANES (CHUNK_BYTES / (int)sizeof(REAL) / PARTS)
#define FIRST_LANES(count) _Pragma("omp simd") for (int i = 0; i < (count); i++)
#define EACH_LANE FIRST_LANES(LANES)
#define ROLLED _Pragma("GCC unroll 2") /* unrolled whole, a reduction would stay scalar */
#define UNROLLED _Pragma("GCC unroll 8")
#define IM (PARTS - 1)
#define scalar TYPED(scalar)
#define chunk TYPED(chunk)

typedef struct scalar {
    REAL part[PARTS];
} scalar;

/* Real and imaginary parts lie apart, so that complex arithmetic needs no shuffles. */
typedef struct chunk {
    _Alignas(CHUNK_BYTES / 2) REAL part[PARTS][LANES];
} chunk;

INLINED scalar TYPED(scalar_at)(const REAL *lane)
{
    scalar x;
    for (int k = 0; k < PARTS; k++) x.part[k] = lane[k * LANES];
    return x;
}

/* Element i of a run of chunks that are `step` apart. */
INLINED scalar TYPED(get)(const chunk *run, int64_t step, uint64_t i)
{
    return TYPED(scalar_at)((const REAL *)&run[(int64_t)(i / LANES) * step] + i % LANES);
}

INLINED void TYPED(put)(chunk *run, int64_t step, uint64_t i, scalar x)
{
    for (int k = 0; k < PARTS; k++) run[(int64_t)(i / LANES) * step].part[k][i % LANES] = x.part[k];
}

/* y -= x a, in y's first lanes. x may begin at any lane of its chunk. */
INLINED void TYPED(subtract_lanes)(chunk *restrict y, const REAL *restrict x, scalar a, int lanes)
{
    FIRST_LANES(lanes)
    {
        y->part[0][i] -= x[i] * a.part[0];
        if (PARTS == 1) continue;
        y->part[0][i] += x[IM * LANES + i] * a.part[IM];
        y->part[IM][i] -= x[i] * a.part[IM];
        y->part[IM][i] -= x[IM * LANES + i] * a.part[0];
    }
}

INLINED void TYPED(subtract)(chunk *y, const chunk *x, scalar a)
{
    TYPED(subtract_lanes)(y, (const REAL *)x, a, LANES);
}

/* Assigning a whole chunk would take a slow string instruction on some CPUs. */
INLINED void TYPED(clear_lanes)(chunk *y, int lanes)
{
    for (int k = 0; k < PARTS; k++) FIRST_LANES(lanes) y->part[k][i] = 0;
}

INLINED cpu_number TYPED(widen)(scalar x)
{
    const union {
        double parts[2];
        cpu_number whole;
    } wide = {{x.part[0], PARTS == 1 ? 0 : x.part[IM]}};
    return wide.whole;
}

INLINED scalar TYPED(narrow)(cpu_number wide)
{
    const double parts[] = {creal(wide), cimag(wide)};
    scalar x;
    for (int k = 0; k < PARTS; k++) x.part[k] = (REAL)parts[k]; /* NOLINT(readability-redundant-casting) */
    return x;
}

INLINED void TYPED(scale)(chunk *y, const chunk *x, scalar a)
{
    EACH_LANE
    {
        const REAL re = x->part[0][i], im = x->part[IM][i];
        y->part[IM][i] = re * a.part[IM] + im * a.part[0];
        y->part[0][i] = PARTS == 1 ? re * a.part[0] : re * a.part[0] - im * a.part[IM];
    }
}
