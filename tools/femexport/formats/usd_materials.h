/* The material table as UsdPreviewSurface networks. */
#ifndef FEMEXPORT_USD_MATERIALS_H
#define FEMEXPORT_USD_MATERIALS_H

#include "job.h"
#include "names.h"

/* Writes the children of the scope /scene/materials, and claims their names in table order. */
void usd_write_materials(job *j, sink *out, name_table *names);

/* Comes first. Writes the image files, unless the output is a stream, and notes what is lost. */
fem_status usd_write_textures(job *j, fem_error *err);

/* The attributes of a Mesh that its materials read: sidedness, UV sets and vertex colours. */
void usd_write_shading(sink *out, const export_mesh *mesh, bool quads);

#endif
