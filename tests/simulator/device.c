/* The part of gpu.h that computes nothing: calls, memory and waits. */
#include "simulator.h"
#include "support/report.h"

#include <stdlib.h>
#include <string.h>

static const size_t UNLIMITED_BYTES = (size_t)1 << 44U;

_Thread_local simulator_state simulator;

static bool is_present(failure *f)
{
    return !simulator.has_no_gpu || fail(f, DLU_NO_GPU, "the simulator has no GPU");
}

bool is_in_call(const gpu *g, const char *function)
{
    return HOLDS(g->has_begun, "%s outside gpu_begin and gpu_end", function);
}

static bool may_block(const gpu *g, const char *function)
{
    return is_in_call(g, function) && HOLDS(!is_recording(), "%s during capture", function);
}

/* Where the real one calls CUDA with nothing to queue, and may learn of an error. */
static bool survives(gpu *g)
{
    return !is_due(&simulator.failing_operation) || fail(g->failure, DLU_GPU_ERROR, "the simulator failed");
}

gpu *gpu_create(int device, failure *f)
{
    if (device != DLU_CURRENT_DEVICE && !is_present(f)) return NULL;
    if (device > 0) {
        fail(f, DLU_BAD_ARGUMENT, "device = %d, but there is only one", device);
        return NULL;
    }
    gpu *g = needed(malloc(sizeof *g));
    *g = (gpu){.failure = f};
    return g;
}

void gpu_destroy(gpu *g)
{
    EXPECT(!g->has_begun, "gpu_destroy before gpu_end");
    EXPECT(g->live_allocations == 0 || g->resets != simulator.resets, "%d allocations leaked",
           g->live_allocations);
    for (stream_id id = PANEL_STREAM; id < ALL_STREAMS && g->has_started; id++) close_queue(g->streams[id]);
    free(g);
}

memory_kind gpu_memory_kind(gpu *g, const void *pointer)
{
    (void)g;
    return kind_at(pointer);
}

int64_t gpu_pinned_bytes(gpu *g, const void *pointer)
{
    const allocation *a = allocation_at(pointer);
    (void)g;
    return a && a->kind == PINNED ? a->address + a->bytes - (const char *)pointer : 0;
}

uint64_t gpu_allocation_id(gpu *g, const void *pointer)
{
    const allocation *a = allocation_at(pointer);
    (void)g;
    return a ? (uintptr_t)a->address : 0;
}

void gpu_drain(gpu *g)
{
    if (has_run(g->end_of_last_call)) return;
    simulator.host_waits++;
    (void)survives(g);
    run_until(g->end_of_last_call);
}

void reset_simulator(void)
{
    unmap_libdlus_memory();
    simulator.resets++;
    simulator.device_bytes = 0;
}

bool gpu_has_blas(gpu *g)
{
    return is_present(g->failure) &&
           (!simulator.has_no_blas || fail(g->failure, DLU_NO_GPU, "the simulator has no BLAS"));
}

bool gpu_start_blas(gpu *g) { return is_in_call(g, __func__) && REQUIRES(!simulator.has_no_blas); }

bool gpu_begin(gpu *g, struct CUstream_st *stream)
{
    EXPECT(!g->has_begun, "gpu_begin twice");
    if (!is_present(g->failure) || !survives(g)) return false;
    if (!g->has_started && is_due(&simulator.failing_allocation))
        return fail(g->failure, DLU_NO_MEMORY, "the simulator cannot allocate what it needs to start");
    for (stream_id id = PANEL_STREAM; id < ALL_STREAMS && !g->has_started; id++)
        g->streams[id] = open_queue();
    simulator.begins++;
    if (g->resets != simulator.resets) g->live_allocations = 0;
    g->resets = simulator.resets, g->emulated_products = simulator.emulated_products;
    g->has_started = g->has_begun = true;
    g->streams[MAIN_STREAM] = stream;
    order_after(stream, g->end_of_last_call);
    return true;
}

void gpu_end(gpu *g)
{
    if (!is_in_call(g, __func__)) return;
    for (stream_id id = PANEL_STREAM; id < ALL_STREAMS; id++)
        EXPECT(has_joined(g->streams[MAIN_STREAM], g->streams[id]), "stream %d was not joined at gpu_end",
               (int)id);
    g->end_of_last_call = clock_of(g->streams[MAIN_STREAM]);
    g->has_begun = false;
}

/* The simulator has no guard. */
bool gpu_refuses_to_emulate(const gpu *g)
{
    (void)g;
    return false;
}

device_profile gpu_profile(const gpu *g)
{
    (void)is_in_call(g, __func__);
    return simulated_device;
}

uint64_t gpu_context_id(const gpu *g) { return (uint64_t)g->resets + 1; }
bool gpu_has_emulated(const gpu *g) { return simulator.emulated_products > g->emulated_products; }
bool gpu_is_capturing(const gpu *g) { return is_in_call(g, __func__) && is_recording(); }

bool gpu_has_earlier_work(const gpu *g) { return is_in_call(g, __func__) && !has_run(g->end_of_last_call); }

size_t gpu_free_bytes(gpu *g)
{
    (void)may_block(g, __func__);
    return simulator.capacity ? simulator.capacity - simulator.device_bytes : UNLIMITED_BYTES;
}

void *gpu_allocate(gpu *g, memory_kind kind, size_t bytes)
{
    if (!may_block(g, __func__) || has_failed(g->failure)) return NULL;
    CHECK(kind == DEVICE || kind == PINNED);
    if (is_due(&simulator.failing_allocation) ||
        bytes > (kind == DEVICE ? gpu_free_bytes(g) : UNLIMITED_BYTES)) {
        fail(g->failure, DLU_NO_MEMORY, "the simulator cannot allocate %zu bytes", bytes);
        return NULL;
    }
    allocation *a = map_memory(kind, bytes);
    a->is_libdlus = true;
    memset(a->contents, kind == DEVICE ? 0xFF : 0xA5, bytes);
    g->live_allocations++;
    simulator.allocations++;
    simulator.device_bytes += kind == DEVICE ? bytes : 0;
    return a->address;
}

void gpu_free(gpu *g, memory_kind kind, void *memory)
{
    if (!HOLDS(!is_recording(), "gpu_free during capture")) return;
    g->live_allocations--;
    if (kind_at(memory) == DEVICE) simulator.device_bytes -= allocation_at(memory)->bytes;
    free_memory(kind, memory);
}

void gpu_wait(gpu *g, stream_id waiter, stream_id other)
{
    if (!is_in_call(g, __func__)) return;
    order_after(g->streams[waiter], clock_of(g->streams[other]));
    (void)survives(g);
}

void gpu_finish(gpu *g, stream_id id)
{
    if (!may_block(g, __func__)) return;
    simulator.host_waits++;
    if (!is_idle(g->streams[id])) (void)survives(g);
    run_until(clock_of(g->streams[id]));
}
