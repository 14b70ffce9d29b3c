/* Makes the simulator a libdlu.so for whole programs, which fail at exit if it saw a fault. */
#include "runtime/context.h"
#include "simulator/simulator.h"
#include "support/report.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static int handles;
static atomic_int calls_under_way;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage): the
 * linker's */
bool __real_open_call(context *c, dlu_handle *handle, const char *routine_name);
dlu_status __real_finish_call(const context *c);
gpu *__real_gpu_create(int device, failure *f);

bool __wrap_open_call(context *c, dlu_handle *handle, const char *routine_name)
{
    calls_under_way++;
    pthread_mutex_lock(&turn);
    return __real_open_call(c, handle, routine_name);
}

dlu_status __wrap_finish_call(const context *c)
{
    const dlu_status status = __real_finish_call(c);
    pthread_mutex_unlock(&turn);
    calls_under_way--;
    return status;
}

gpu *__wrap_gpu_create(int device, failure *f)
{
    const char *most = getenv("MOST_HANDLES");
    handles++;
    EXPECT(!most || handles <= strtol(most, NULL, 10), "%d handles were created", handles);
    return __real_gpu_create(device, f);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage) */

__attribute__((constructor)) static void start(void)
{
    simulated_device = profile_named("h100");
    if (getenv("FAIL_FIRST_GPU_ALLOCATION")) simulator.failing_allocation = 1;
    if (getenv("FAIL_FIRST_GPU_OPERATION")) simulator.failing_operation = 1;
}

__attribute__((destructor)) static void finish(void)
{
    EXPECT(calls_under_way == 0, "libdlu is unloaded during a call");
    if (take_failures() == 0) return;
    fflush(stdout);
    _Exit(EXIT_FAILURE);
}
