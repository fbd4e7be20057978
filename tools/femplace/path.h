/* The keys of --path, from a table or from a node of a model file. */
#ifndef FEMPLACE_PATH_H
#define FEMPLACE_PATH_H

#include "base/text.h"
#include "body/path.h"

typedef struct {
    char *file;              /* owned */
    const char *node, *clip; /* or NULL */
    FEM_LIST(fem_path_key) keys;
    /* Of a model's node, whose keys are in the model's own axes. */
    bool is_node;
    fem_vec3 origin; /* at the first key */
} path_source;

fem_status path_load(path_source *path, const char *assets, fem_text *notes, fem_error *err);
void path_free(path_source *path);

#endif
