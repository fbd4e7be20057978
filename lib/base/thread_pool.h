/* The programs' own threads. */
#ifndef FEM_BASE_THREAD_POOL_H
#define FEM_BASE_THREAD_POOL_H

#include "base/parallel.h"

enum { FEM_MAX_THREADS = 256 };

/* `count` threads, the caller included; 0 means one per usable core. If the system refuses a
 * thread, there are fewer. A loop that finds them busy with another runs in its caller's thread. */
const fem_threads *fem_thread_pool_start(size_t count);
void fem_thread_pool_stop(const fem_threads *threads);

/* Starts job(context) on one of the pool's threads and returns; the loops go on with the others
 * meanwhile. With one thread it runs at once. There is one job at a time, so this first waits for
 * the last. Both calls are for the thread that started the pool. */
void fem_thread_pool_defer(const fem_threads *threads, void (*job)(void *context), void *context);
void fem_thread_pool_await(const fem_threads *threads);

#endif
