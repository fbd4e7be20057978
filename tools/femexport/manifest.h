/* The record of the files that femexport has written under one stem, which tells them from a user's
 * own. It is the hidden text file .STEM.femexport: a hash and a suffix a line. */
#ifndef FEMEXPORT_MANIFEST_H
#define FEMEXPORT_MANIFEST_H

#include "base/memory.h"
#include "base/status.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    char *suffix;  /* what follows the stem in the file's name */
    uint64_t hash; /* of its bytes */
} manifest_entry;

typedef FEM_LIST(manifest_entry) manifest;

/* A file that is not there is an empty manifest. The result is sorted. */
fem_status manifest_read(manifest *files, const char *path, fem_error *err);
void manifest_write(const manifest *files, FILE *file);

void manifest_add(manifest *files, const char *suffix, uint64_t hash);
void manifest_sort(manifest *files);

/* In a sorted manifest. NULL if it has no such entry. */
const manifest_entry *manifest_find(const manifest *files, const char *suffix);
void manifest_free(manifest *files);

/* False unless the path is a regular file that can be read. */
bool manifest_hash_file(uint64_t *hash, const char *path);

#endif
