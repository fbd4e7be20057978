#include "base/parallel.h"

#include "base/context.h"

#include <time.h>

typedef struct {
    fem_task_function *task;
    void *context;
    fem_context caller;
} loop;

static void run_task(void *context, size_t index)
{
    const loop *work = context;
    fem_context own = fem_context_get();
    fem_context_set(&work->caller);
    work->task(work->context, index);
    fem_context_set(&own);
}

void fem_parallel_for(const fem_threads *threads, size_t count, fem_task_function *task,
                      void *context)
{
    if (count > 1 && fem_threads_count(threads) > 1) {
        loop work = {task, context, fem_context_get()};
        if (!work.caller.in_task) {
            work.caller.in_task = true;
            threads->parallel_for(threads->user, count, run_task, &work);
            return;
        }
    }
    for (size_t i = 0; i < count; i++)
        task(context, i);
}

double fem_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
