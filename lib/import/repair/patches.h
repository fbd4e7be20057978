/* The steps of a repair that keep the model's own triangles. */
#ifndef FEM_IMPORT_REPAIR_PATCHES_H
#define FEM_IMPORT_REPAIR_PATCHES_H

#include "import/repair/repair.h"

/* A patch is a set of triangles that is connected across manifold edges. */
typedef struct {
    fem_triangles mesh; /* owned; triangles are in order of patch, and patches share no vertex */
    uint32_t *starts;   /* the first triangle of each patch, and then the count */
    size_t count;
    size_t flipped; /* triangles */
} fem_patches;

/* Welds, drops collapsed and repeated triangles, and orients each patch like most of its area. */
fem_patches fem_patches_find(const fem_triangles *model, fem_text *notes);
void fem_patches_free(fem_patches *patches);

/* Two parts of that, for a surface that need enclose nothing. The first keeps the triangles'
 * numbers; the second drops repeats and orients the rest consistently, and keeps their order. */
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

/* Welds boundary vertices across small gaps, if that closes most of the boundary. Unconnected
 * triangles could not be oriented. The mesh must own its arrays. */
void fem_stitch_gaps(fem_triangles *mesh, fem_text *notes);

/* Caps each hole of a mesh that owns its arrays, and returns how many there were. */
size_t fem_cap_holes(fem_triangles *mesh);

/* Gives each fan of triangles round a vertex a vertex of its own. The mesh must be closed. */
void fem_split_nonmanifold_vertices(fem_triangles *mesh);

/* "" or "s". */
static inline const char *fem_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Each owns its arrays, and may face either way. */
typedef FEM_LIST(fem_triangles) fem_closed_surfaces;

/* Finds how the surfaces nest and intersect, flips those that face the wrong way, and sets all
 * members but `sheets`. */
void fem_nest_surfaces(fem_repaired_surface *repaired, fem_closed_surfaces *meshes,
                       fem_text *notes);

#endif
