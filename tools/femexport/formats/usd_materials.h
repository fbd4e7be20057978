/* The material table as UsdPreviewSurface networks. */
#ifndef FEMEXPORT_USD_MATERIALS_H
#define FEMEXPORT_USD_MATERIALS_H

#include "job.h"
#include "names.h"

/* Writes the children of the scope /scene/materials, and claims their names in table order. */
void usd_write_materials(job *j, sink *out, name_table *names);

/* Writes the image files that those refer to, unless the output is a stream. */
fem_status usd_write_textures(job *j, fem_error *err);

#endif
