/* A model file or a stream, as a scene. */
#ifndef FEMWARP_INPUT_H
#define FEMWARP_INPUT_H

#include "import/source.h"

/* A model becomes a bare surface. The frames of a recording are left in the tool's reader. */
fem_status input_read(fem_tool *tool, fem_scene *scene, fem_source *source);

#endif
