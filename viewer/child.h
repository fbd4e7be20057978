/* Running another program, with no shell between. */
#ifndef FEMVIEW_CHILD_H
#define FEMVIEW_CHILD_H

#include "base/status.h"

#include <sys/types.h>

#define CHILD_EXTRA_PATH "/dev/fd/3"

/* A pipe that children do not inherit unless they are handed an end. */
fem_status child_pipe(int ends[2], fem_error *err);

/* `words` ends with NULL, and the first is sought on the PATH. `files` become its stdin, stdout,
 * stderr and CHILD_EXTRA_PATH. Returns 0 or an errno. From then on a closed pipe is a write error
 * in this process, and no longer a signal. */
int child_start(pid_t *child, const char *const *words, const int files[4]);

/* Its exit status, or 128 plus the signal that ended it. */
int child_wait(pid_t child);

#endif
