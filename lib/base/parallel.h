/* The one way to use threads. */
#ifndef FEM_BASE_PARALLEL_H
#define FEM_BASE_PARALLEL_H

#include <stddef.h>

typedef void fem_task_function(void *context, size_t index);

/* Threads that someone supplies: a host's job system, or base/thread_pool.h. */
typedef struct {
    /* Calls task(context, i) once for each i below `count`, in any order and on any threads, and
     * returns when all are done. No task calls it again. */
    void (*parallel_for)(void *user, size_t count, fem_task_function *task, void *context);
    void *user;
    size_t count; /* about how many run at once */
} fem_threads;

static inline size_t fem_threads_count(const fem_threads *threads)
{
    return threads && threads->parallel_for ? threads->count : 1;
}

/* Runs the tasks under the caller's context (base/context.h). For results that do not depend on the
 * threads, let no two tasks write the same memory, and cut the work into tasks by its size alone.
 * With NULL threads, or from inside a task, they run in the calling thread. */
void fem_parallel_for(const fem_threads *threads, size_t count, fem_task_function *task,
                      void *context);

/* Seconds on a clock that never goes back. */
double fem_clock(void);

#endif
