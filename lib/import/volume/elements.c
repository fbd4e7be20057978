#include "import/volume/elements.h"

#include "import/volume/sets.h"

#include <inttypes.h>

void fem_elements_add_node(fem_elements *elements, uint64_t label, fem_vec3 position)
{
    FEM_PUSH(elements->node_labels, label);
    FEM_PUSH(elements->nodes, position);
}

size_t fem_shape_corners(fem_shape shape)
{
    if (shape == FEM_SHAPE_TRIANGLE)
        return 3;
    return shape == FEM_SHAPE_QUAD || shape == FEM_SHAPE_TET ? 4 : 0;
}

static void add_labels(fem_file_labels *list, const uint64_t *labels, size_t count, uint64_t offset)
{
    for (size_t i = 0; i < count; i++)
        FEM_PUSH(*list, labels[i] + offset);
}

void fem_elements_add(fem_elements *elements, fem_shape shape, uint64_t label,
                      const uint64_t *nodes, size_t count)
{
    size_t corners = shape == FEM_SHAPE_POLYGON ? count : fem_shape_corners(shape);
    if (corners < 3)
        return;
    elements->curved |= count > corners;
    if (shape == FEM_SHAPE_TET) {
        add_labels(&elements->middles, nodes + corners, count == 10 ? 6 : 0, 0);
        add_labels(&elements->corners, nodes, corners, 0);
        FEM_PUSH(elements->tet_labels, label);
    } else {
        add_labels(&elements->face_corners, nodes, corners, 0);
        FEM_PUSH(elements->face_labels, label);
        FEM_PUSH(elements->face_sizes, (uint32_t)corners);
    }
}

static fem_status resolve_corners(uint64_t *corners, size_t count, const fem_map *indices,
                                  const char *noun, uint64_t label, fem_error *err)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t index = fem_map_get(indices, corners[i]);
        if (index == FEM_NONE)
            return fem_fail(err, FEM_BAD_INPUT,
                            "%s %" PRIu64 " uses node %" PRIu64 ", which is not in the file", noun,
                            label, corners[i]);
        corners[i] = index;
    }
    return FEM_OK;
}

static fem_status resolve(fem_elements *e, fem_map *indices, fem_error *err)
{
    for (size_t n = 0; n < e->nodes.count; n++) {
        uint32_t *index = fem_map_at(indices, e->node_labels.items[n]);
        if (*index != FEM_NONE)
            return fem_fail(err, FEM_BAD_INPUT, "two nodes have the number %" PRIu64,
                            e->node_labels.items[n]);
        *index = (uint32_t)n;
    }
    for (size_t t = 0; t < e->tet_labels.count; t++)
        FEM_TRY(resolve_corners(e->corners.items + 4 * t, 4, indices, "tet", e->tet_labels.items[t],
                                err));
    if (e->middles.count != 6 * e->tet_labels.count)
        e->middles.count = 0;
    for (size_t t = 0; 6 * t < e->middles.count; t++)
        if (resolve_corners(e->middles.items + 6 * t, 6, indices, "tet", 0, &(fem_error){0}) !=
            FEM_OK)
            e->middles.count = 0; /* the corners still make a mesh */
    for (size_t f = 0, first = 0; f < e->face_sizes.count; first += e->face_sizes.items[f++])
        FEM_TRY(resolve_corners(e->face_corners.items + first, e->face_sizes.items[f], indices,
                                "face", e->face_labels.items[f], err));
    fem_file_sets_resolve(&e->sets, indices);
    return FEM_OK;
}

fem_status fem_elements_resolve(fem_elements *elements, fem_error *err)
{
    fem_map indices = {0};
    fem_status status = resolve(elements, &indices, err);
    fem_map_free(&indices);
    return status;
}

fem_status fem_elements_append(fem_elements *elements, const fem_elements *part, fem_mat3 rotation,
                               fem_vec3 shift, fem_error *err)
{
    size_t first = elements->nodes.count;
    if (first + part->nodes.count > FEM_MAX_ITEMS ||
        elements->tet_labels.count + part->tet_labels.count > FEM_MAX_TETS ||
        elements->face_sizes.count + part->face_sizes.count > FEM_MAX_TETS)
        return fem_fail(err, FEM_BAD_INPUT, "the mesh passes the limit of %d elements or %d nodes",
                        FEM_MAX_TETS, FEM_MAX_ITEMS);
    for (size_t n = 0; n < part->nodes.count; n++)
        fem_elements_add_node(elements, part->node_labels.items[n],
                              fem_add(fem_mat_apply(rotation, part->nodes.items[n]), shift));
    add_labels(&elements->corners, part->corners.items, part->corners.count, first);
    add_labels(&elements->middles, part->middles.items, part->middles.count, first);
    add_labels(&elements->tet_labels, part->tet_labels.items, part->tet_labels.count, 0);
    add_labels(&elements->face_corners, part->face_corners.items, part->face_corners.count, first);
    add_labels(&elements->face_labels, part->face_labels.items, part->face_labels.count, 0);
    for (size_t f = 0; f < part->face_sizes.count; f++)
        FEM_PUSH(elements->face_sizes, part->face_sizes.items[f]);
    for (size_t i = 0; i < part->fills.count; i++)
        FEM_PUSH(elements->fills, part->fills.items[i]);
    elements->curved |= part->curved;
    return FEM_OK;
}

void fem_elements_free(fem_elements *elements)
{
    free(elements->nodes.items);
    free(elements->node_labels.items);
    free(elements->corners.items);
    free(elements->middles.items);
    free(elements->tet_labels.items);
    free(elements->face_corners.items);
    free(elements->face_labels.items);
    free(elements->face_sizes.items);
    free(elements->fills.items);
    fem_file_sets_free(&elements->sets);
    *elements = (fem_elements){0};
}
