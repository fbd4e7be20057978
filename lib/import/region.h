/* Regions as programs take them. Only this file knows that one can be a model file, so only
 * programs that call it link the importer. */
#ifndef FEM_IMPORT_REGION_H
#define FEM_IMPORT_REGION_H

#include "body/region.h"

/* Parses a region of any kind. Load it before use, and release it with fem_region_free. */
fem_status fem_region_read(fem_region *region, const char *text, fem_error *err);

/* Parses VALUE or VALUE@REGION; without one the region is `all`, and its `text` is NULL.
 * `*length` is that of VALUE. */
fem_status fem_region_read_suffix(fem_region *region, size_t *length, const char *text,
                                  fem_error *err);

/* Reads the model of a mesh region. It is a step of its own since --assets may come after the
 * region among the options; `assets` may be NULL. */
fem_status fem_region_load(fem_region *region, const char *assets, fem_error *err);

/* That refuses a group. This one is for programs that go on to bind it to each body. */
fem_status fem_region_load_any(fem_region *region, const char *assets, fem_error *err);

#endif
