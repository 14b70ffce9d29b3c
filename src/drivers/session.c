#include "session.h"

#include "copy.h"
#include "cpu/blas.h"
#include "lu/getrs.h"
#include "tuning/careful.h"
#include "tuning/host.h"

static memory_kind kind_of(const session *s, matrix A)
{
    return is_empty(A) ? PAGEABLE : gpu_memory_kind(s->handle->gpu, A.data);
}

/* DLU_AUTO does without a GPU that is missing or full. */
static bool can_do_without_gpu(const session *s) { return !s->must_use_gpu && forgive_shortage(s->handle); }

bool open_session(session *s, dlu_handle *handle, const call *typical, const named_matrix *operands)
{
    *s = (session){handle, .options = typical->options};
    s->options.no_wait = 0;
    bool involves_gpu = s->options.stream;
    for (; operands->name; operands++) {
        const memory_kind kind = kind_of(s, operands->A);
        involves_gpu |= kind != PAGEABLE;
        if (!check_reach(handle, operands->name, kind)) return false;
    }
    call c = *typical;
    c.options = s->options;
    const memory_kind kinds[OPERAND_COUNT] = {[OPERAND_A] = kind_of(s, c.operands[OPERAND_A])};
    s->may_use_gpu = choose_mode(&c, kinds) != DLU_CPU;
    s->must_use_gpu = s->may_use_gpu && s->options.mode != DLU_AUTO;

    s->began_gpu = (s->may_use_gpu || involves_gpu) && begin_gpu(handle, s->options.stream, true);
    if (!is_sound(s)) {
        if (involves_gpu || !can_do_without_gpu(s)) return false;
        s->may_use_gpu = false;
    }
    if (!s->may_use_gpu) s->options.mode = DLU_CPU;
    return true;
}

void close_session(const session *s)
{
    catch_up(s);
    if (s->began_gpu) gpu_end(s->handle->gpu);
    if (s->options.progress && s->handle->failure.status >= DLU_OK)
        s->options.progress(1, s->options.progress_context);
}

bool catch_up(const session *s) { return wait_if_begun(s->handle, s->began_gpu); }

static void *take(room *r, area a, int64_t bytes)
{
    const size_t offset = take_bytes(r->bytes, a, bytes);
    return r->store && bytes > 0 ? r->store->start[a] + offset : NULL;
}

void *take_compute_side(room *r, int64_t bytes)
{
    return take(r, r->on_device ? DEVICE_AREA : HOST_AREA, bytes);
}
void *take_host_visible(room *r, int64_t bytes)
{
    return take(r, r->on_device ? PINNED_AREA : HOST_AREA, bytes);
}

matrix take_matrix(room *r, dlu_type type, dlu_layout layout, int64_t rows, int64_t cols)
{
    const matrix shape = {.rows = rows, .cols = cols, .type = type, .layout = layout};
    return staged_copy(shape, take_compute_side(r, copy_bytes(shape)));
}

matrix take_if_away(const session *s, room *r, matrix A)
{
    const bool is_away = needs_copy(r->on_device ? DLU_NATIVE : DLU_CPU, A, kind_of(s, A));
    return is_away ? take_matrix(r, A.type, A.layout, A.rows, A.cols) : A;
}

shift_list take_shifts(room *near, room *at_home, int64_t count)
{
    const int64_t bytes = count * (int64_t)sizeof(int32_t);
    return (shift_list){take_host_visible(near, bytes), take_compute_side(at_home, bytes)};
}

shifts send_shifts(session *s, shift_list list, int64_t count)
{
    transfer(s, words(list.at_home, count), words(list.near, count));
    return (shifts){list.at_home, 1};
}

/* The least that a step needs on the device, once its operands lie there. */
static plan least_plan(const session *s, const call *step)
{
    if (!step->factors && !step->solves) return (plan){0};
    const memory_kind kinds[OPERAND_COUNT] = {DEVICE, DEVICE, DEVICE, DEVICE};
    return make_plan(&(request){step, kinds, DLU_NATIVE, gpu_profile(s->handle->gpu), true}, 0);
}

