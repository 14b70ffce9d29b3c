/* The handle's threads. The caller is member 0; the others sleep between bursts of work. */
#ifndef DLU_BASE_THREAD_POOL_H
#define DLU_BASE_THREAD_POOL_H

#include "failure.h"

#include <stdatomic.h>

typedef struct crew crew;

/* Gives *c, which may be NULL, `wanted` members, or as many as the calling thread has CPUs if that is less.
 */
bool hire_crew(crew **c, int64_t wanted, failure *f);
void dismiss_crew(crew **c);

int crew_size(const crew *c); /* NULL is the caller alone */

/* Runs the task on the first `members` members at once, and waits for them. Once the caller is done with its
 * own part, it takes those that are not yet begun; so if any members wait for each other, member 0 must wait
 * for them all. */
typedef void crew_task(const void *context, int member, int members);
void run_crew(crew *c, int members, crew_task *task, const void *context);

/* For a member that waits for another. */
void spin_until(const atomic_uint *word, unsigned value);

#endif
