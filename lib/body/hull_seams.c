#include "body/hull_seams.h"

#include "base/map.h"
#include "base/random.h"
#include "base/sets.h"
#include "body/quadratic.h"

#include <string.h>

static uint64_t corner_key(fem_vec3 point, uint32_t face)
{
    uint64_t bits[3], key = face;
    memcpy(bits, point.at, sizeof bits);
    for (int axis = 0; axis < 3; axis++)
        key = fem_mix(key) + bits[axis];
    return fem_mix(key) >> 1;
}

fem_hull_seams fem_hull_seams_find(const fem_collision_mesh *hull, const fem_mesh *mesh,
                                   fem_pool *pool)
{
    FEM_LIST(fem_hull_link) links = {0};
    fem_map firsts = {0};
    for (size_t i = 0; i < 3 * hull->triangle_count && hull->triangle_crack_faces; i++) {
        uint32_t face = hull->triangle_crack_faces[i / 3], vertex = hull->triangles[i / 3][i % 3];
        if (face == FEM_NONE)
            continue;
        uint32_t *first = fem_map_at(&firsts, corner_key(hull->positions[vertex], face));
        if (*first == FEM_NONE)
            *first = vertex;
        else if (*first != vertex)
            FEM_PUSH(links, (fem_hull_link){{*first, vertex}, face});
    }
    fem_map_free(&firsts);
    float *insides = links.count > 0 ? FEM_TAKE(pool, float, hull->vertex_count) : NULL;
    for (size_t v = 0; insides && v < hull->vertex_count; v++) {
        fem_barycentric in = fem_tet_locate(mesh, hull->vertex_tets[v], hull->positions[v]);
        insides[v] = (float)fem_min(fem_min(in.at[0], in.at[1]), fem_min(in.at[2], in.at[3]));
    }
    return (fem_hull_seams){links.count, fem_pool_adopt(pool, links.items), insides};
}

uint32_t *fem_hull_seams_resolve(const fem_hull_seams *seams, const fem_collision_mesh *hull,
                                 const fem_mesh *mesh, const uint32_t *node_pieces,
                                 const uint8_t *faces_open)
{
    const uint32_t *own = hull->vertex_tets;
    uint32_t *sets = fem_sets_new(hull->vertex_count), *leaders = fem_sets_new(hull->vertex_count);
    for (const fem_hull_link *link = seams->links; link < seams->links + seams->link_count; link++)
        if (!faces_open[link->face] && node_pieces[mesh->tets[own[link->vertices[0]]][0]] ==
                                           node_pieces[mesh->tets[own[link->vertices[1]]][0]])
            fem_sets_join(sets, link->vertices[0], link->vertices[1]);
    for (uint32_t v = 0; v < hull->vertex_count; v++) {
        uint32_t *leader = &leaders[fem_sets_find(sets, v)];
        if (seams->insides[v] > seams->insides[*leader])
            *leader = v;
    }
    uint32_t *tets = FEM_NEW(uint32_t, hull->vertex_count);
    for (uint32_t v = 0; v < hull->vertex_count; v++)
        tets[v] = own[leaders[fem_sets_find(sets, v)]];
    fem_free(leaders);
    fem_free(sets);
    return tets;
}
