/* The mesh files of finite element programs: TetGen, Gmsh, VTK, Medit, Vega and Abaqus. */
#ifndef FEM_IMPORT_VOLUME_VOLUME_H
#define FEM_IMPORT_VOLUME_VOLUME_H

#include "body/mesh.h"
#include "import/model.h"

/* Whether it is in one of those formats. The path may be NULL. */
bool fem_is_volume_file(const char *path, const char *bytes, size_t size);

/* Reads such a file. `mesh` gets its tets, in the model's pool, and the model their boundary. If
 * the file holds only faces, the model gets those and `mesh` is empty. */
fem_status fem_volume_file_read(fem_model *model, fem_mesh *mesh, const char *bytes, size_t size,
                                const char *path, fem_error *err);

/* The same for those who want only the model. */
fem_status fem_volume_file_surface(fem_model *model, const char *bytes, size_t size,
                                   const char *path, fem_error *err);

#endif
