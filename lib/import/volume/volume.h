/* The files that hold tetrahedra. A new format is a reader and a row in formats.c. */
#ifndef MESH2TET_FORMATS_H
#define MESH2TET_FORMATS_H

#include "base/lines.h"
#include "import/model.h"
#include "import/volume/tets.h"

/* `lines` is at the start of the file, and its name is the file's path. */
typedef fem_status tet_reader(raw_tets *raw, fem_lines *lines, fem_error *err);
tet_reader read_node_file, read_msh_file, read_vtk_file;

/* The reader for a file of tetrahedra, or NULL if it is something else. The path may be NULL. */
tet_reader *find_tet_reader(const char *path, const fem_text *bytes);

/* Whether it is in the format of a finite element program. The path may be NULL. */
bool fem_is_volume_file(const char *path, const char *bytes, size_t size);

/* Reads such a file as a model: the boundary of its tets. */
fem_status fem_volume_file_surface(fem_model *model, const char *bytes, size_t size,
                                   const char *path, fem_error *err);

/* For the readers: a count or a label must be a whole number, and not negative. */
fem_status to_whole(uint64_t *whole, double number, const fem_lines *lines, fem_error *err);
fem_status read_whole(uint64_t *whole, fem_lines *lines, fem_error *err);

#endif
