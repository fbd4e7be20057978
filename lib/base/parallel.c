#include "base/parallel.h"

#include "base/context.h"

#include <time.h>

typedef struct {
    fem_task_function *task;
    void *context;
    fem_context caller;
    atomic_bool abandoned; /* a task ran out of memory */
} loop;

typedef struct {
    const loop *work;
    size_t index;
} iteration;

static void run_iteration(void *data)
{
    const iteration *own = data;
    own->work->task(own->work->context, own->index);
}

static void run_task(void *context, size_t index)
{
    loop *work = context;
    fem_context own = fem_context_get();
    fem_context_set(&work->caller);
    if (!work->caller.escape)
        work->task(work->context, index);
    else if (!work->abandoned && !fem_context_try(run_iteration, &(iteration){work, index}))
        work->abandoned = true;
    fem_context_set(&own);
}

void fem_parallel_for(const fem_threads *threads, size_t count, fem_task_function *task,
                      void *context)
{
    if (count > 1 && fem_threads_count(threads) > 1) {
        loop work = {task, context, fem_context_get(), false};
        if (!work.caller.in_task) {
            work.caller.in_task = true;
            threads->parallel_for(threads->user, count, run_task, &work);
            if (work.abandoned)
                fem_context_escape();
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
