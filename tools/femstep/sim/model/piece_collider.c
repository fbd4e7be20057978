/* A piece's collider, and how its vertices follow the nodes. */
#include "collide/collider.h"
#include "model/collider_cache.h"

/* A wall is thick if half its thickness exceeds this [m], and this share of the bounding radius. */
static const double THICK_RADIUS = 3e-4, THICK_SHARE = 2e-3;

/* The middle of the wall at one of the body's nodes. */
static sim_vertex_binding shell_binding(const sim_piece *piece, uint32_t node)
{
    const fem_mesh *mesh = &piece->body->topology.mesh;
    fem_vec3 depth = mesh->inner ? fem_sub(mesh->inner[node], mesh->nodes[node]) : fem_vec(0, 0, 0);
    sim_vertex_binding binding = {
        .at.weights = {1},
        .rest = fem_add_scaled(fem_sub(mesh->nodes[node], piece->rest_centre), 0.5, depth),
        .radius = (float)(mesh->inner ? fem_length(depth) : mesh->thickness[node]) / 2};
    fem_to_floats(binding.rise, fem_scale(depth, -0.5));
    const sim_flex *flex = sim_piece_flex(piece);
    if (flex)
        binding.at.nodes[binding.at.count++] = piece->body->node_numbers[node];
    if (flex && flex->model->inner_count) {
        binding.at.nodes[binding.at.count++] =
            binding.at.nodes[0] + (uint32_t)flex->model->inner_count;
        binding.at.weights[0] = binding.at.weights[1] = 0.5F;
    }
    return binding;
}

/* For triangles on the piece's bindings, which are at `rest`. */
static sim_collider *shell_collider(const sim_piece *piece, const fem_vec3 *rest,
                                    const fem_indices *corners)
{
    double *radii = FEM_NEW(double, piece->binding_count);
    for (size_t v = 0; v < piece->binding_count; v++)
        radii[v] = piece->bindings[v].radius;
    sim_collider *collider = sim_collider_new_thin(
        rest, piece->binding_count, (const uint32_t(*)[3])corners->items, corners->count / 3,
        &(sim_thin_spec){radii, piece->body->index + 1, piece->rest_centre});
    fem_free(radii);
    return collider;
}

/* Whether its wall is thick enough to have an inside that collision can tell from its outside. */
static bool is_thick(const sim_piece *piece)
{
    double radius = 0;
    for (size_t v = 0; v < piece->binding_count; v++)
        radius += piece->bindings[v].radius / (double)piece->binding_count;
    return radius > fem_max(THICK_RADIUS, THICK_SHARE * piece->bounding_radius);
}

/* A closed mesh for a rigid fragment whose bindings are at `points`: both sides of its wall and its
 * rims, so that fragments collide edge to edge. */
static sim_collider *close_shell(const sim_piece *piece, const fem_vec3 *points)
{
    fem_vec3 *rises =
        piece->body->topology.mesh.inner ? FEM_NEW(fem_vec3, piece->binding_count) : NULL;
    for (size_t v = 0; rises && v < piece->binding_count; v++)
        rises[v] = fem_from_floats(piece->bindings[v].rise);
    sim_collider *closed = sim_collider_extrude(piece->collider, points, rises);
    fem_free(rises);
    return closed;
}

static sim_vertex_binding bind_vertex(const sim_piece *piece, uint32_t vertex)
{
    const sim_body *body = piece->body;
    const fem_collision_mesh *surface = &body->topology.collision_mesh;
    if (sim_body_is_shell(body))
        return shell_binding(piece, vertex);
    sim_vertex_binding binding = {.rest = fem_sub(surface->positions[vertex], piece->rest_centre),
                                  .vertex = vertex};
    if (sim_piece_flex(piece))
        binding.at =
            sim_body_weights(body, surface->vertex_tets[vertex], surface->positions[vertex]);
    return binding;
}

void sim_piece_vertices(const sim_piece *piece, fem_vec3 *vertices)
{
    const sim_flex *shape = sim_piece_flex(piece);
    for (size_t v = 0; v < piece->binding_count; v++) {
        const sim_vertex_binding *binding = &piece->bindings[v];
        fem_float4 u = shape ? sim_weighted(&binding->at, shape->state.u) : fem_float4_all(0);
        vertices[v] = fem_add(binding->rest, fem_from_float4(u));
    }
    if (shape && piece->body->topology.mesh.inner && shape->model->inner_count == 0)
        sim_collider_mid_surface(piece->collider, vertices);
}

/* Gives a rigid fragment's collider the shape that it was frozen in, or that of a box round it. */
static void make_rigid_collider(sim_piece *piece)
{
    fem_vec3 *points = FEM_NEW(fem_vec3, piece->binding_count);
    sim_piece_vertices(piece, points);
    if (piece->body->fragments == SIM_FRAGMENTS_BOX) {
        piece->obb = sim_obb_fit(points, piece->binding_count, piece->state.inertia);
        double pad = piece->bindings->radius;
        piece->obb.half_size = fem_add(piece->obb.half_size, fem_vec(pad, pad, pad));
        sim_collider_free(piece->collider);
        piece->collider = sim_obb_collider(&piece->obb);
    } else if (sim_body_is_shell(piece->body) && is_thick(piece)) {
        sim_collider *closed = close_shell(piece, points);
        sim_collider_free(piece->collider);
        piece->collider = closed;
    } else if (piece->frozen_flex) {
        sim_collider_reshape(piece->collider, points);
    }
    fem_free(points);
}

