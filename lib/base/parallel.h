/* The one way to use threads. */
#ifndef FEM_BASE_PARALLEL_H
#define FEM_BASE_PARALLEL_H

#include <stddef.h>

enum { FEM_MAX_THREADS = 256 };

typedef struct fem_team fem_team;

/* A team of `thread_count` threads, the caller included; 0 means one per usable core. If the
 * system refuses a thread, the team is smaller. */
fem_team *fem_team_start(size_t thread_count);
size_t fem_team_size(const fem_team *team);
void fem_team_stop(fem_team *team);

/* Calls task(context, i) once for each i below `count`, in any order, and returns when all are
 * done. For results that do not depend on the team, let no two tasks write the same memory, and
 * cut the work into tasks by its size alone. A NULL team, or a call from inside a task, runs the
 * tasks in the calling thread. */
void fem_parallel_for(fem_team *team, size_t count, void (*task)(void *context, size_t index),
                      void *context);

/* Seconds on a clock that never goes back. */
double fem_clock(void);

#endif
