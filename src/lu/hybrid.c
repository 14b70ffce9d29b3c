#include "hybrid.h"

void hybrid_factor_leaf(gpu *g, lane l, const cpu_team *team, matrix A, pivots p)
{
    const matrix copy = packed_like(A, team->pinned_leaf, 1);
    const pivots found = {team->pinned_pivots + p.first, p.count, p.first, p.fixed};

    gpu_copy(g, l, copy, A);
    gpu_finish(g, l);
    if (has_failed(team->failure)) return;
    cpu_factor_leaf(team, copy, found);
    gpu_copy(g, l, A, copy);
    gpu_copy(g, l, words(p.data, p.count), words(found.data, found.count));
}
