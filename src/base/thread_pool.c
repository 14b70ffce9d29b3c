#include "thread_pool.h"

#include "matrix.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Waking a thread takes longer than most tasks, so one stays awake for the next. */
static const double WAKEFUL_SECONDS = 2e-3;
enum { SPINS_BEFORE_YIELDING = 256 };

typedef struct hand {
    crew *crew;
    int member;
    pthread_t thread;
    sem_t bell;
} hand;

struct crew {
    pid_t process;
    int size;
    atomic_uint busy;

    crew_task *task; /* NULL to quit */
    const void *context;
    int members;

    hand hands[];
};

static void relax(unsigned spins)
{
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    if (spins % SPINS_BEFORE_YIELDING == 0) sched_yield(); /* the thread that we wait for may need this CPU */
}

void spin_until(const atomic_uint *word, unsigned value)
{
    for (unsigned spins = 1; atomic_load_explicit(word, memory_order_acquire) != value; spins++) relax(spins);
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void await_bell(hand *self)
{
    const double bedtime = seconds_now() + WAKEFUL_SECONDS;
    for (unsigned spins = 1; sem_trywait(&self->bell) != 0; spins++) {
        relax(spins);
        if (spins % SPINS_BEFORE_YIELDING == 0 && seconds_now() > bedtime && sem_wait(&self->bell) == 0)
            return;
    }
}

static void work_as(crew *c, int member)
{
    c->task(c->context, member, c->members);
    c->busy--;
}

static void *serve(void *argument)
{
    hand *self = argument;
    for (await_bell(self); self->crew->task; await_bell(self)) work_as(self->crew, self->member);
    return NULL;
}

static void start_round(crew *c, int members, crew_task *task, const void *context)
{
    c->task = task;
    c->context = context;
    c->members = members;
    c->busy = (unsigned)members - 1;
    for (int i = 1; i < members; i++) sem_post(&c->hands[i].bell);
}

void run_crew(crew *c, int members, crew_task *task, const void *context)
{
    if (members > 1) start_round(c, members, task, context);
    task(context, 0, members);
    /* A member that has not even begun may be waiting for a CPU. */
    for (int i = members - 1; i > 0; i--)
        if (sem_trywait(&c->hands[i].bell) == 0) work_as(c, i);
    if (members > 1) spin_until(&c->busy, 0);
}

int crew_size(const crew *c) { return c ? c->size : 1; }

void dismiss_crew(crew **c)
{
    if (*c && (*c)->process == getpid()) { /* a forked child has none of the threads */
        start_round(*c, (*c)->size, NULL, NULL);
        for (int i = 1; i < (*c)->size; i++) pthread_join((*c)->hands[i].thread, NULL);
    }
    free(*c);
    *c = NULL;
}

/* The threads inherit the caller's affinity, and take none of the program's signals. */
static void start_threads(crew *c, int size)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; c->size < size; c->size++) {
        hand *h = &c->hands[c->size];
        *h = (hand){.crew = c, .member = c->size};
        sem_init(&h->bell, 0, 0);
        if (pthread_create(&h->thread, NULL, serve, h) != 0) break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool hire_crew(crew **c, int64_t wanted, failure *f)
{
    cpu_set_t allowed[8]; /* for the 8192 CPUs that Linux can have */
    const bool known = sched_getaffinity(0, sizeof allowed, allowed) == 0;
    const int size = (int)least(wanted, known ? CPU_COUNT_S(sizeof allowed, allowed) : 1);
    if (size == crew_size(*c)) return true;

    dismiss_crew(c);
    *c = malloc(sizeof **c + (size_t)size * sizeof(hand));
    if (*c) {
        **c = (crew){getpid(), .size = 1};
        start_threads(*c, size);
    }
    return crew_size(*c) == size || fail(f, DLU_NO_MEMORY, "cannot start %d threads", size - 1);
}
