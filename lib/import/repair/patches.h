/* The first steps of a repair, which keep the model's own triangles. */
#ifndef FEM_IMPORT_REPAIR_PATCHES_H
#define FEM_IMPORT_REPAIR_PATCHES_H

#include "base/text.h"
#include "geometry/triangles.h"

/* A patch is as far as one can walk across edges that have just two triangles. */
typedef struct {
    fem_triangles mesh; /* owned; triangles are in order of patch, and patches share no vertex */
    uint32_t *starts;   /* the first triangle of each patch, and then the count */
    size_t count;
    size_t flipped; /* triangles */
} fem_patches;

/* Welds, drops collapsed and repeated triangles, and winds each patch the way most of it goes. */
fem_patches fem_patches_find(const fem_triangles *model, fem_text *notes);
void fem_patches_free(fem_patches *patches);

/* Two parts of that, for a surface that need enclose nothing. The first keeps the triangles'
 * numbers; the second drops repeats and winds the rest alike, and keeps their order. */
fem_triangles fem_patches_weld(const fem_triangles *model);
void fem_patches_orient(fem_triangles *mesh, fem_text *notes);

/* A view of one patch. */
static inline fem_triangles fem_patch(const fem_patches *patches, size_t patch)
{
    return (fem_triangles){patches->mesh.vertex_count, patches->mesh.positions,
                           patches->starts[patch + 1] - patches->starts[patch],
                           patches->mesh.triangles + patches->starts[patch]};
}

/* A copy of a view, with only the vertices that it uses. */
fem_triangles fem_triangles_extract(const fem_triangles *view);

/* Joins border vertices that lie a hair apart, if that closes most of the border. Without it,
 * nothing tells which of such triangles are flipped. The mesh must own its arrays. */
void fem_stitch_gaps(fem_triangles *mesh, fem_text *notes);

/* Covers each hole of a mesh that owns its arrays, and returns how many there were. */
size_t fem_cap_holes(fem_triangles *mesh);

/* Gives each fan of triangles round a vertex a vertex of its own. The mesh must be closed. */
void fem_split_nonmanifold_vertices(fem_triangles *mesh);

/* "" or "s". */
static inline const char *fem_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

#endif
