#include "thread_pool.h"

#include "clock.h"
#include "matrix.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

/* Waking a thread takes longer than most tasks, so one stays awake for the next. */
enum { WAKEFUL_MICROSECONDS = 2000, SPINS_BEFORE_YIELDING = 256 };

typedef struct pool_thread {
    thread_pool *pool;
    int thread;
    pthread_t id;
    sem_t semaphore;
} pool_thread;

struct thread_pool {
    pid_t process;
    int size;
    atomic_uint busy;

    thread_task *task; /* NULL to quit */
    const void *argument;
    int threads;

    pool_thread all[];
};

void relax(unsigned spins)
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

static void await_work(pool_thread *self)
{
    const int64_t deadline = microseconds_now() + WAKEFUL_MICROSECONDS;
    for (unsigned spins = 1; sem_trywait(&self->semaphore) != 0; spins++) {
        relax(spins);
        if (spins % SPINS_BEFORE_YIELDING == 0 && microseconds_now() > deadline &&
            sem_wait(&self->semaphore) == 0)
            return;
    }
}

static void work_as(thread_pool *pool, int thread)
{
    pool->task(pool->argument, thread, pool->threads);
    pool->busy--;
}

static void *serve(void *thread)
{
    pool_thread *self = thread;
    for (await_work(self); self->pool->task; await_work(self)) work_as(self->pool, self->thread);
    return NULL;
}

static void start_round(thread_pool *pool, int threads, thread_task *task, const void *argument)
{
    pool->task = task;
    pool->argument = argument;
    pool->threads = threads;
    pool->busy = (unsigned)threads - 1;
    for (int i = 1; i < threads; i++) sem_post(&pool->all[i].semaphore);
}

void run_on_threads(thread_pool *pool, int threads, thread_task *task, const void *argument)
{
    if (threads > 1) start_round(pool, threads, task, argument);
    task(argument, 0, threads);
    /* A thread that has not even begun may be waiting for a CPU. */
    for (int i = threads - 1; i > 0; i--)
        if (sem_trywait(&pool->all[i].semaphore) == 0) work_as(pool, i);
    if (threads > 1) spin_until(&pool->busy, 0);
}

int pool_size(const thread_pool *pool) { return pool ? pool->size : 1; }

void stop_threads(thread_pool **pool)
{
    if (*pool && (*pool)->process == getpid()) { /* a forked child has none of the threads */
        start_round(*pool, (*pool)->size, NULL, NULL);
        for (int i = 1; i < (*pool)->size; i++) pthread_join((*pool)->all[i].id, NULL);
    }
    free(*pool);
    *pool = NULL;
}

/* The threads inherit the caller's affinity, and take none of the program's signals. */
static void create_threads(thread_pool *pool, int size)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (; pool->size < size; pool->size++) {
        pool_thread *t = &pool->all[pool->size];
        *t = (pool_thread){.pool = pool, .thread = pool->size};
        sem_init(&t->semaphore, 0, 0);
        if (pthread_create(&t->id, NULL, serve, t) != 0) break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

int usable_threads(int64_t wanted)
{
    cpu_set_t allowed[8]; /* for the 8192 CPUs that Linux can have */
    const bool known = sched_getaffinity(0, sizeof allowed, allowed) == 0;
    return (int)imin(wanted, known ? CPU_COUNT_S(sizeof allowed, allowed) : 1);
}

bool start_threads(thread_pool **pool, int64_t wanted, failure *f)
{
    const int size = usable_threads(wanted);
    if (size == pool_size(*pool) && (!*pool || (*pool)->process == getpid())) return true;

    stop_threads(pool);
    *pool = malloc(sizeof **pool + (size_t)size * sizeof(pool_thread));
    if (*pool) {
        **pool = (thread_pool){getpid(), .size = 1};
        create_threads(*pool, size);
    }
    return pool_size(*pool) == size || fail(f, DLU_NO_MEMORY, "cannot start %d threads", size - 1);
}
