/* Each thread starts on its own share of the tasks, so that successive loops over the same data
 * find it in the same cache, and then takes what the others have left. The caller waits only for
 * tasks that have been started, never for a thread that the system has not scheduled. */
#define _GNU_SOURCE /* NOLINT: the C library's switch for sched_getaffinity */
#include "base/thread_pool.h"

#include "base/cgroup.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include <unistd.h>

/* Waking a sleeping thread takes about as long as a solver's loop, so an idle one polls first.
 * It yields between polls, which lets any other process have the core. */
static const double POLL_SECONDS = 300e-6;
enum { SPINS_PER_POLL = 64 };

typedef struct thread_pool thread_pool;

typedef enum { JOB_DONE, JOB_WAITING, JOB_RUNNING } job_state;

typedef struct {
    _Alignas(64) _Atomic uint64_t range; /* the next task in the low half, the end in the high */
    pthread_t thread;
    thread_pool *pool;
} share;

struct thread_pool {
    fem_threads threads; /* first, so that its address is the pool's */
    share *shares;
    fem_pool memory;
    void (*task)(void *context, size_t index);
    void *context;
    atomic_size_t unfinished, sleepers;
    atomic_uint round;
    atomic_bool busy, stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake, job_done;

    void (*job)(void *context);
    void *job_context;
    _Atomic job_state job_state;
};

static void relax(unsigned spin)
{
    if (spin % SPINS_PER_POLL == 0)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* The owner takes from the front of a share, and others from the back. */
static bool claim(share *from, bool own, size_t *index)
{
    uint64_t range = atomic_load(&from->range);
    while ((uint32_t)range < range >> 32)
        if (atomic_compare_exchange_weak(&from->range, &range,
                                         own ? range + 1 : range - (UINT64_C(1) << 32))) {
            *index = own ? (uint32_t)range : (range >> 32) - 1;
            return true;
        }
    return false;
}

static void work(thread_pool *pool, size_t self)
{
    size_t done = 0, index = 0;
    for (size_t offset = 0; offset < pool->threads.count; offset++)
        for (; claim(&pool->shares[(self + offset) % pool->threads.count], offset == 0, &index);
             done++)
            pool->task(pool->context, index);
    if (done > 0)
        atomic_fetch_sub(&pool->unfinished, done);
}

static void run_job(thread_pool *pool)
{
    job_state waiting = JOB_WAITING;
    if (atomic_load(&pool->job_state) != waiting ||
        !atomic_compare_exchange_strong(&pool->job_state, &waiting, JOB_RUNNING))
        return;
    pool->job(pool->job_context);
    pthread_mutex_lock(&pool->lock);
    atomic_store(&pool->job_state, JOB_DONE);
    pthread_cond_signal(&pool->job_done);
    pthread_mutex_unlock(&pool->lock);
}

static void await_round(thread_pool *pool, unsigned seen)
{
    double deadline = fem_clock() + POLL_SECONDS;
    for (unsigned spin = 1; spin % SPINS_PER_POLL != 0 || fem_clock() < deadline; spin++) {
        if (atomic_load(&pool->round) != seen)
            return;
        relax(spin);
    }
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    while (atomic_load(&pool->round) == seen)
        pthread_cond_wait(&pool->wake, &pool->lock);
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void *serve(void *argument)
{
    share *own = argument;
    thread_pool *pool = own->pool;
    for (unsigned seen = 0;;) {
        await_round(pool, seen);
        seen = atomic_load(&pool->round);
        if (atomic_load(&pool->stopping))
            return NULL;
        run_job(pool);
        work(pool, (size_t)(own - pool->shares));
    }
}

static void announce_round(thread_pool *pool)
{
    atomic_fetch_add(&pool->round, 1);
    if (atomic_load(&pool->sleepers) > 0) {
        pthread_mutex_lock(&pool->lock);
        pthread_cond_broadcast(&pool->wake);
        pthread_mutex_unlock(&pool->lock);
    }
}

static size_t allowed_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (size_t)CPU_COUNT(&cores);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

/* Threads beyond a container's quota would use it up early, and then all be stopped together. */
static size_t usable_cores(void)
{
    size_t cores = allowed_cores(), quota = fem_cgroup_cores("");
    return FEM_MIN(cores, quota);
}

static void parallel_for(void *user, size_t count, fem_task_function *task, void *context)
{
    thread_pool *pool = user;
    if (atomic_exchange(&pool->busy, true)) {
        for (size_t i = 0; i < count; i++)
            task(context, i);
        return;
    }

    pool->task = task;
    pool->context = context;
    atomic_store(&pool->unfinished, count);
    for (size_t i = 0; i < pool->threads.count; i++)
        atomic_store(&pool->shares[i].range, (uint64_t)(count * (i + 1) / pool->threads.count)
                                                     << 32 |
                                                 count * i / pool->threads.count);
    announce_round(pool);
    work(pool, 0);
    for (unsigned spin = 1; atomic_load(&pool->unfinished) > 0; spin++)
        relax(spin);
    atomic_store(&pool->busy, false);
}

void fem_thread_pool_await(const fem_threads *threads)
{
    thread_pool *pool = threads->user;
    run_job(pool);
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(&pool->job_state) != JOB_DONE)
        pthread_cond_wait(&pool->job_done, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void fem_thread_pool_defer(const fem_threads *threads, void (*job)(void *context), void *context)
{
    thread_pool *pool = threads->user;
    fem_thread_pool_await(threads);
    pool->job = job;
    pool->job_context = context;
    atomic_store(&pool->job_state, JOB_WAITING);
    if (threads->count > 1)
        announce_round(pool);
    else
        run_job(pool);
}

const fem_threads *fem_thread_pool_start(size_t thread_count)
{
    size_t wanted = thread_count ? thread_count : usable_cores();
    wanted = FEM_MIN(wanted, FEM_MAX_THREADS);
    thread_pool *pool = FEM_NEW(thread_pool, 1);
    pool->threads = (fem_threads){parallel_for, pool, 1};
    pool->shares = FEM_TAKE(&pool->memory, share, wanted);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pthread_cond_init(&pool->job_done, NULL);

    /* Signals go to the caller's thread, but for the one that a job's own writing raises. */
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (pool->threads.count = 1; pool->threads.count < wanted; pool->threads.count++) {
        share *own = &pool->shares[pool->threads.count];
        own->pool = pool;
        if (pthread_create(&own->thread, NULL, serve, own) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return &pool->threads;
}

void fem_thread_pool_stop(const fem_threads *threads)
{
    thread_pool *pool = threads ? threads->user : NULL;
    if (!pool)
        return;
    fem_thread_pool_await(threads);
    atomic_store(&pool->stopping, true);
    announce_round(pool);
    for (size_t i = 1; i < pool->threads.count; i++)
        pthread_join(pool->shares[i].thread, NULL);
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->wake);
    pthread_cond_destroy(&pool->job_done);
    fem_pool_free(&pool->memory);
    free(pool);
}
