/* From an Assimp scene to triangles in the scene's own axes. */
#ifndef FEM_IMPORT_GATHER_H
#define FEM_IMPORT_GATHER_H

#include "import/corners.h"

struct aiScene;

enum { FEM_MOST_TRIANGLES = 20000000 };

typedef struct {
    fem_soup soup;     /* a look is the number of one of the scene's materials */
    size_t face_count; /* polygons read */
    /* Set by the caller. */
    fem_vec3 origin;     /* added to every position */
    bool ignore_normals; /* the format has only flat ones */
} fem_gathering;

fem_status fem_gather(fem_gathering *gathering, const struct aiScene *scene, fem_error *err);

#endif
