#include "model/thin_collider.h"

/* Half the thickness of a stout wall is over this [m], and over this share of its piece's reach. */
static const double STOUT_RADIUS = 3e-4, STOUT_SHARE = 2e-3;

sim_vertex_binding sim_sheet_binding(const sim_piece *piece, uint32_t node)
{
    const fem_mesh *mesh = &piece->body->topology.mesh;
    fem_vec3 depth = mesh->inner ? fem_sub(mesh->inner[node], mesh->nodes[node]) : fem_vec(0, 0, 0);
    sim_vertex_binding binding = {
        .weights = {1},
        .rest = fem_add_scaled(fem_sub(mesh->nodes[node], piece->rest_centre), 0.5, depth),
        .radius = (float)(mesh->inner ? fem_length(depth) : mesh->thickness[node]) / 2};
    fem_to_floats(binding.rise, fem_scale(depth, -0.5));
    for (int i = 0; i < 4 && sim_piece_flex(piece); i++)
        binding.nodes[i] = piece->body->node_numbers[node];
    if (sim_piece_flex(piece) && sim_piece_flex(piece)->model->inner_count) {
        binding.nodes[1] += (uint32_t)sim_piece_flex(piece)->model->inner_count;
        binding.weights[0] = binding.weights[1] = 0.5F;
    }
    return binding;
}

sim_collider *sim_sheet_collider(const sim_piece *piece, const fem_vec3 *rest,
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

bool sim_sheet_is_thick(const sim_piece *piece)
{
    double radius = 0;
    for (size_t v = 0; v < piece->binding_count; v++)
        radius += piece->bindings[v].radius / (double)piece->binding_count;
    return radius > fem_max(STOUT_RADIUS, STOUT_SHARE * piece->bounding_radius);
}

sim_collider *sim_sheet_close(const sim_piece *piece, const fem_vec3 *points)
{
    fem_vec3 *rises =
        piece->body->topology.mesh.inner ? FEM_NEW(fem_vec3, piece->binding_count) : NULL;
    for (size_t v = 0; rises && v < piece->binding_count; v++)
        rises[v] = fem_from_floats(piece->bindings[v].rise);
    sim_collider *closed = sim_collider_extrude(piece->collider, points, rises);
    fem_free(rises);
    return closed;
}
