/* The materials of an OBJ file. */
#ifndef FEM_IMPORT_POLYGON_MTL_H
#define FEM_IMPORT_POLYGON_MTL_H

#include "import/reader.h"

/* Defines the materials of an MTL file, or notes why it cannot be read. */
void fem_mtl_read(fem_import *in, const char *name);

/* The index of the material of that name, which is added if it is new. Until it is defined it is
 * plain, or has the sRGB colour in a name that ends in -RRGGBB. */
uint32_t fem_mtl_named(fem_import *in, const char *name);

/* What follows the keyword of the current line, as the file has it; free() it. In "Material #25"
 * the mark is part of the name: only "# " starts a comment here. */
char *fem_mtl_argument(const fem_lines *lines);

#endif
