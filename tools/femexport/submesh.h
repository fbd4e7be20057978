/* Some of the triangles of an export mesh, as a mesh of its own. */
#ifndef FEMEXPORT_SUBMESH_H
#define FEMEXPORT_SUBMESH_H

#include "export_mesh.h"

typedef struct {
    export_mesh mesh; /* posed as its source was; of its render mesh only the flags are set */
    uint32_t *source_triangles, *source_vertices, *source_points;
} submesh;

typedef struct {
    fem_indices triangles; /* in the order that they are to have */
    /* Optional, for each of those. Different groups share no point or vertex. */
    const uint32_t *groups;
    /* Optional: for each point of the source, the one that stands for it. The vertices of such a
     * point become one too, where all their attributes are equal. */
    const uint32_t *welds;
    bool point_per_vertex; /* so that points are split at every seam of the attributes */
} submesh_request;

/* Points and vertices are ordered by group, and then as in the source, which must outlive it. */
submesh submesh_extract(const export_mesh *source, const submesh_request *request);
void submesh_free(submesh *part);

#endif
