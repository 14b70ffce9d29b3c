/* The library's core on the simulator. */
#include "simulator/simulator.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

static bool start(const char *device)
{
    simulated_device = profile_named(device ? device : "h100");
    if (simulated_device.multiprocessors > 0) return true;
    (void)fprintf(stderr, "The simulator has no device \"%s\".\n", device);
    exit(EXIT_FAILURE);
}

static void *allocate(memory_kind kind, size_t bytes) { return map_memory(kind, bytes)->address; }
static void unpin(void *address) { free_memory(PINNED, address); }
static void finish(stream s) { run_until(clock_of(s)); }

static void copy(stream s, void *to, const void *from, size_t bytes)
{
    const int64_t count = (int64_t)(bytes / sizeof(int32_t));
    submit_copy(s, words(to, count), words((int32_t *)from, count));
}

/* All queued work is as slow as can be already, so only the waits are of interest. */
static int waits_before_stall;

static void stall(stream s, int milliseconds)
{
    (void)s, (void)milliseconds;
    waits_before_stall = simulator.host_waits;
}

static bool resume(stream s)
{
    finish(s);
    return simulator.host_waits == waits_before_stall;
}

static void begin_capture(stream s)
{
    (void)s;
    begin_recording();
}

static void *end_capture(stream s)
{
    finish(s);
    return end_recording();
}

static void replay(void *g, stream s) { replay_graph(g, s); }
static void destroy_graph(void *g) { free_graph(g); }

const backend_interface backend = {start,

                                   .has_gpu = true,
                                   .is_real_gpu = false,
                                   .has_split_gemm = NULL,
                                   allocate,
                                   free_memory,
                                   register_memory,
                                   unpin,
                                   reset_simulator,
                                   open_queue,
                                   close_queue,
                                   copy,
                                   finish,
                                   stall,
                                   resume,
                                   begin_capture,
                                   end_capture,
                                   replay,
                                   destroy_graph};
