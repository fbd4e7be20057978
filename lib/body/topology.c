#include "body/topology.h"

#include "base/sets.h"
#include "body/quadratic.h"
#include "body/shell.h"

#include <string.h>

static fem_status get_if_present(const fem_body *body, const fem_chunk_type *part, void *view,
                                 fem_error *err)
{
    return fem_body_has(body, part) ? fem_body_get(body, part, view, err) : FEM_OK;
}

fem_status fem_asset_get(fem_asset *asset, const fem_body *body, fem_error *err)
{
    *asset = (fem_asset){.kind = body->kind};
    if (body->kind == FEM_SURFACE)
        return FEM_OK;
    FEM_TRY(fem_animation_get(body, &asset->animation, err));
    if (body->kind == FEM_RIGID) {
        FEM_TRY(fem_body_get(body, &fem_rigid_chunk, &asset->rigid, err));
        FEM_TRY(fem_body_get(body, &fem_collision_mesh_chunk, &asset->collision_mesh, err));
        const fem_animation *clips = &asset->animation;
        if (clips->clip_count > 0 && (!asset->rigid.fixed || asset->rigid.shape != FEM_RIGID_MESH ||
                                      clips->hull_count != asset->collision_mesh.vertex_count))
            return fem_fail(err, FEM_BAD_INPUT, "the animation does not fit body '%s'", body->name);
        return FEM_OK;
    }
    FEM_TRY(fem_body_get(body, &fem_mesh_chunk, &asset->mesh, err));
    FEM_TRY(get_if_present(body, &fem_materials_chunk, &asset->materials, err));
    FEM_TRY(get_if_present(body, &fem_tears_chunk, &asset->tears, err));
    if (body->kind == FEM_SHELL)
        return FEM_OK;
    if (!fem_body_has(body, &fem_cracks_chunk))
        return fem_body_get(body, &fem_collision_mesh_chunk, &asset->collision_mesh, err);
    FEM_TRY(fem_body_get(body, &fem_cracks_chunk, &asset->cracks, err));
    asset->collision_mesh = asset->cracks.collision_mesh;
    return FEM_OK;
}

/* Sets what follows from the mesh: the collision mesh, and the lumped masses. */
static void derive(fem_topology *topology, const fem_asset *asset, fem_pool *pool)
{
    const fem_materials *materials = &asset->materials;
    const fem_mesh *mesh = &topology->mesh;
    if (mesh->face_count > 0) {
        topology->collision_mesh = fem_shell_collision_mesh(mesh);
        fem_pool_adopt(pool, topology->collision_mesh.vertex_tets);
        fem_pool_adopt(pool, topology->collision_mesh.triangles);
    }
    if (topology->seams.link_count > 0)
        topology->collision_mesh.vertex_tets = fem_pool_adopt(
            pool, fem_hull_seams_resolve(&topology->seams, &asset->collision_mesh, mesh,
                                         topology->node_pieces, topology->faces_open));
    if (topology->tet_masses)
        topology->node_masses = fem_pool_adopt(pool, fem_sum_at_nodes(mesh, topology->tet_masses));
    else if (materials->table)
        topology->node_masses = fem_pool_adopt(pool, fem_node_masses(materials, mesh));
}

fem_topology fem_topology_new(const fem_asset *asset, fem_pool *pool)
{
    fem_mesh own = asset->materials.order == 2 ? fem_mesh_elevate(&asset->mesh, pool) : asset->mesh;
    own.ballast = fem_materials_ballast(&asset->materials);
    const fem_mesh *mesh = &own;
    fem_topology made = {*mesh, asset->collision_mesh,
                         fem_pool_adopt(pool, fem_sets_new(mesh->node_count)),
                         .faces_open = FEM_TAKE(pool, uint8_t, asset->cracks.face_count)};
    made.node_pieces = fem_pool_adopt(pool, fem_mesh_pieces(mesh, &made.piece_count));
    made.piece_count = FEM_MAX(made.piece_count, 1);
    if (asset->materials.table && asset->cracks.face_count > 0)
        made.tet_masses = fem_pool_adopt(pool, fem_tet_masses(&asset->materials, mesh));
    made.seams = fem_hull_seams_find(&asset->collision_mesh, mesh, pool);
    derive(&made, asset, pool);
    return made;
}

/* The node of the unbroken mesh that a node, new in this split or not, is a copy of. */
static uint32_t origin_of(const fem_topology *topology, const fem_split *split, uint32_t node)
{
    while (node >= topology->mesh.node_count)
        node = split->parents[node - topology->mesh.node_count];
    return topology->node_origins[node];
}

