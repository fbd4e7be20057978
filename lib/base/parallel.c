/* Each thread starts on its own share of the tasks, so that successive loops over the same data
 * find it in the same cache, and then takes what the others have left. The caller waits only for
 * tasks that have been started, never for a thread that the system has not scheduled. */
#define _GNU_SOURCE /* NOLINT: the C library's switch for sched_getaffinity */
#include "base/parallel.h"

#include "base/cgroup.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

/* Waking a sleeping thread takes about as long as a solver's loop, so an idle one polls first.
 * It yields between polls, which lets any other process have the core. */
static const double POLL_SECONDS = 300e-6;
enum { SPINS_PER_POLL = 64 };

typedef struct {
    _Alignas(64) _Atomic uint64_t range; /* the next task in the low half, the end in the high */
    pthread_t thread;
    fem_team *team;
} share;

struct fem_team {
    share *shares;
    size_t size;
    fem_pool pool;
    void (*task)(void *context, size_t index);
    void *context;
    atomic_size_t unfinished, sleepers;
    atomic_uint round;
    atomic_bool busy, stopping;
    pthread_mutex_t lock;
    pthread_cond_t wake;
};

double fem_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void relax(unsigned spin)
{
    if (spin % SPINS_PER_POLL == 0)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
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

static void work(fem_team *team, size_t self)
{
    size_t done = 0, index = 0;
    for (size_t offset = 0; offset < team->size; offset++)
        for (; claim(&team->shares[(self + offset) % team->size], offset == 0, &index); done++)
            team->task(team->context, index);
    if (done > 0)
        atomic_fetch_sub(&team->unfinished, done);
}

static void await_round(fem_team *team, unsigned seen)
{
    double deadline = fem_clock() + POLL_SECONDS;
    for (unsigned spin = 1; spin % SPINS_PER_POLL != 0 || fem_clock() < deadline; spin++) {
        if (atomic_load(&team->round) != seen)
            return;
        relax(spin);
    }
    pthread_mutex_lock(&team->lock);
    atomic_fetch_add(&team->sleepers, 1);
    while (atomic_load(&team->round) == seen)
        pthread_cond_wait(&team->wake, &team->lock);
    atomic_fetch_sub(&team->sleepers, 1);
    pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument)
{
    share *own = argument;
    fem_team *team = own->team;
    for (unsigned seen = 0;;) {
        await_round(team, seen);
        seen = atomic_load(&team->round);
        if (atomic_load(&team->stopping))
            return NULL;
        work(team, (size_t)(own - team->shares));
    }
}

static void announce_round(fem_team *team)
{
    atomic_fetch_add(&team->round, 1);
    if (atomic_load(&team->sleepers) > 0) {
        pthread_mutex_lock(&team->lock);
        pthread_cond_broadcast(&team->wake);
        pthread_mutex_unlock(&team->lock);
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

fem_team *fem_team_start(size_t thread_count)
{
    size_t wanted = thread_count ? thread_count : usable_cores();
    wanted = FEM_MIN(wanted, FEM_MAX_THREADS);
    fem_team *team = FEM_NEW(fem_team, 1);
    team->shares = FEM_TAKE(&team->pool, share, wanted);
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->wake, NULL);

    /* Signals go to the caller's thread. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (team->size = 1; team->size < wanted; team->size++) {
        share *own = &team->shares[team->size];
        own->team = team;
        if (pthread_create(&own->thread, NULL, serve, own) != 0)
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return team;
}

size_t fem_team_size(const fem_team *team)
{
    return team ? team->size : 1;
}

void fem_team_stop(fem_team *team)
{
    if (!team)
        return;
    atomic_store(&team->stopping, true);
    announce_round(team);
    for (size_t i = 1; i < team->size; i++)
        pthread_join(team->shares[i].thread, NULL);
    pthread_mutex_destroy(&team->lock);
    pthread_cond_destroy(&team->wake);
    fem_pool_free(&team->pool);
    free(team);
}

void fem_parallel_for(fem_team *team, size_t count, void (*task)(void *context, size_t index),
                      void *context)
{
    if (fem_team_size(team) == 1 || count < 2 || atomic_load(&team->busy)) {
        for (size_t i = 0; i < count; i++)
            task(context, i);
        return;
    }
    atomic_store(&team->busy, true);
    team->task = task;
    team->context = context;
    atomic_store(&team->unfinished, count);
    for (size_t i = 0; i < team->size; i++)
        atomic_store(&team->shares[i].range,
                     (uint64_t)(count * (i + 1) / team->size) << 32 | count * i / team->size);
    announce_round(team);
    work(team, 0);
    for (unsigned spin = 1; atomic_load(&team->unfinished) > 0; spin++)
        relax(spin);
    atomic_store(&team->busy, false);
}
