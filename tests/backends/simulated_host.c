#include "simulated_host.h"

#include "simulator/simulator.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

_Thread_local host_state simulated_host;

static bool is_granted(void) { return !is_due(&simulated_host.failing_request); }

static void *counted(void *block)
{
    simulated_host.blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage): ld's names
 */
void *__wrap_malloc(size_t bytes) { return is_granted() ? counted(malloc(bytes)) : NULL; }
void *__wrap_calloc(size_t count, size_t bytes)
{
    return is_granted() ? counted(calloc(count, bytes)) : NULL;
}

void __wrap_free(void *block)
{
    simulated_host.blocks -= block != NULL;
    free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *argument)
{
    const int error = is_granted() ? pthread_create(thread, how, run, argument) : EAGAIN;
    simulated_host.threads += error == 0;
    return error;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    simulated_host.threads--;
    return pthread_join(thread, result);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,misc-use-internal-linkage) */
