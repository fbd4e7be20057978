/* Reading a model file. This folder is the only part of the library that needs Assimp. */
#ifndef FEM_IMPORT_MODEL_H
#define FEM_IMPORT_MODEL_H

#include "base/text.h"
#include "body/animation.h"
#include "body/named_sets.h"
#include "import/repair/repair.h"

typedef struct {
    /* Set by the caller: a further folder that the model may take files from, or NULL. */
    const char *assets;
    bool needs_no_faces; /* also set by the caller, who wants only `animation` */

    /* Every mesh of the file, in its place in the file's scene. It has at least one triangle, and
     * always normals. Vertices are shared where position and attributes agree. */
    fem_surface surface;
    /* The file's hierarchy, if it has one. The rest is valid only if there are clips, and its
     * triangles are then those of the surface as it was read. */
    fem_animation animation;
    uint32_t *triangle_nodes; /* NULL without a hierarchy */
    char name[FEM_NAME_SIZE]; /* of the first object of an OBJ file, or empty */
    bool made_normals;        /* the file had none */
    /* The file stated a unit other than the metre, or an up axis other than Y, now applied. */
    bool unit_applied, up_applied;
    fem_text notes; /* lines that the user should see, such as a missing texture; may be empty */
    /* Of a mesh file. Their nodes are those of its tets or, if it has only faces, these points. */
    fem_named_sets sets;
    size_t set_point_count;
    fem_vec3 *set_points;
    fem_chunks history; /* the global chunks, if the file was a stream */
    fem_pool pool;      /* owns the surface's arrays */
} fem_model;

/* The file may be a stream of one body. A NULL path, or "-", is stdin. Start from {0}, and free the
 * model even after a failure. */
fem_status fem_model_read(fem_model *model, const char *path, fem_error *err);

/* The same in two steps. `path` names the format and where side files are; without it the format
 * is told from the bytes. */
fem_status fem_model_load(fem_text *bytes, const char *path, fem_error *err);
fem_status fem_model_parse(fem_model *model, const char *bytes, size_t size, const char *path,
                           fem_error *err);

/* A copy of `history`, as the global chunks of a scene that is made from the model. */
fem_chunks fem_model_history(const fem_model *model);

/* Makes a model of the default material from bare triangles, smooth except across sharp edges. */
void fem_model_from_triangles(fem_model *model, const fem_triangles *mesh);

static inline fem_vec3 fem_convert_point(fem_vec3 point, double scale, bool z_up)
{
    return fem_scale(z_up ? fem_vec(point.x, point.z, 0 - point.y) : point, scale);
}

/* Scales the model by a positive factor, and turns it from Z up to Y up if asked. */
void fem_model_convert(fem_model *model, double scale, bool z_up);

/* Reverses the marked triangles, and fixes the normals that then face backwards. */
void fem_model_flip(fem_model *model, const bool *flipped);

/* Repairs the model's surface, and flips its triangles to face outward. Free the result even after
 * a failure, which changes only the model's notes. */
fem_status fem_model_repair(fem_repaired_surface *solid, fem_model *model, fem_error *err);

void fem_model_free(fem_model *model);

#endif
