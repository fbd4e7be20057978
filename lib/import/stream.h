/* A .fem stream in place of a model file. */
#ifndef FEM_IMPORT_STREAM_H
#define FEM_IMPORT_STREAM_H

#include "import/model.h"

bool fem_bytes_are_stream(const char *bytes, size_t size);

/* Takes the surface, at rest, of the stream's one body. `name` is for messages. */
fem_status fem_model_from_stream(fem_model *model, const char *bytes, size_t size, const char *name,
                                 fem_error *err);

#endif
