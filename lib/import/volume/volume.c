#include "import/volume/volume.h"

#include "base/sets.h"
#include "import/corners.h"
#include "import/format.h"
#include "import/materials.h"
#include "import/volume/input.h"
#include "import/volume/sets.h"
#include "import/volume/tets.h"

#include <string.h>

enum { SNIFFED_BYTES = 1 << 18, SNIFFED_LINES = 16 };

/* Not .mesh, which is also Ogre's: a Medit file is known by its first keyword. */
static const struct {
    const char *extension;
    fem_elements_reader *read;
} EXTENSIONS[] = {{"node", fem_read_tetgen}, {"ele", fem_read_tetgen},  {"msh", fem_read_gmsh},
                  {"vtk", fem_read_vtk},     {"vtu", fem_read_vtk_xml}, {"vtp", fem_read_vtk_xml},
                  {"veg", fem_read_vega},    {"inp", fem_read_abaqus}};

/* The first word of a line, and how the second starts if that matters. */
static const struct {
    const char *first, *second;
    fem_elements_reader *read;
} KEYWORDS[] = {{"$MeshFormat", NULL, fem_read_gmsh},
                {"$Comments", NULL, fem_read_gmsh},
                {"$NOD", NULL, fem_read_gmsh},
                {"DATASET", "UNSTRUCTURED_GRID", fem_read_vtk},
                {"DATASET", "POLYDATA", fem_read_vtk},
                {"DATASET", "STRUCTURED_", fem_read_vtk},
                {"DATASET", "RECTILINEAR_GRID", fem_read_vtk},
                {"MeshVersionFormatted", NULL, fem_read_medit},
                {"*VERTICES", NULL, fem_read_vega},
                {"*HEADING", NULL, fem_read_abaqus},
                {"*PART", NULL, fem_read_abaqus},
                {"*NODE", NULL, fem_read_abaqus},
                {"*INCLUDE", "INPUT", fem_read_abaqus}};

static fem_elements_reader *by_keyword(const char *first, const char *second)
{
    for (size_t i = 0; i < FEM_COUNT(KEYWORDS); i++)
        if (fem_word_is(first, KEYWORDS[i].first) &&
            (!KEYWORDS[i].second || fem_word_starts(second, KEYWORDS[i].second)))
            return KEYWORDS[i].read;
    return NULL;
}

static fem_elements_reader *by_contents(const char *bytes, size_t size)
{
    fem_lines lines;
    fem_lines_from(&lines, bytes, FEM_MIN(size, (size_t)SNIFFED_BYTES), "");
    fem_elements_reader *read = NULL;
    for (size_t seen = 0; !read && seen < SNIFFED_LINES && fem_lines_next(&lines);) {
        const char *first = fem_lines_word(&lines);
        if (fem_word_starts(first, "<") && strstr(lines.text.items, "<VTKFile"))
            read = fem_read_vtk_xml;
        else
            read = by_keyword(first, fem_lines_word(&lines));
        seen += !fem_word_starts(first, "**"); /* a comment of Abaqus */
    }
    fem_lines_close(&lines);
    return read;
}

static fem_elements_reader *find_reader(const char *path, const char *bytes, size_t size)
{
    fem_elements_reader *read = by_contents(bytes, size);
    for (size_t i = 0; !read && i < FEM_COUNT(EXTENSIONS); i++)
        if (fem_word_is(fem_path_extension(path), EXTENSIONS[i].extension))
            read = EXTENSIONS[i].read;
    return read;
}

bool fem_is_volume_file(const char *path, const char *bytes, size_t size)
{
    return find_reader(path, bytes, size) != NULL;
}

static fem_status take_tets(fem_model *model, fem_mesh *mesh, const fem_elements *elements,
                            fem_error *err)
{
    FEM_TRY(fem_tets_clean_up(mesh, &model->sets, &model->pool, elements, &model->notes, err));
    fem_triangles boundary = fem_tets_boundary(mesh, NULL);
    size_t count = boundary.triangle_count;
    if (count > 0)
        fem_model_from_triangles(model, &boundary);
    fem_triangles_free(&boundary);
    return count > 0 ? FEM_OK : fem_fail(err, FEM_BAD_INPUT, FEM_NO_OUTSIDE);
}

static fem_status take_faces(fem_model *model, const fem_elements *elements, fem_error *err)
{
    if (elements->face_sizes.count == 0)
        return fem_fail(err, FEM_BAD_INPUT,
                        "there are no tetrahedra and no faces: mesh the volume, and save that");
    fem_soup soup = {0};
    FEM_LIST(fem_corner) polygon = {0};
    const uint64_t *node = elements->face_corners.items;
    for (size_t f = 0; f < elements->face_sizes.count; f++) {
        for (polygon.count = 0; polygon.count < elements->face_sizes.items[f]; node++)
            FEM_PUSH(polygon, (fem_corner){.position = elements->nodes.items[*node]});
        fem_soup_add_polygon(&soup, polygon.items, polygon.count, 0);
    }
    fem_soup_to_model(model, &soup);
    fem_model_default_material(model);
    fem_soup_free(&soup);
    free(polygon.items);
    size_t count = model->set_point_count = elements->nodes.count;
    uint32_t *numbers = fem_sets_new(count);
    model->set_points =
        fem_pool_adopt(&model->pool, fem_copy(elements->nodes.items, count, sizeof(fem_vec3)));
    model->sets = fem_file_sets_finish(elements, &(fem_mesh){.node_count = count}, numbers,
                                       &model->notes, &model->pool);
    free(numbers);
    if (elements->curved)
        fem_text_add(&model->notes, "kept only the corners of the second-order faces\n");
    return FEM_OK;
}

fem_status fem_volume_file_read(fem_model *model, fem_mesh *mesh, const char *bytes, size_t size,
                                const char *path, fem_error *err)
{
    if (path && strcmp(path, "-") == 0)
        path = NULL;
    const char *name = path ? path : "stdin";
    fem_elements_reader *read = find_reader(path, bytes, size);
    *mesh = (fem_mesh){0};
    if (!read)
        return fem_fail(err, FEM_BAD_INPUT, "%s is not a finite element mesh", name);
    fem_input in = {.path = path, .assets = model->assets, .notes = &model->notes, .err = err};
    fem_lines_from(&in.lines, bytes, size, name);
    fem_elements elements = {0};
    fem_status status = read(&elements, &in);
    fem_input_close(&in);
    if (status == FEM_OK) {
        status = elements.tet_labels.count > 0 ? take_tets(model, mesh, &elements, err)
                                               : take_faces(model, &elements, err);
        if (status != FEM_OK)
            fem_error_prefix(err, "%s", name);
    }
    fem_elements_free(&elements);
    return status;
}

fem_status fem_volume_file_surface(fem_model *model, const char *bytes, size_t size,
                                   const char *path, fem_error *err)
{
    fem_mesh mesh;
    FEM_TRY(fem_volume_file_read(model, &mesh, bytes, size, path, err));
    if (mesh.fill)
        fem_text_add(&model->notes, "took the surface of whole tets, though some are only partly "
                                    "filled: it encloses more than the material\n");
    return FEM_OK;
}
