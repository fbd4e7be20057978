/* Telling which format a model is in. */
#ifndef FEM_IMPORT_FORMAT_H
#define FEM_IMPORT_FORMAT_H

#include <stddef.h>

/* What follows the last dot of the file's name, or "". The path may be NULL. */
const char *fem_path_extension(const char *path);

/* The usual extension for a file with these bytes, or "" if they tell nothing. */
const char *fem_sniff_format(const char *bytes, size_t size);

#endif