fem_status fem_split_check(const fem_split *split, const fem_topology *topology,
                           const fem_asset *asset, fem_error *err)
{
    const fem_mesh *mesh = &topology->mesh;
    size_t total = mesh->node_count + split->added_count;
    FEM_TRY(fem_check_count("nodes after a split", split->node_count, total, err));
    FEM_TRY(fem_check_indices("pieces of a split", split->node_pieces, total, total, false, err));
    FEM_TRY(fem_check_indices("opened faces", split->opened, split->opened_count,
                              asset->cracks.face_count, false, err));
    FEM_TRY(fem_check_indices("slid nodes", split->slid, split->slid_count,
                              mesh->thickness ? mesh->node_count : 0, false, err));
    for (size_t i = 0; i < split->slid_count; i++)
        if (!(split->slides[i].thickness > 0))
            return fem_fail(err, FEM_BAD_INPUT, "a split leaves a node with no thickness");
    for (size_t i = 0; i < split->added_count; i++)
        FEM_TRY(fem_check_indices("parent of a new node", &split->parents[i], 1,
                                  mesh->node_count + i, false, err));
    for (size_t i = 0; i < split->rewired_count; i++) {
        uint32_t corner = split->rewired[i][0], node = split->rewired[i][1];
        if (corner >= 4 * fem_mesh_element_count(mesh) || node >= total ||
            fem_mesh_element(mesh, corner / 4)[corner % 4] == FEM_NONE)
            return fem_fail(err, FEM_BAD_INPUT, "a split rewires a corner that does not exist");
        if (topology->node_origins[fem_mesh_element(mesh, corner / 4)[corner % 4]] !=
            origin_of(topology, split, node))
            return fem_fail(err, FEM_BAD_INPUT, "a split moves a corner to an unrelated node");
    }
    for (size_t i = 0; i < split->rewired_edge_count; i++) {
        uint32_t edge = split->rewired_edges[i][0], node = split->rewired_edges[i][1];
        if (!mesh->edges || edge / FEM_TET_EDGES >= mesh->tet_count || node >= total ||
            topology->node_origins[mesh->edges[edge / FEM_TET_EDGES][edge % FEM_TET_EDGES]] !=
                origin_of(topology, split, node))
            return fem_fail(err, FEM_BAD_INPUT, "a split gives an edge an unrelated node");
    }
    return FEM_OK;
}

/* A copy with room for `room` items, or NULL of NULL. */
static void *extend(fem_pool *pool, const void *items, size_t count, size_t room, size_t size)
{
    return items ? memcpy(fem_pool_adopt(pool, fem_resize(NULL, room, size)), items, count * size)
                 : NULL;
}

fem_topology fem_topology_split(const fem_topology *before, const fem_asset *asset,
                                const fem_split *split)
{
    fem_topology after = *before;
    fem_mesh *mesh = &after.mesh;
    fem_pool *pool = &after.pool;
    size_t old = mesh->node_count, total = split->node_count, marks = asset->cracks.face_count;
    *pool = (fem_pool){0};
    mesh->nodes = extend(pool, mesh->nodes, old, total, sizeof *mesh->nodes);
    mesh->thickness = extend(pool, mesh->thickness, old, total, sizeof *mesh->thickness);
    mesh->inner = extend(pool, mesh->inner, old, total, sizeof *mesh->inner);
    mesh->tets = extend(pool, mesh->tets, mesh->tet_count, mesh->tet_count, sizeof *mesh->tets);
    mesh->edges = extend(pool, mesh->edges, mesh->tet_count, mesh->tet_count, sizeof *mesh->edges);
    mesh->faces =
        extend(pool, mesh->faces, mesh->face_count, mesh->face_count, sizeof *mesh->faces);
    after.node_origins = extend(pool, before->node_origins, old, total, sizeof(uint32_t));
    after.node_pieces = extend(pool, split->node_pieces, total, total, sizeof(uint32_t));
    after.faces_open = extend(pool, before->faces_open, marks, marks, 1);
    for (size_t i = 0; i < split->slid_count; i++) {
        mesh->nodes[split->slid[i]] = split->slides[i].position;
        mesh->thickness[split->slid[i]] = split->slides[i].thickness;
        if (mesh->inner)
            mesh->inner[split->slid[i]] = split->slides[i].inner;
    }
    for (; mesh->node_count < total; mesh->node_count++) {
        size_t n = mesh->node_count, parent = split->parents[n - old];
        mesh->nodes[n] = mesh->nodes[parent];
        after.node_origins[n] = after.node_origins[parent];
        if (mesh->thickness)
            mesh->thickness[n] = mesh->thickness[parent];
        if (mesh->inner)
            mesh->inner[n] = mesh->inner[parent];
    }
    for (size_t i = 0; i < split->rewired_count; i++)
        fem_mesh_element(mesh, split->rewired[i][0] / 4)[split->rewired[i][0] % 4] =
            split->rewired[i][1];
    for (size_t i = 0; i < split->rewired_edge_count; i++) {
        uint32_t edge = split->rewired_edges[i][0];
        mesh->edges[edge / FEM_TET_EDGES][edge % FEM_TET_EDGES] = split->rewired_edges[i][1];
    }
    for (size_t i = 0; i < split->opened_count; i++)
        after.faces_open[split->opened[i]] = 1;
    after.piece_count = 1;
    for (size_t n = 0; n < total; n++)
        after.piece_count = FEM_MAX(after.piece_count, (size_t)split->node_pieces[n] + 1);
    after.split_count++;
    derive(&after, asset, pool);
    return after;
}
