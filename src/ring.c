#include "ring.h"

#include "cpu.h"
#include "host_tuning.h"

typedef struct shared_copy {
    matrix to, from; /* column-major */
    void (*copy)(matrix to, matrix from);
} shared_copy;

static matrix share_of(matrix A, int member, int members)
{
    const bool by_runs = A.cols >= 4 * members;
    const int64_t length = by_runs ? A.cols : A.rows;
    const int64_t first = length * member / members, count = length * (member + 1) / members - first;
    return by_runs ? block(A, 0, first, A.rows, count) : block(A, first, 0, count, A.cols);
}

static void copy_share(const void *context, int member, int members)
{
    const shared_copy *c = context;
    c->copy(share_of(c->to, member, members), share_of(c->from, member, members));
}

static void copy_with_crew(const ring *r, matrix to, matrix from, bool past_cache)
{
    const shared_copy c = {to, from, past_cache ? cpu_copy_past_cache : cpu_copy};
    if (!has_failed(r->failure)) run_crew(r->crew, (int)copy_threads(to, crew_size(r->crew)), copy_share, &c);
}

static lane lane_of(int slot) { return (lane)(COPY_LANE_0 + slot); }

static matrix in_place_of(const ring *r, char *places, int slot, matrix piece)
{
    return packed_like(piece, places + slot * r->slot_bytes, 1);
}

static void vacate(ring *r, int slot)
{
    const matrix to = r->destination[slot];
    if (!r->in_flight[slot]) return;
    gpu_finish(r->gpu, lane_of(slot));
    if (!is_empty(to))
        copy_with_crew(r, to, in_place_of(r, r->slots, slot, to), pays_to_bypass_cache(r->slot_bytes));
    r->in_flight[slot] = false;
    r->destination[slot] = (matrix){0};
}

static void move_piece(ring *r, matrix host, matrix device, memory_kind kind, bool downloads)
{
    const int slot = r->next;
    const lane l = lane_of(slot);
    const bool staged = kind == PAGEABLE, turns = host.layout != device.layout;
    const matrix near = staged ? in_place_of(r, r->slots, slot, host) : host;
    const matrix far = turns ? in_place_of(r, r->landings, slot, host) : device;

    r->next = (slot + 1) % COPY_LANES;
    if (staged) vacate(r, slot);
    r->in_flight[slot] = true;
    if (downloads) {
        if (turns) gpu_change_layout(r->gpu, l, far, device);
        gpu_copy(r->gpu, l, near, far);
        if (staged) r->destination[slot] = host;
    } else {
        if (staged) copy_with_crew(r, near, host, false);
        gpu_copy(r->gpu, l, far, near);
        if (turns) gpu_change_layout(r->gpu, l, device, far);
    }
}

static void move(ring *r, matrix host, matrix device, memory_kind kind, bool downloads)
{
    if (is_empty(host)) return;
    if (host.layout == DLU_ROW_MAJOR) host = transposed(host), device = transposed(device);
    const int64_t capacity = r->slot_bytes / element_bytes(host.type);
    const int64_t height = least(host.rows, capacity), width = capacity / height;
    for (int64_t j = 0; j < host.cols; j += width)
        for (int64_t i = 0; i < host.rows; i += height) {
            const int64_t rows = least(height, host.rows - i), cols = least(width, host.cols - j);
            move_piece(r, block(host, i, j, rows, cols), block(device, i, j, rows, cols), kind, downloads);
        }
}

void ring_upload(ring *r, matrix device, matrix host, memory_kind kind)
{
    move(r, host, device, kind, false);
}
void ring_download(ring *r, matrix host, matrix device, memory_kind kind)
{
    move(r, host, device, kind, true);
}

void ring_follow(ring *r)
{
    for (int slot = 0; slot < COPY_LANES; slot++) gpu_wait(r->gpu, lane_of(slot), MAIN_LANE);
}

void ring_join(ring *r)
{
    for (int slot = 0; slot < COPY_LANES; slot++)
        if (r->in_flight[slot]) gpu_wait(r->gpu, MAIN_LANE, lane_of(slot));
}

void ring_finish(ring *r)
{
    for (int i = 0; i < COPY_LANES; i++) vacate(r, (r->next + i) % COPY_LANES);
}

void ring_copy(ring *r, matrix to, matrix from, bool downloads)
{
    gpu_finish(r->gpu, MAIN_LANE); /* its work may use either matrix */
    move(r, downloads ? to : from, downloads ? from : to, PAGEABLE, downloads);
    ring_finish(r);
}
