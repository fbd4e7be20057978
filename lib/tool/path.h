/* Where a path leads. */
#ifndef FEM_TOOL_PATH_H
#define FEM_TOOL_PATH_H

#include <stdbool.h>
#include <sys/stat.h>

/* The path with its links and dots resolved, though the file at its end need not exist. It stops at
 * the name of a descriptor, and does not go on to the file that is open there. free() it. */
char *fem_path_resolve(const char *path);

/* N if the path leads to /dev/fd/N or /proc/PID/fd/N, as /dev/stdout does; else -1. */
int fem_path_descriptor(const char *path);

/* Whether two paths lead to one file, which need not exist yet. False if either is NULL. */
bool fem_same_file(const char *a, const char *b);

bool fem_same_inode(const struct stat *a, const struct stat *b);

#endif