/* If the site fits, the handle's idle memory is freed as far as needed. */
static bool make_room(const session *s, const memory_layout *site)
{
    dlu_handle *h = s->handle;
    const plan step = least_plan(s, &site->largest_step);
    const size_t kept = device_bytes(site->kept.bytes), owned = device_bytes(site->owned.bytes);
    const size_t needed = kept + owned + device_bytes(step.bytes);
    if (s->options.max_device_bytes && needed > s->options.max_device_bytes) return false;
    if (!owned && holds_on_device(&h->careful_room, site->kept.bytes) &&
        holds_on_device(&h->workspace, step.bytes))
        return true;

    const size_t free = gpu_free_bytes(h->gpu);
    if (needed <= free) return true;
    const size_t mailbox =
        (size_t)imin((int64_t)h->workspace.bytes[MAILBOX_AREA], (int64_t)step.bytes[MAILBOX_AREA]);
    const size_t idle = reusable_device_bytes(&h->careful_room) + reusable_device_bytes(&h->workspace);
    if (needed - mailbox > free + idle) return false;
    release_device_area(&h->careful_room, h->gpu);
    release_device_area(&h->workspace, h->gpu);
    return true;
}

static memory_layout counted(bool on_device, int fallback_level)
{
    return (memory_layout){.kept = {.on_device = on_device},
                           .owned = {.on_device = on_device},
                           .fallback_level = fallback_level};
}

static bool occupy(session *s, const memory_layout *count, arranger *arrange, void *context, workspace *owned)
{
    dlu_handle *h = s->handle;
    if (!reserve_workspace(&h->careful_room, h->gpu, count->kept.bytes, &h->failure) ||
        (owned && !reserve_workspace(owned, h->gpu, count->owned.bytes, &h->failure)))
        return false;

    s->on_device = count->kept.on_device;
    if (s->on_device && s->options.mode != DLU_HYBRID) s->options.mode = DLU_NATIVE;
    if (s->options.max_device_bytes)
        s->options.max_device_bytes -= device_bytes(count->kept.bytes) + device_bytes(count->owned.bytes);
    memory_layout real = counted(s->on_device, count->fallback_level);
    real.kept.store = &h->careful_room, real.owned.store = owned;
    arrange(context, s, &real);

    const call *step = &real.largest_step;
    if (s->on_device) return (!step->factors && !step->solves) || reserve_step(s, *step);
    const int64_t threads = pool_threads(s->options.threads);
    /* The caller's stream may still be writing host operands. */
    return catch_up(s) && (pass_threads(step->operands[OPERAND_A], threads) == 1 ||
                           start_threads(&h->pool, threads, &h->failure));
}

static bool place_on_device(session *s, arranger *arrange, void *context, workspace *owned)
{
    for (int fallback_level = 0;; fallback_level++) {
        memory_layout count = counted(true, fallback_level);
        if (!arrange(context, s, &count)) return false;
        if (make_room(s, &count)) return occupy(s, &count, arrange, context, owned);
    }
}

bool place(session *s, home wanted, arranger *arrange, void *context, workspace *owned)
{
    if (wanted == DEVICE_HOME)
        return place_on_device(s, arrange, context, owned) ||
               fail(&s->handle->failure, DLU_NO_MEMORY,
                    "the device, or max_device_bytes, leaves no room to solve beside the factors");

    if (wanted == EITHER_HOME && s->may_use_gpu) {
        const dlu_options given = s->options;
        if (place_on_device(s, arrange, context, owned)) return true;
        if (!is_sound(s) && !can_do_without_gpu(s)) return false;
        s->options = given;
        s->on_device = false;
        if (owned) release_device_area(owned, s->handle->gpu);
    }
    memory_layout count = counted(false, 0);
    arrange(context, s, &count);
    return occupy(s, &count, arrange, context, owned);
}

call factoring_step(const session *s, matrix A, matrix ipiv)
{
    return (call){.factors = true, .operands = {A, ipiv}, .options = s->options};
}

