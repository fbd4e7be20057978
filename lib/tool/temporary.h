/* Temporary files and folders, and their removal however the program ends. */
#ifndef FEM_TOOL_TEMPORARY_H
#define FEM_TOOL_TEMPORARY_H

#include "base/status.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

/* Makes a file beside `target`, under a name that no other has, and returns its descriptor; or -1
 * with errno set and a NULL `*path`. */
int fem_temporary_create(char **path, const char *target, mode_t mode);

/* Frees the path, which may be NULL. Its file is removed unless it has been `renamed`. */
void fem_temporary_release(char *path, bool renamed);

/* Removes the files of all paths that have not been released. Safe in a signal handler. */
void fem_temporary_remove_all(void);

/* Holds back this thread's signals until the mask that is returned is restored. */
sigset_t fem_signals_block(void);
void fem_signals_restore(sigset_t before);

/* $TMPDIR, or /tmp. */
const char *fem_scratch_root(void);

/* A nameless file in $TMPDIR to write and read back, which is gone once it is closed. */
fem_status fem_scratch_open(FILE **file, fem_error *err);

/* Writes all of the file `from` at the position of `to`. False, with errno set, if that fails. */
bool fem_scratch_copy(int from, int to);

/* A folder in $TMPDIR, for a child that needs files with names. A process of its own removes it
 * with its files when it is closed or when this process ends, be that by SIGKILL. */
typedef struct {
    char *path;
    pid_t cleaner;
    int pipe; /* whose closing the cleaner waits for */
} fem_scratch_folder;

fem_status fem_scratch_folder_open(fem_scratch_folder *folder, fem_error *err);
void fem_scratch_folder_close(fem_scratch_folder *folder);

#endif
