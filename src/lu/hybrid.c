#include "executor.h"

void hybrid_factor_leaf(gpu *g, stream_id id, const cpu_team *team, matrix A, pivots p)
{
    const matrix copy = packed_like(A, team->pinned_leaf, 1);
    const pivots found = {team->pinned_pivots + p.first, p.count, p.first, p.no_pivoting};

    gpu_copy(g, id, copy, A);
    gpu_finish(g, id);
    if (has_failed(team->failure)) return;
    cpu_factor_leaf(team, copy, found);
    gpu_copy(g, id, A, copy);
    gpu_copy(g, id, words(p.data, p.count), words(found.data, found.count));
}
