/* Taking a model apart by its nodes. */
#ifndef FEM_IMPORT_NODES_H
#define FEM_IMPORT_NODES_H

#include "import/model.h"

typedef FEM_LIST(fem_model) fem_models;

/* Keeps only the nodes that one of the comma-separated names matches, with all below them. A name
 * may have the wildcards of a shell. The failure lists the nodes there are. */
fem_status fem_model_keep_nodes(fem_model *model, const char *names, fem_error *err);

/* A model for each node that has triangles, or for each loose part if there is only one such node.
 * Their names differ. They borrow from `model`, and each needs fem_model_free. */
fem_models fem_model_split(const fem_model *model);

#endif
