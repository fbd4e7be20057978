/* Putting the files of an export in place, among a user's files and those of earlier exports. */
#ifndef FEMEXPORT_PUBLISH_H
#define FEMEXPORT_PUBLISH_H

#include "bundle.h"

/* Closes the finished outputs, or leaves them all open if one would replace a file that the user
 * did not name and femexport did not write. Removes the rest of an earlier sequence. */
fem_status publish_files(bundle *files, fem_error *err);

/* Refuses to replace `path`, for that reason. */
fem_status publish_refuse(const char *path, fem_error *err);

#endif