static void find_crack_walls(sim_piece *piece, fem_indices triangles)
{
    const fem_cracks *cracks = &piece->body->asset->cracks;
    const fem_collision_mesh *surface = &cracks->collision_mesh;
    piece->crack_walls.count = 0;
    for (size_t i = 0; i < triangles.count && cracks->face_count > 0; i++) {
        uint32_t face = surface->triangle_crack_faces[triangles.items[i]];
        const uint32_t *corners = surface->triangles[triangles.items[i]];
        if (face == FEM_NONE)
            continue;
        const uint32_t *cells = cracks->tet_cells, *sides = cracks->faces[face];
        uint32_t beyond = sides[cells[sides[0] / 4] == cells[surface->vertex_tets[corners[0]]]] / 4;
        size_t w = piece->crack_walls.count;
        while (w > 0 && cells[piece->crack_walls.items[w - 1].beyond] != cells[beyond])
            w--;
        if (w == 0) {
            FEM_PUSH(piece->crack_walls, (sim_crack_wall){.beyond = beyond});
            w = piece->crack_walls.count;
        }
        fem_vec3 *area = &piece->crack_walls.items[w - 1].area;
        *area = fem_add_scaled(*area, 0.5, sim_triangle_cross(surface->positions, corners));
    }
}

/* A part of a solid may be too small to have kept any triangles of the collision mesh. Lest it
 * fall through everything, it gets a small copy of its middle tet: the tets are mostly empty. */
static sim_collider *speck_collider(sim_piece *piece, fem_indices tets)
{
    const double scale = 1.0 / 3;
    const fem_mesh *mesh = &piece->body->topology.mesh;
    uint32_t middle = 0;
    fem_vec3 centre = {0}, rest[4];
    for (size_t t = 0; t < tets.count; t++) {
        fem_vec3 own = {0};
        for (int c = 0; c < 4; c++)
            own = fem_add_scaled(own, 0.25, mesh->nodes[mesh->tets[tets.items[t]][c]]);
        if (t == 0 ||
            fem_distance(own, piece->rest_centre) < fem_distance(centre, piece->rest_centre)) {
            centre = own;
            middle = tets.items[t];
        }
    }
    fem_free(piece->bindings);
    piece->bindings = FEM_NEW(sim_vertex_binding, 4);
    piece->binding_count = 4;
    uint32_t faces[4][3];
    for (int c = 0; c < 4; c++) {
        fem_vec3 point =
            fem_add_scaled(centre, scale, fem_sub(mesh->nodes[mesh->tets[middle][c]], centre));
        piece->bindings[c].rest = rest[c] = fem_sub(point, piece->rest_centre);
        if (sim_piece_flex(piece))
            piece->bindings[c].at = sim_body_weights(piece->body, middle, point);
        for (int i = 0; i < 3; i++)
            faces[c][i] = (uint32_t)FEM_TET_FACES[c][i];
    }
    sim_collider *collider =
        sim_collider_new_unplaced(rest, 4, (const uint32_t(*)[3])faces, 4, true);
    sim_collider_place(collider, rest);
    return collider;
}

void sim_piece_update_collider(sim_piece *piece, const sim_partition *partition, uint32_t number)
{
    sim_body *body = piece->body;
    if (!piece->flex && body->asset->rigid.shape == FEM_RIGID_SPHERE)
        return;
    fem_indices triangles = sim_group(&partition->triangles, number);
    sim_submesh submesh = sim_submesh_take(body, triangles.items, triangles.count);
    if (!sim_body_is_shell(body))
        find_crack_walls(piece, triangles);
    sim_collider_free(piece->collider);
    fem_free(piece->bindings);
    piece->binding_count = submesh.vertices.count;
    piece->bindings = FEM_NEW(sim_vertex_binding, piece->binding_count);
    fem_vec3 *rest = FEM_NEW(fem_vec3, piece->binding_count);
    for (size_t v = 0; v < piece->binding_count; v++) {
        piece->bindings[v] = bind_vertex(piece, submesh.vertices.items[v]);
        rest[v] = piece->bindings[v].rest;
    }
    piece->collider_version = body->topology.split_count;
    piece->collider = submesh.unplaced;
    if (submesh.unplaced)
        sim_collider_place(submesh.unplaced, rest);
    else if (submesh.corners.count > 0)
        piece->collider = shell_collider(piece, rest, &submesh.corners);
    else if (body->asset->kind == FEM_SOLID)
        piece->collider = speck_collider(piece, sim_group(&partition->elements, number));
    if (piece->collider)
        piece->edge_length = sim_collider_edge_length(piece->collider);
    /* A wall must not sink far through its own thickness. */
    if (piece->binding_count > 0 && sim_body_is_shell(body)) {
        double usual =
            SIM_DEPTH_SHARE * fem_max(piece->bounding_radius, body->model->gyration_radius);
        piece->tolerance = fem_clamp(piece->bindings->radius, usual / 4, usual);
    }
    piece->obb = (sim_obb){0};
    if (!piece->flex && piece->collider && body->asset->kind != FEM_RIGID)
        make_rigid_collider(piece);
    fem_free(rest);
    fem_free(submesh.vertices.items);
    fem_free(submesh.corners.items);
}
