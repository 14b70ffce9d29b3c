#include "entries.h"

number random_entries(const problem *p, int64_t i, int64_t j)
{
    return random_number(random_bits(p->seed, i, j));
}

number mild_factors(const problem *p, int64_t i, int64_t j)
{
    const number x = random_entries(p, i, j);
    return i == j ? x + copysign(1, creal(x)) : x * (0.5 / sqrt((double)p->n));
}

/* Each row is one run of ones. Such a matrix is totally unimodular: elimination makes only 0, 1 and -1.
 * Scaling rows by units and powers of two keeps it exact. A few rows, anywhere, are doubled, so that the
 * winners of the ties are not always near the top. */
number tied_entries(const problem *p, int64_t i, int64_t j)
{
    const uint64_t run = random_bits(p->seed, i, 0);
    const int64_t one_end = random_below(run, p->n + 1), other_end = random_below(run >> 32U, p->n + 1);
    if ((j < one_end) == (j < other_end)) return 0;

    static const number units[] = {1, -1, I, -I};
    const uint64_t scaling = random_bits(p->seed, i, 1);
    const double size = random_below(scaling, p->m + 4 * p->n) < 2 * p->n ? 2 : 1;
    return units[(scaling >> 32U) % (is_complex(p->type) ? 4 : 2)] * size *
           (p->context ? *(const double *)p->context : 1);
}

number singular_entries(const problem *p, int64_t i, int64_t j)
{
    return j == p->n / 2 ? 0 : random_entries(p, i, j);
}
