/* The handle's threads. The caller is thread 0; the others sleep between bursts of work. */
#ifndef DLU_BASE_THREAD_POOL_H
#define DLU_BASE_THREAD_POOL_H

#include "failure.h"

#include <stdatomic.h>

typedef struct thread_pool thread_pool;

/* `wanted`, or as many as the calling thread has CPUs if that is less. */
int usable_threads(int64_t wanted);

/* Gives *pool, which may be NULL, that many. */
bool start_threads(thread_pool **pool, int64_t wanted, failure *f);
void stop_threads(thread_pool **pool);

int pool_size(const thread_pool *pool); /* NULL is the caller alone */

/* Runs the task on the first `threads` threads at once, and waits for them. Once the caller is done with its
 * own part, it takes those that are not yet begun; so if any threads wait for each other, thread 0 must wait
 * for them all. */
typedef void thread_task(const void *argument, int thread, int threads);
void run_on_threads(thread_pool *pool, int threads, thread_task *task, const void *argument);

/* For a thread that waits for another: one turn of its loop, counted from 1, or the whole loop. */
void relax(unsigned spins);
void spin_until(const atomic_uint *word, unsigned value);

#endif
