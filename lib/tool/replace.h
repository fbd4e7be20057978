/* Putting a finished file in the place of an old one, which keeps its owner, permissions and links.
 * The functions leave the cause of a failure in errno. */
#ifndef FEM_TOOL_REPLACE_H
#define FEM_TOOL_REPLACE_H

#include <stdbool.h>

/* Whether the file exists and we may not write it, or nobody may (which stops root too). */
bool fem_is_read_only(const char *path);

/* Gives an open file the owner, group and permissions of `old`, if there is such a file. Returns
 * whether it could now be renamed to `old` with nothing lost. */
bool fem_inherit_attributes(int descriptor, const char *old);

/* Copies `fresh` into the file `old`, for when renaming would lose something. It reserves the room
 * first and holds back signals, so that short of a crash the file is the old or the new one. */
bool fem_overwrite(const char *old, const char *fresh);

#endif
