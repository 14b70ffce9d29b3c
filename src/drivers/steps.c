#include "steps.h"

#include "lu/getrs.h"
#include "tuning/careful.h"
#include "tuning/host.h"

/* Of one of the caller's arrays, or of a buffer on the host. */
static memory_kind kind_of(const context *c, matrix A)
{
    return c->involves_gpu ? kind_of_array(c, A.data, span_bytes(A)) : PAGEABLE;
}

matrix take_matrix(arena *a, dlu_type type, dlu_layout layout, int64_t rows, int64_t cols)
{
    return take_like(a, (matrix){.rows = rows, .cols = cols, .type = type, .layout = layout});
}

matrix take_if_needed(const context *c, arena *a, matrix A)
{
    return needs_copy(a, A, kind_of(c, A)) ? take_like(a, A) : A;
}

shift_list take_shifts(arena *for_chosen, arena *for_sent, int64_t count)
{
    const int64_t bytes = count * (int64_t)sizeof(int32_t);
    return (shift_list){take_host_visible(for_chosen, bytes), take_compute_side(for_sent, bytes)};
}

static bool are_equal(const int32_t *list, int64_t count)
{
    for (int64_t i = 1; i < count; i++)
        if (list[i] != list[0]) return false;
    return count > 0;
}

shifts send_shifts(const context *c, shift_list list, int64_t count)
{
    if (are_equal(list.chosen, count)) return shared_shift(list.chosen[0]);
    transfer(c, words(list.sent, count), words(list.chosen, count));
    return (shifts){list.sent, .sign = 1};
}

shifts lend_shifts(const context *c, shift_list list, matrix A)
{
    if (is_tiny_pass(A)) list.sent = list.chosen;
    return send_shifts(c, list, A.cols);
}

void open_step(step *s, const context *c, lu_call call)
{
    s->c = step_of(c);
    s->is_traced = false;
    s->is_direct = is_on_device(c) || c->mode == DLU_CPU;
    if (s->is_direct) s->c.options.mode = s->c.mode = c->mode;
    if (!call.factors) s->c.options.progress = NULL; /* it would start from 0 each time */
    for (operand o = 0; o < OPERAND_COUNT; o++)
        call.kinds[o] = is_on_device(c) && o != OPERAND_INFO ? DEVICE : kind_of(c, call.operands[o]);
    s->call = call;
}

bool prepare_solve(step *s, const context *c, matrix LU, matrix ipiv, matrix B)
{
    open_step(s, c, solving(DLU_NO_TRANS, LU, ipiv, B));
    return place_step(s);
}

executor executor_in(const step *s)
{
    if (s->is_direct && s->c.mode != DLU_CPU) return on_stream(s->c.gpu, MAIN_STREAM, s->plan.scratch);
    return (executor){.threads = {s->c.handle->pool, s->c.options.threads}};
}

static pivots step_pivots(const step *s)
{
    const matrix ipiv = s->call.operands[OPERAND_IPIV];
    return (pivots){(int32_t *)ipiv.data, .count = ipiv.rows};
}

void solve_for(step *s, dlu_trans trans, matrix B, int64_t permuted)
{
    const executor e = executor_in(s);
    const matrix LU = s->call.operands[OPERAND_A];
    if (s->is_traced) permuted = 0;
    s->call.trans = trans;
    if (!is_sound(&s->c)) return;
    if (!s->is_direct)
        compute_step(s);
    else if (is_gpu(e) && permuted == B.cols && is_tiny_solve(B))
        gpu_getrs_batched(e.stream, trans, (batch){LU, .count = 1},
                          (batch_pivots){.of_first = step_pivots(s)}, (batch){B, .count = 1},
                          (batch_info){.info = s->plan.device_info});
    else
        getrs_partly_permuted(e, trans, LU, step_pivots(s), B, permuted);
}

void trace_interchanges(step *s, int32_t *rows, int32_t *buffer)
{
    const pivots p = step_pivots(s);
    for (int32_t i = 0; i < p.count; i++) buffer[i] = i;
    gpu_copy(s->c.gpu, MAIN_STREAM, words(rows, p.count), words(buffer, p.count));
    permute_rows(executor_in(s), words(rows, p.count), p, FORWARD);
    s->is_traced = true;
}

int32_t find_info(const context *c, matrix LU, matrix ipiv, matrix info)
{
    step s;
    open_step(&s, c,
              (lu_call){.solves = true, .trans = DLU_NO_TRANS, .operands = {LU, ipiv, left(LU, 0), info}});
    if (!is_on_device(c)) s.c.options.mode = DLU_CPU;
    return place_step(&s) ? compute_step(&s) : 0;
}

static bool fits_on_device(const routine_of_steps *r, context *c, size_t budget)
{
    memory_layout *m = &c->memory;
    for (int level = 0;; level++) {
        lu_call largest = {0};
        clear_layout(c, true);
        if (!r->lay_out(r->call, c, level, &largest)) return false;
        const size_t kept = device_bytes(&m->for_call) + device_bytes(&m->for_object);
        if (kept > budget) continue;
        if (!largest.solves) return true;

        step s;
        open_step(&s, c, largest);
        plan_gesv(&s.plan, &s.c, &s.call, budget - kept);
        m->for_step = s.plan.memory, m->threads = s.plan.threads;
        if (device_bytes(&m->for_step) <= budget - kept) return true;
    }
}

static void lay_out(void *steps, context *c, size_t budget)
{
    const routine_of_steps *r = steps;
    if (r->lay_out && r->side != HOST_SIDE && c->mode != DLU_CPU && fits_on_device(r, c, budget)) return;
    if (r->side == DEVICE_SIDE)
        fail(c->failure, DLU_NO_MEMORY,
             "the device, or max_device_bytes, leaves no room to solve beside the factors");

    lu_call largest = {0};
    const int64_t threads = pool_threads(c->options.threads);
    clear_layout(c, false);
    if (r->lay_out) r->lay_out(r->call, c, 0, &largest);
    if (pass_threads(largest.operands[OPERAND_A], threads) > 1) c->memory.threads = threads;
}

static void run(void *steps, context *c)
{
    const routine_of_steps *r = steps;
    /* The caller's stream may still be writing host operands. */
    if (is_on_device(c) || wait_for_gpu(c)) r->run(r->call, c);
    wait_for_gpu(c);
}

void run_steps(context *c, routine_of_steps r)
{
    c->blocks = true;
    run_routine(c, &(routine){&r, r.prefers_gpu, r.side != DEVICE_SIDE, .lay_out = lay_out, run});
}