call solving_step(const session *s, dlu_trans trans, matrix LU, matrix ipiv, matrix B)
{
    call step = {.solves = true, .trans = trans, .operands = {LU, ipiv, B}, .options = s->options};
    step.options.progress = NULL; /* it would start from 0 each time */
    return step;
}

bool prepare_step(session *s, job *j, const call *step)
{
    *j = (job){s->handle, step, .blocks = true, .began_gpu = s->began_gpu,
               .spares_careful_room = s->on_device};
    for (operand o = 0; o < OPERAND_COUNT; o++) j->kinds[o] = kind_of(s, step->operands[o]);
    const bool prepared = is_sound(s) && prepare(j);
    s->began_gpu = j->began_gpu;
    return prepared;
}

int32_t run_step(session *s, call step)
{
    job j;
    return prepare_step(s, &j, &step) ? compute(&j) : 0;
}

int32_t find_info(session *s, matrix LU, matrix ipiv, matrix info)
{
    call step = solving_step(s, DLU_NO_TRANS, LU, ipiv, left(LU, 0));
    step.operands[OPERAND_INFO] = info;
    if (!s->on_device) step.options.mode = DLU_CPU;
    return run_step(s, step);
}

void solve_at_home(session *s, dlu_trans trans, matrix LU, matrix ipiv, matrix B)
{
    const call step = solving_step(s, trans, LU, ipiv, B);
    if (!s->on_device && s->options.mode != DLU_CPU) {
        run_step(s, step);
        return;
    }
    const executor w = borrow_executor(s, step);
    if (is_sound(s)) getrs(w, trans, LU, (pivots){(int32_t *)ipiv.data, .count = ipiv.rows}, B);
}

bool reserve_step(session *s, call step)
{
    job j;
    return prepare_step(s, &j, &step);
}

executor borrow_executor(session *s, call step)
{
    if (!s->on_device) {
        check_cpu_blas(&s->handle->failure);
        return THE_CPU;
    }
    job j;
    if (prepare_step(s, &j, &step)) lend_scratch(&j);
    return on_stream(s->handle->gpu, MAIN_STREAM);
}

void transfer(session *s, matrix to, matrix from)
{
    if (to.data == from.data || is_empty(to) || !is_sound(s)) return;
    const memory_kind target = kind_of(s, to), source = kind_of(s, from);
    if (!s->on_device && target != DEVICE && source != DEVICE) {
        cpu_copy(to, from);
        return;
    }
    queue_copy(s->handle, to, target, from, source, s->options.threads);
    if (!s->on_device) catch_up(s);
}

/* On the CPU, a pass would otherwise run after an error. */
#define AT_HOME(s, on_gpu, on_cpu) ((s)->on_device ? (on_gpu) : is_sound(s) ? (on_cpu) : (void)0)

void measure(const session *s, extent *columns, scaled S)
{
    AT_HOME(s, gpu_measure(s->handle->gpu, columns, S), cpu_measure(s->handle->pool, columns, S));
}

void convert(const session *s, matrix to, conversion how, scaled from)
{
    AT_HOME(s, gpu_convert(s->handle->gpu, to, how, from), cpu_convert(s->handle->pool, to, how, from));
}

void subtract_with_sizes(const session *s, matrix R, matrix W, scaled S, matrix Y, bool is_precise)
{
    AT_HOME(s, gpu_subtract_with_sizes(s->handle->gpu, R, W, S, Y, is_precise),
            cpu_subtract_with_sizes(s->handle->pool, R, W, S, Y));
}

void compare(const session *s, backward_error *errors, matrix R, matrix W, const margin *margins)
{
    AT_HOME(s, gpu_compare(s->handle->gpu, errors, R, W, margins), cpu_compare(errors, R, W, margins));
}

void orthogonalize(const session *s, matrix V, matrix Q, int64_t rows)
{
    AT_HOME(s, gpu_orthogonalize(s->handle->gpu, V, Q, rows), cpu_orthogonalize(V, Q, rows));
}

void overwrite(const session *s, matrix A, blank pattern)
{
    AT_HOME(s, gpu_overwrite(s->handle->gpu, A, pattern), cpu_overwrite(A, pattern));
}
