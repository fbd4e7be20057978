/* The mesh files of finite element programs: TetGen, Gmsh, VTK, Medit, Vega and Abaqus. */
#ifndef FEM_IMPORT_VOLUME_VOLUME_H
#define FEM_IMPORT_VOLUME_VOLUME_H

#include "body/mesh.h"
#include "import/reader.h"

/* Reads such a file. `mesh` gets its tets, in the model's pool, and the model their boundary. If
 * the file holds only faces, the model gets those and `mesh` is empty. */
fem_status fem_volume_file_read(fem_model *model, fem_mesh *mesh, const char *bytes, size_t size,
                                const char *path, fem_error *err);

#endif
