#include "handles.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* More than this gain nothing on one GPU, and each keeps workspace and threads. */
enum { HANDLES_PER_GPU = 4, EXIT_SECONDS = 5 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static shared_handle *handles;
static int users;
static bool is_exiting;
static struct timespec end_of_exit;
static _Thread_local bool is_user, is_exiter;

/* Another thread sits out the exit, since a BLAS that is being unloaded is no safer than CUDA. It goes on in
 * the end because a destructor may be waiting for it. */
bool begin_use(void)
{
    pthread_mutex_lock(&lock);
    is_user = !is_exiting;
    users += is_user;
    pthread_mutex_unlock(&lock);
    while (!is_user && !is_exiter &&
           clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end_of_exit, NULL) != 0) {
    }
    return is_user;
}

void end_use(void)
{
    pthread_mutex_lock(&lock);
    is_user = false;
    users--;
    if (is_exiting) pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

static void await_users(void)
{
    pthread_mutex_lock(&lock);
    if (!is_exiting) {
        is_exiting = is_exiter = true;
        clock_gettime(CLOCK_MONOTONIC, &end_of_exit);
        end_of_exit.tv_sec += EXIT_SECONDS;
    }
    while (users > is_user) pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
}

void watch_for_exit(void) { (void)atexit(await_users); }

/* CUDA does not survive a fork, so the inherited handles can be neither used nor destroyed. */
static void start_afresh(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&changed, NULL);
    for (shared_handle *h = handles; h; h = h->next) h->purpose.device = -1;
    users = 0;
}

/* exit runs its own thread's destructors before any that CUDA's libraries have given to atexit, however late.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *symbol_of_library);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void end_main_thread(void *unused) { (void)unused, await_users(); }

__attribute__((constructor)) static void start(void)
{
    pthread_atfork(NULL, NULL, start_afresh);
    if (gettid() == getpid()) __cxa_thread_atexit_impl(end_main_thread, NULL, &users);
}

/* The oldest free one, so that the others take workspace only for calls that overlap. One from another
 * context has to start afresh, and is the last resort. */
static shared_handle **find_place(purpose p)
{
    static long cpus;
    if (!cpus) cpus = sysconf(_SC_NPROCESSORS_ONLN);
    shared_handle **place = &handles, **of_other_context = NULL;
    long count = 0;
    for (; *place; place = &(*place)->next) {
        const shared_handle *h = *place;
        if (h->purpose.device != p.device || h->purpose.is_for_cpu != p.is_for_cpu) continue;
        count++;
        if (!h->is_taken && h->purpose.context == p.context) return place;
        if (!h->is_taken) of_other_context = place;
    }
    return count < (p.is_for_cpu ? cpus : HANDLES_PER_GPU) ? place : of_other_context;
}

shared_handle *take_handle(purpose p)
{
    shared_handle **place = NULL;
    pthread_mutex_lock(&lock);
    while (!(place = find_place(p))) pthread_cond_wait(&changed, &lock);
    if (!*place) *place = calloc(1, sizeof **place);
    shared_handle *h = *place;
    if (h) h->purpose = p, h->is_taken = true;
    pthread_mutex_unlock(&lock);
    return h;
}

void give_back_handle(shared_handle *h)
{
    pthread_mutex_lock(&lock);
    h->is_taken = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}
