/* What the readers of model files share. Each adds polygons and materials to a fem_import. */
#ifndef FEM_IMPORT_READER_H
#define FEM_IMPORT_READER_H

#include "base/lines.h"
#include "base/map.h"
#include "import/corners.h"
#include "import/rig_builder.h"

enum { FEM_MAX_TRIANGLES = 20000000 };

/* Textures that glTF's core lacks, as slots after its own. maps.h converts them. */
enum {
    FEM_OPACITY_MAP = FEM_TEXTURE_SLOTS,
    FEM_ROUGHNESS_MAP,
    FEM_GLOSS_MAP,
    FEM_METALLIC_MAP,
    FEM_BUMP_MAP, /* heights, or normals */
    FEM_SPECULAR_MAP,
    FEM_SPECULAR_GLOSS_MAP,
    FEM_IMPORT_SLOTS
};

typedef struct {
    uint32_t slot;
    const char *name;    /* a side file, or the name of an image that the model holds */
    fem_texture texture; /* with that image's bytes, in any format */
} fem_import_texture;

typedef enum { FEM_PHONG, FEM_METALLIC_ROUGHNESS, FEM_SPECULAR_GLOSSINESS } fem_shading_model;

typedef struct {
    fem_shading_model model;
    fem_pbr_material pbr; /* with no textures yet */
    FEM_LIST(fem_import_texture) textures;
    bool has_specular;
    float specular[3], clearcoat, clearcoat_roughness;
    /* For glTF. */
    uint32_t last_uv_set; /* the file's set that stands in a surface's last, or 0 for its own */
    double node_scale;    /* of a node that has the material */
} fem_import_material;

typedef struct {
    fem_model *model;   /* for its `assets`, and to take its name, notes and conversions */
    const char *path;   /* NULL for stdin */
    const char *name;   /* for messages */
    const char *format; /* as an extension; empty if unknown */

    fem_soup soup; /* its materials index `materials`, or are FEM_NONE for the default */
    FEM_LIST(fem_import_material) materials;
    fem_map materials_by_name;    /* keyed by a hash, for formats that refer to them so */
    FEM_LIST(fem_corner) polygon; /* the one being read */
    /* Assimp is to read only geometry. It knows each material by its index as a name. */
    bool materials_are_numbered;
    FEM_LIST(const char *) parts; /* their names */
    fem_map parts_by_name;
    fem_rig_builder rig; /* it has vertices only if the file has clips */
    fem_pool pool;       /* owns what the materials point to */
} fem_import;

typedef fem_status fem_model_reader(fem_import *in, const char *bytes, size_t size, fem_error *err);
fem_model_reader fem_read_obj, fem_read_off, fem_read_ply, fem_read_stl, fem_read_gltf,
    fem_read_with_assimp;

/* The formats of import/volume/: whether a file has one (the path may be NULL), and its surface. */
bool fem_is_volume_file(const char *path, const char *bytes, size_t size);
fem_status fem_volume_file_surface(fem_model *model, const char *bytes, size_t size,
                                   const char *path, fem_error *err);

/* Whether the size is just what the triangle count of a binary STL file asks for. */
bool fem_fits_binary_stl(const char *bytes, size_t size);

/* Fails if that many more triangles are too many. */
fem_status fem_import_check_room(const fem_import *in, size_t triangles, fem_error *err);

/* The polygons that follow belong to the node or object of this name, which may be NULL. */
void fem_import_start_part(fem_import *in, const char *name);

/* Gives the surface the parts that its triangles have, unless none has a name. */
void fem_import_parts(const fem_import *in);

/* Moves `polygon` into the soup. Points and lines are dropped. */
fem_status fem_import_end_polygon(fem_import *in, uint32_t material, fem_error *err);

/* A normal or UV that is not finite becomes zero; a zero normal is later made anew. */
fem_corner fem_corner_make(fem_vec3 position, fem_vec3 normal, fem_vec3 uv);

/* Reads three numbers from the current line, and ignores the rest of it. */
fem_status fem_read_position(fem_vec3 *position, fem_lines *lines, fem_error *err);

/* A corner's `extras` from the next three numbers of the line, or 0 if it has none. They are sRGB
 * up to 1, or up to 255 if any is greater. */
uint32_t fem_read_vertex_colour(fem_soup *soup, fem_lines *lines);

/* The nearest finite float, or 0 for NaN. */
float fem_narrow(double number);

/* A value that is a decimal of six digits but for its rounding to single precision gets the
 * decimal back, so that a box of 0.1 m is not one of 0.100000001 m. */
double fem_float_to_decimal(float value);

/* Gives the model its nodes and, if they are sound, its clips. */
void fem_import_animation(fem_import *in);

/* Notes why the clips cannot be used, and drops them. */
void fem_import_drop_clips(fem_import *in, const fem_error *cause);

void fem_import_free(fem_import *in);

#endif
