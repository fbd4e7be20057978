/* Running another program, with no shell between. It never outlives the thread that started it. */
#ifndef FEM_TOOL_CHILD_H
#define FEM_TOOL_CHILD_H

#include "base/status.h"

#include <sys/types.h>

#define FEM_CHILD_EXTRA_PATH "/dev/fd/3"
enum { FEM_CHILD_FILES = 4, FEM_CHILD_SIGNALLED = 128 };

/* A pipe that children do not inherit unless they are handed an end. */
fem_status fem_child_pipe(int ends[2], fem_error *err);

/* `words` ends with NULL, and the first is sought on the PATH. `files` become its stdin, stdout,
 * stderr and FEM_CHILD_EXTRA_PATH; -1 is /dev/null. With `seconds` above 0 it is expected to fail
 * at times: it gets SIGALRM after that long, and dumps no core. Returns 0, or an errno and a
 * `*child` of 0. */
int fem_child_start(pid_t *child, const char *const *words, const int files[FEM_CHILD_FILES],
                    unsigned seconds);

/* Its exit status, or FEM_CHILD_SIGNALLED plus the signal that ended it. */
int fem_child_wait(pid_t child);

#endif
