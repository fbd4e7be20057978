#include "parts.h"

#include "base/sets.h"

#include <string.h>

mesh_parts mesh_parts_of(const export_mesh *mesh, fem_indices triangles)
{
    const fem_surface *surface = &mesh->surface;
    const char *body = mesh->state->body->name;
    if (!surface->triangle_parts ||
        (surface->part_count == 1 && strcmp(surface->part_names[0], body) == 0))
        return (mesh_parts){0};
    mesh_parts parts = {FEM_NEW(mesh_part, surface->part_count),
                        .triangles = FEM_NEW(uint32_t, triangles.count)};
    for (size_t i = 0; i < triangles.count; i++)
        parts.triangles[i] = surface->triangle_parts[triangles.items[i]];
    fem_groups groups = fem_groups_by_label(parts.triangles, triangles.count, surface->part_count);
    for (size_t i = 0; i < triangles.count; i++)
        parts.triangles[i] = triangles.items[groups.members[i]];
    for (size_t p = 0; p < surface->part_count; p++)
        if (groups.start[p + 1] > groups.start[p])
            parts.items[parts.count++] =
                (mesh_part){surface->part_names[p][0] ? surface->part_names[p] : body,
                            {parts.triangles + groups.start[p],
                             .count = groups.start[p + 1] - groups.start[p]}};
    fem_groups_free(&groups);
    return parts;
}

void mesh_parts_free(mesh_parts *parts)
{
    free(parts->items);
    free(parts->triangles);
}
